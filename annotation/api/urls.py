from django.urls import include, path

from annotation.api import labelling, reconciling
from parlascope.api.endpoints import Addresses, routes
from parlascope.web.research_views import ResearchViews

exporting = ResearchViews("annotation.api.exporting")
inspecting = ResearchViews("annotation.api.inspecting")
leading = ResearchViews("annotation.api.leading")
starting = ResearchViews("annotation.api.starting")

in_study: Addresses = {
    "": leading.OneStudy,
    "restore/": leading.StudyRestoration,
    "seats/": leading.Seats,
    "seats/<int:number>/invitation/": leading.SeatInvitation,
    "seats/<int:number>/holder/": leading.SeatHolder,
    "seats/<int:number>/move/": leading.MovedWork,
    "rounds/": leading.Rounds,
    "rounds/<int:round_id>/": leading.OneRound,
    "known-answers/": leading.KnownAnswers,
    "known-answers/<int:round_id>/": leading.KnownRound,
    "known-answers/<int:round_id>/restore/": leading.KnownRoundRestoration,
    "guidelines/": labelling.Guidelines,
    "queue/": labelling.Queue,
    "progress/": labelling.Progress,
    "answers/": labelling.Answers,
    "answers/<int:assignment_id>/": labelling.OneAnswer,
    "final-answers/": labelling.FinalAnswers,
    "disagreements/": reconciling.Disagreements,
    "disagreements/<int:number>/": reconciling.OneDisagreement,
    "sentences/": inspecting.Sentences,
    "sentences/<int:number>/": inspecting.OneSentence,
    "agreement/": inspecting.Agreement,
    "agreement/sentences/": inspecting.AgreementSentences,
    "export.<slug:extension>": exporting.StudyExport,
    "datasets/": exporting.Datasets,
    "datasets/<int:version>.<slug:extension>": exporting.DatasetExport,
}
urlpatterns = [
    *routes(
        {
            "lexicons/": starting.Lexicons,
            "lexicons/<int:lexicon_id>/": starting.OneLexicon,
            "lexicons/<int:lexicon_id>/coverage/": starting.Coverage,
            "lexicons/<int:lexicon_id>/serbian-forms/": starting.SerbianForms,
            "schemes/": starting.Schemes,
            "work/": labelling.Work,
            "studies/": leading.Studies,
            "studies/sample/": starting.Sampling,
            "studies/import/": starting.StudyImport,
        }
    ),
    path("studies/<int:study_id>/", include(routes(in_study))),
]
