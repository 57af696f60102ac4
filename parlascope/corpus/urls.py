from django.urls import path

from parlascope.corpus import views

app_name = "corpus"
urlpatterns = [
    path("", views.corpus_list, name="list"),
    path("import/", views.import_corpus, name="import"),
    path("<int:corpus_id>/", views.corpus_detail, name="detail"),
    path("<int:corpus_id>/size.svg", views.size_chart, name="size-chart"),
    path("<int:corpus_id>/export/", views.export_corpus, name="export"),
]
