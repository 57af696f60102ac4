from django.urls import path

from training import views

app_name = "training"
urlpatterns = [
    path("", views.classifier_list, name="list"),
    path("train/", views.train, name="train"),
    path("<int:classifier_id>/", views.classifier_detail, name="detail"),
]
