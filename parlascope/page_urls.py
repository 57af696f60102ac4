"""The pages. A job names only these, and starts a third sooner without the API's libraries."""

from django.urls import include, path

from parlascope import views
from parlascope.jobs import views as jobs

urlpatterns = [
    path("", views.home, name="home"),
    path("health/", views.health, name="health"),
    path("demo/", jobs.load_demo, name="demo"),
    path("", include("parlascope.accounts.urls")),
    path("jobs/", include("parlascope.jobs.urls")),
    path("corpora/", include("parlascope.corpus.urls")),
    path("", include("annotation.urls")),
    path("", include("training.urls")),
    path("bias/", include("biasapp.urls")),
]
