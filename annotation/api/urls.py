from django.urls import include, path

from annotation.api import exports, items, labels, new_studies, reconciliation, studies
from parlascope.api.endpoints import routes

in_study = {
    "": studies.OneStudy,
    "restore/": studies.StudyRestoration,
    "seats/": studies.Seats,
    "seats/<int:number>/invitation/": studies.SeatInvitation,
    "seats/<int:number>/holder/": studies.SeatHolder,
    "seats/<int:number>/move/": studies.MovedWork,
    "rounds/": studies.Rounds,
    "rounds/<int:round_id>/": studies.OneRound,
    "known-answers/": studies.KnownAnswers,
    "known-answers/<int:round_id>/": studies.KnownRound,
    "known-answers/<int:round_id>/restore/": studies.KnownRoundRestoration,
    "guidelines/": labels.Guidelines,
    "queue/": labels.Queue,
    "progress/": labels.Progress,
    "answers/": labels.Answers,
    "answers/<int:assignment_id>/": labels.OneAnswer,
    "final-answers/": labels.FinalAnswers,
    "disagreements/": reconciliation.Disagreements,
    "disagreements/<int:number>/": reconciliation.OneDisagreement,
    "sentences/": items.Sentences,
    "sentences/<int:number>/": items.OneSentence,
    "agreement/": items.Agreement,
    "agreement/sentences/": items.AgreementSentences,
    "export.<slug:extension>": exports.StudyExport,
    "datasets/": exports.Datasets,
    "datasets/<int:version>.<slug:extension>": exports.DatasetExport,
}
urlpatterns = [
    *routes(
        {
            "lexicons/": new_studies.Lexicons,
            "lexicons/<int:lexicon_id>/": new_studies.OneLexicon,
            "lexicons/<int:lexicon_id>/coverage/": new_studies.Coverage,
            "lexicons/<int:lexicon_id>/serbian-forms/": new_studies.SerbianForms,
            "schemes/": new_studies.Schemes,
            "work/": labels.Work,
            "studies/": studies.Studies,
            "studies/sample/": new_studies.Sampling,
            "studies/import/": new_studies.StudyImport,
        }
    ),
    path("studies/<int:study_id>/", include(routes(in_study))),
]
