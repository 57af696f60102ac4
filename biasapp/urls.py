from django.urls import include, path

from parlascope.web.research_views import ResearchViews

exploring = ResearchViews("biasapp.views.exploring")
own_vectors = ResearchViews("biasapp.views.own_vectors")
results = ResearchViews("biasapp.views.results")
specifications = ResearchViews("biasapp.views.specifications")
starting = ResearchViews("biasapp.views.starting")


app_name = "biasapp"
of_an_analysis = [
    path("", results.overview, name="detail"),
    path("scores/", results.scores, name="scores"),
    path("score/", results.cell, name="cell"),
    path("means.svg", results.means_figure, name="mean-chart"),
    path("views.svg", results.views_figure, name="views-chart"),
    path("terms/", results.terms, name="terms"),
    path("downloads/", results.downloads, name="downloads"),
    path("report.zip", results.report, name="report"),
    path("manifest.json", results.manifest, name="manifest"),
    path("table.csv", results.table, name="table"),
    path("vectors.<extension>", results.vectors, name="vectors"),
    path("periods/", exploring.periods, name="periods"),
    path("cloud.svg", exploring.cloud, name="cloud"),
    path("sentences/", exploring.sentences, name="sentences"),
    path("sentences.csv", exploring.sentences_csv, name="sentences-csv"),
    path("frequency/", exploring.frequency, name="frequency"),
    path("frequency.svg", exploring.frequency_figure, name="frequency-chart"),
    path("frequency.csv", exploring.frequency_csv, name="frequency-csv"),
    path("meaning/", exploring.meaning, name="meaning"),
    path("map.svg", exploring.map_figure, name="map"),
    path("again/", starting.again, name="again"),
]
urlpatterns = [
    path("", starting.analysis_list, name="list"),
    path("new/", starting.new_analysis, name="new"),
    path("new/<int:job_id>/", starting.check, name="check"),
    path("repeat/", starting.repeat, name="repeat"),
    path("specifications/", specifications.specification_list, name="specifications"),
    path("specifications/edit/", specifications.edit, name="specification"),
    path("specifications/lists.<extension>", specifications.export, name="specification-file"),
    path("vectors/", own_vectors.upload, name="own-vectors"),
    path("vectors/<int:job_id>/", own_vectors.scores, name="vector-scores"),
    path("vectors/<int:job_id>/scores.csv", own_vectors.scores_csv, name="vector-scores-csv"),
    path("<int:analysis_id>/", include(of_an_analysis)),
]
