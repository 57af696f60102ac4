"""What ends links, tokens and sessions, and that they stay ended."""

import pytest
from django.test import Client
from django.utils import timezone

from annotation.studies.seats import add_seat, invite_to_seat
from parlascope.accounts import invitations, tokens
from parlascope.accounts.models import Invitation, User
from parlascope.accounts.people import change_access
from parlascope.accounts.requests import AccessRequest
from parlascope.errors import UserError
from tests.support import signed_in, token_of

pytestmark = pytest.mark.django_db
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "a new long password")


@pytest.fixture(autouse=True)
def quick_hashing(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]


@pytest.fixture
def deputy(db):
    return User.objects.create(username="deputy", role="admin")


@pytest.fixture
def admin(cast):
    return signed_in(cast.admin)


def works(link):
    return Client().get(link).status_code == 200


def test_a_forgotten_password_is_replaced_through_a_link_that_works_once(cast, admin, client):
    link = admin.post(f"/people/{cast.ana.pk}/", {"reset": ""}).context["link"]
    old_session, old_token = signed_in(cast.ana), token_of(cast.ana)
    assert "too short" in client.post(link, dict.fromkeys(NEW_PASSWORD, "short")).text
    assert client.post(link, NEW_PASSWORD, follow=True).context["user"] == cast.ana
    assert User.objects.get(pk=cast.ana.pk).check_password("a new long password")
    assert old_session.get("/api/accounts/me/").status_code == 403
    assert Client().get("/api/accounts/me/", headers=old_token).status_code == 403
    assert Client().post(link, NEW_PASSWORD).status_code == 410


def test_a_second_password_link_cancels_the_first_and_nobody_elses(cast):
    first, others, second = (invitations.password_reset_path(user, None) for user in (cast.ana, cast.boris, cast.ana))
    assert not works(first)
    assert works(others)
    assert works(second)


def test_a_password_link_lasts_three_days_and_opens_no_other_page(cast):
    link = invitations.password_reset_path(cast.admin, None)
    assert round((Invitation.objects.get().expires_at - timezone.now()).total_seconds() / 3600) == 72
    assert not works(link.replace("/reset/", "/join/"))
    assert not works(invitations.account_path("admin", None).replace("/join/", "/reset/"))


def test_changing_ones_password_ends_the_link_and_keeps_the_session(cast):
    cast.ana.set_password("the old password")
    cast.ana.save()
    link, ana = invitations.password_reset_path(cast.ana, cast.admin), signed_in(cast.ana)
    page = ana.post("/password/", NEW_PASSWORD | {"old_password": "the old password"}, follow=True)
    assert page.context["user"] == cast.ana
    assert not works(link)


@pytest.mark.parametrize("loss", [{"is_active": False}, {"role": "researcher"}, {"role": "annotator"}])
@pytest.mark.parametrize("is_from_old_release", [False, True])
def test_links_end_permanently_with_their_creators_access(cast, study, admin, deputy, loss, is_from_old_release):
    links = [invitations.account_path(role, deputy) for role in ("admin", "annotator")]
    links += [invitations.password_reset_path(user, deputy) for user in (cast.admin, cast.ana)]
    seat = invite_to_seat(add_seat(study), deputy)
    others = invitations.account_path("admin", cast.admin)
    if is_from_old_release:  # it changed the user's row alone
        User.objects.filter(pk=deputy.pk).update(**loss)
    else:
        admin.patch(f"/api/accounts/{deputy.pk}/", loss, "application/json")
    assert list(filter(works, links)) == []
    admin.post(f"/people/{deputy.pk}/", {"role": "admin", "is_active": "on"})
    assert User.objects.filter(pk=deputy.pk, role="admin", is_active=True).exists()
    assert list(filter(works, links)) == []
    assert works(seat) == (loss == {"role": "researcher"})
    assert works(others)


def test_a_promotion_through_an_invitation_revives_no_link(cast, deputy):
    link = invitations.account_path("admin", deputy)
    User.objects.filter(pk=deputy.pk).update(role="researcher")
    signed_in(deputy).post(invitations.account_path("admin", cast.admin))
    assert User.objects.get(pk=deputy.pk).is_admin
    assert not works(link)


