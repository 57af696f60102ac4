import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher
from django.core.management import call_command
from django.test import Client
from django.utils import timezone

from annotation.studies.seats import invite_to_seat
from parlascope.accounts import invitations
from parlascope.accounts.models import Invitation, User
from tests.support import draw_study

pytestmark = pytest.mark.django_db
PASSWORD = "a long phrase 42"


def join(path, username):
    return Client().post(path, {"username": username, "password1": PASSWORD, "password2": PASSWORD})


def test_the_first_admin_link_works_once_and_replaces_earlier_ones():
    earlier, link = invitations.first_admin_path(), invitations.first_admin_path()
    assert join(earlier, "a").status_code == 410
    assert join(link, "b").status_code == 302
    assert join(link, "c").status_code == 410
    assert list(User.objects.values_list("username", "role")) == [("b", "admin")]
    assert invitations.first_admin_path() is None


def test_a_link_expires_and_is_not_stored():
    path = invitations.account_path("researcher", None)
    assert path.split("/")[-2] not in str(list(Invitation.objects.values()))
    Invitation.objects.update(expires_at=timezone.now())
    assert join(path, "late").status_code == 410


def test_a_refused_form_does_not_use_up_the_link(cast):
    path = invitations.account_path("researcher", None)
    assert "has this username already" in join(path, "ANA").text
    assert join(path, "Đurđa").status_code == 302
    assert Client().post("/login/", {"username": "đurđa", "password": PASSWORD}).status_code == 302


def test_the_changepassword_command_ends_the_password_link(cast, client, monkeypatch):
    path = invitations.password_reset_path(cast.ana, None)
    monkeypatch.setattr("getpass.getpass", lambda prompt: PASSWORD)
    call_command("changepassword", "ana")
    assert client.get(path).status_code == 410


def test_upgrading_the_hash_of_the_same_password_keeps_the_password_link(cast, client):
    old_hash = PBKDF2PasswordHasher().encode(PASSWORD, "salt", iterations=1)
    User.objects.filter(username="ana").update(password=old_hash)
    path = invitations.password_reset_path(cast.ana, None)
    client.post("/login/", {"username": "ana", "password": PASSWORD})
    assert User.objects.get(username="ana").password != old_hash
    assert client.get(path).status_code == 200


def test_a_seats_link_gives_that_seat_and_nothing_else(cast, corpus, client):
    first, second = draw_study(corpus, cast.lead).coders.all()
    link = invite_to_seat(first, cast.lead)
    assert join(link.replace("/seat/", "/first-admin/"), "x").status_code == 410
    client.force_login(cast.lead)
    client.post(link)
    assert "each seat needs a different person" in client.post(invite_to_seat(second, cast.lead)).text
    assert list(first.study.coders.values_list("user__username", "user__role")) == [
        ("lead", "researcher"),
        (None, None),
    ]


def test_wrong_passwords_are_throttled(client):
    statuses = [client.post("/login/", {"username": name, "password": "wrong"}).status_code for name in "xXｘxX" * 2]
    assert statuses == [200] * 9 + [429]


def test_an_admin_can_deactivate_others_but_not_themselves(cast, client):
    client.force_login(cast.admin)
    assert client.post(f"/people/{cast.admin.pk}/", {"role": "annotator"}).status_code == 404
    client.post(f"/people/{cast.ana.pk}/", {"role": "annotator"})
    assert not User.objects.get(username="ana").is_active


@pytest.mark.parametrize(
    ("main_host", "opened_as", "start"),
    [
        ("192.168.1.20", "localhost:8000", "http://192.168.1.20:8000/join/"),
        ("192.168.1.20", "testserver:8000", "http://testserver:8000/join/"),
        ("", "localhost:8000", "http://localhost:8000/join/"),
    ],
)
def test_a_link_made_at_the_server_itself_works_elsewhere(cast, client, settings, main_host, opened_as, start):
    settings.MAIN_HOST = main_host
    client.force_login(cast.admin)
    page = client.post("/people/", {"role": "annotator"}, headers={"Host": opened_as}, SERVER_PORT="8000")
    assert page.context["link"].startswith(start)
