from django.urls import include, path

from biasapp.api import analyses, results
from parlascope.api.endpoints import routes

of_an_analysis = {
    "": results.OneAnalysis,
    "again/": analyses.Variation,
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
            "specifications/": analyses.Specifications,
            "specifications/<int:specification_id>/": analyses.OneSpecification,
            "checks/": analyses.Checks,
            "analyses/": analyses.Analyses,
            "analyses/repeat/": analyses.Repetition,
            "vectors/": analyses.VectorScoring,
            "vectors/<int:job_id>/": analyses.VectorScores,
        }
    ),
    path("analyses/<int:analysis_id>/", include(routes(of_an_analysis))),
]
