from django.urls import include, path

urlpatterns = [path("api/", include("parlascope.api_urls")), path("", include("parlascope.page_urls"))]
handler500 = "parlascope.ui.outages.server_error"
