from django.urls import path
app_name="annotation"
urlpatterns=[path("s/<int:a>",lambda r:0,name="study"),path("f/<int:a>",lambda r:0,name="funnel")]
