from django.urls import path

from biasapp import views

app_name = "biasapp"
urlpatterns = [
    path("", views.analysis_list, name="list"),
    path("new/", views.new_analysis, name="new"),
    path("<int:analysis_id>/", views.analysis_detail, name="detail"),
    path("<int:analysis_id>/<slug:measure>.svg", views.measure_chart, name="chart"),
    path("<int:analysis_id>/results.csv", views.results_csv, name="results"),
]
