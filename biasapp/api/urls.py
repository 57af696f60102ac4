from django.urls import include, path

from parlascope.api.endpoints import routes
from parlascope.web.research_views import ResearchViews

results = ResearchViews("biasapp.api.results")
starting = ResearchViews("biasapp.api.starting")

of_an_analysis = {
    "": results.OneAnalysis,
    "again/": starting.Variation,
    "score/": results.OpenedScore,
    "sentences/": results.WordSentences,
    "frequency/": results.WordFrequency,
    "commonest/": results.CommonestWords,
    "neighbours/": results.Neighbours,
    "changed/": results.ChangedWords,
    "report.zip": results.AnalysisReport,
    "manifest.json": results.AnalysisManifest,
    "vectors.<slug:extension>": results.PeriodVectors,
}
urlpatterns = [
    *routes(
        {
            "specifications/": starting.Specifications,
            "specifications/<int:specification_id>/": starting.OneSpecification,
            "checks/": starting.Checks,
            "analyses/": starting.Analyses,
            "analyses/repeat/": starting.Repetition,
            "vectors/": starting.VectorScoring,
            "vectors/<int:job_id>/": starting.VectorScores,
        }
    ),
    path("analyses/<int:analysis_id>/", include(routes(of_an_analysis))),
]
