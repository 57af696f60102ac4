from django.urls import path

from parlascope.accounts import views
from parlascope.accounts.models import FIRST_ADMIN
from parlascope.submissions.held_forms import SignInView

app_name = "accounts"
urlpatterns = [
    path("login/", SignInView.as_view(), name="login"),
    path("logout/", views.sign_out, name="logout"),
    path("password/", views.ChangePasswordView.as_view(), name="password"),
    path("reset/<token>/", views.reset_password, name="reset"),
    path("tokens/", views.api_tokens, name="tokens"),
    path("join/<token>/", views.JoinView.as_view(), name="join"),
    path("first-admin/<token>/", views.JoinView.as_view(purpose=FIRST_ADMIN), name="first-admin"),
    path("people/", views.people, name="people"),
    path("people/<int:user_id>/", views.manage_person, name="change-access"),
]
