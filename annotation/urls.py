from django.urls import include, path

from annotation.views import agreement, exports, items, labels, lexicons, new_studies, reconciliation, studies

app_name = "annotation"

in_study = [
    path("", studies.overview, name="study"),
    path("seats/", studies.add_seat, name="add-seat"),
    path("seats/<int:number>/", studies.seat, name="seat"),
    path("seats/<int:number>/move/", studies.move_work, name="move-work"),
    path("rounds/add/", studies.add_round, name="add-round"),
    path("rounds/<int:round_id>/", studies.change_round, name="round"),
    path("rounds/<int:round_id>/delete/", studies.delete_round, name="delete-round"),
    path("quality/", studies.quality, name="quality"),
    path("settings/", studies.settings, name="settings"),
    path("delete/", studies.delete_study, name="delete"),
    path("restore/", studies.restore_study, name="restore"),
    path("label/", labels.label, name="label"),
    path("my-labels/", labels.my_labels, name="my-labels"),
    path("final-answers/", labels.make_final, name="make-final"),
    path("guidelines/", labels.guidelines, name="guidelines"),
    path("reconcile/", reconciliation.disagreements, name="disagreements"),
    path("reconcile/<int:number>/", reconciliation.reconcile, name="reconcile"),
    path("agreement/", agreement.agreement, name="agreement"),
    path("agreement/drift.svg", agreement.drift_chart, name="drift-chart"),
    path("sentences/", items.item_list, name="items"),
    path("sentences/<int:number>/", items.item_detail, name="item"),
    path("exports/", exports.exports, name="exports"),
    path("exports/card/", exports.card, name="card"),
    path("exports/study.<slug:extension>", exports.export_study, name="export"),
    path("exports/dataset-<int:version>.<slug:extension>", exports.export_dataset, name="export-dataset"),
]
urlpatterns = [
    path("work/", labels.my_work, name="work"),
    path("seat/<token>/", labels.TakeSeatView.as_view(), name="join"),
    path("lexicons/", lexicons.lexicon_list, name="lexicons"),
    path("lexicons/<int:lexicon_id>/", lexicons.lexicon_detail, name="lexicon"),
    path("schemes/", new_studies.schemes, name="schemes"),
    path("studies/", new_studies.study_list, name="list"),
    path("studies/sample/", new_studies.sample, name="sample"),
    path("studies/sample/<int:job_id>/", new_studies.funnel, name="funnel"),
    path("studies/import/", new_studies.import_study, name="import"),
    path("studies/<int:study_id>/", include(in_study)),
]
