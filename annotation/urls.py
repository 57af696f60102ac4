from django.urls import include, path

from annotation.views import annotating, reconciling
from parlascope.web.research_views import ResearchViews

agreement = ResearchViews("annotation.views.agreement")
exporting = ResearchViews("annotation.views.exporting")
inspecting = ResearchViews("annotation.views.inspecting")
leading = ResearchViews("annotation.views.leading")
lexicons = ResearchViews("annotation.views.lexicons")
starting = ResearchViews("annotation.views.starting")

app_name = "annotation"

in_study = [
    path("", leading.overview, name="study"),
    path("seats/", leading.add_seat, name="add-seat"),
    path("seats/<int:number>/", leading.seat, name="seat"),
    path("seats/<int:number>/move/", leading.move_work, name="move-work"),
    path("rounds/add/", leading.add_round, name="add-round"),
    path("rounds/<int:round_id>/", leading.change_round, name="round"),
    path("rounds/<int:round_id>/delete/", leading.delete_round, name="delete-round"),
    path("quality/", leading.quality, name="quality"),
    path("settings/", leading.settings, name="settings"),
    path("delete/", leading.delete_study, name="delete"),
    path("restore/", leading.restore_study, name="restore"),
    path("label/", annotating.label, name="label"),
    path("my-labels/", annotating.my_labels, name="my-labels"),
    path("final-answers/", annotating.make_final, name="make-final"),
    path("guidelines/", annotating.guidelines, name="guidelines"),
    path("reconcile/", reconciling.disagreements, name="disagreements"),
    path("reconcile/<int:number>/", reconciling.reconcile, name="reconcile"),
    path("agreement/", agreement.agreement, name="agreement"),
    path("agreement/drift.svg", agreement.drift_chart, name="drift-chart"),
    path("sentences/", inspecting.item_list, name="items"),
    path("sentences/<int:number>/", inspecting.item_detail, name="item"),
    path("exports/", exporting.exports, name="exports"),
    path("exports/card/", exporting.card, name="card"),
    path("exports/study.<slug:extension>", exporting.export_study, name="export"),
    path("exports/dataset-<int:version>.<slug:extension>", exporting.export_dataset, name="export-dataset"),
]
urlpatterns = [
    path("work/", annotating.my_work, name="work"),
    path("seat/<token>/", annotating.TakeSeatView.as_view(), name="join"),
    path("lexicons/", lexicons.lexicon_list, name="lexicons"),
    path("lexicons/<int:lexicon_id>/", lexicons.lexicon_detail, name="lexicon"),
    path("schemes/", starting.schemes, name="schemes"),
    path("studies/", starting.study_list, name="list"),
    path("studies/sample/", starting.sample, name="sample"),
    path("studies/sample/<int:job_id>/", starting.funnel, name="funnel"),
    path("studies/import/", starting.import_study, name="import"),
    path("studies/<int:study_id>/", include(in_study)),
]