@pytest.mark.parametrize("is_from_old_release", [False, True])
def test_reactivating_somebody_revives_no_session_or_token(cast, is_from_old_release):
    session, token, others = signed_in(cast.ana), token_of(cast.ana), signed_in(cast.boris)
    link = invitations.password_reset_path(cast.ana, cast.admin)
    if is_from_old_release:
        User.objects.filter(pk=cast.ana.pk).update(is_active=False)
    else:
        change_access(cast.ana, AccessRequest(is_active=False))
    change_access(cast.ana, AccessRequest(is_active=True))
    assert session.get("/api/accounts/me/").status_code == 403
    assert Client().get("/api/accounts/me/", headers=token).status_code == 403
    assert not works(link)
    assert others.get("/api/accounts/me/").status_code == 200


def test_a_change_of_role_keeps_the_session_and_the_token(cast):
    session, token = signed_in(cast.lead), token_of(cast.lead)
    change_access(cast.lead, AccessRequest(role="annotator"))
    assert session.get("/api/accounts/me/").json()["role"] == "annotator"
    assert Client().get("/api/accounts/me/", headers=token).json()["role"] == "annotator"


def test_somebody_who_is_deactivated_gets_no_link_or_token(cast, admin):
    ana = change_access(cast.ana, AccessRequest(is_active=False))
    assert "ana may not sign in" in admin.post(f"/people/{ana.pk}/", {"reset": ""}, follow=True).text
    with pytest.raises(UserError, match="ana may not sign in"):
        tokens.issue(ana, "Late")


def test_a_stale_people_page_reactivates_nobody(cast, admin):
    def form_of_ana():
        version = dict(admin.get("/people/").context["people"])[cast.ana]["edited_version"].value()
        return {"role": "researcher", "is_active": "on", "edited_version": version}

    stale = form_of_ana()
    change_access(cast.ana, AccessRequest(is_active=False))
    assert "Not saved" in admin.post(f"/people/{cast.ana.pk}/", stale, follow=True).text
    assert not User.objects.get(pk=cast.ana.pk).is_active
    admin.post(f"/people/{cast.ana.pk}/", form_of_ana())
    assert User.objects.get(pk=cast.ana.pk).is_active


def test_revoking_a_token_withdraws_only_the_links_that_it_created(cast, study, admin):
    seat = add_seat(study)
    leaked, other = Client(headers=token_of(cast.admin)), Client(headers=token_of(cast.admin))
    made = [
        leaked.post("/api/accounts/", {"role": "admin"}),
        leaked.post(f"/api/accounts/{cast.ana.pk}/password-link/"),
        leaked.post(f"/api/studies/{study.pk}/seats/{seat.number}/invitation/"),
    ]
    kept = [
        other.post("/api/accounts/", {"role": "admin"}).json()["link"],
        admin.post("/people/", {"role": "admin"}).context["link"],
    ]
    page = admin.post("/tokens/", {"revoke": cast.admin.api_tokens.first().pk}, follow=True)
    assert "withdrew the 3 open links that it had created" in page.text
    assert [answer for answer in made if works(answer.json()["link"])] == []
    assert list(filter(works, kept)) == kept


def test_admins_see_and_withdraw_open_links(cast, study, admin):
    seat = add_seat(study)
    links = {
        "Invitation for a new researcher": invitations.account_path("researcher", None),
        "New password for ana": invitations.password_reset_path(cast.ana, cast.admin),
        f"Invitation for {seat} of “Study”": invite_to_seat(seat, cast.lead),
    }
    listed = {link.description: link.pk for link in admin.get("/people/").context["links"]}
    assert listed.keys() == links.keys()
    for description, link_id in listed.items():
        assert description in admin.get("/people/").text
        assert "Withdrawn" in admin.post("/people/", {"withdraw": link_id}, follow=True).text
        assert "no longer open" in admin.post("/people/", {"withdraw": link_id}, follow=True).text
    assert list(filter(works, links.values())) == []


def test_programs_see_and_withdraw_open_links(cast):
    link, program = invitations.password_reset_path(cast.ana, cast.admin), Client(headers=token_of(cast.admin))
    [row] = program.get("/api/accounts/links/").json()["results"]
    assert row["description"] == "New password for ana"
    assert program.delete(f"/api/accounts/links/{row['id']}/").status_code == 204
    assert not works(link)
