"""Every page's form counts once, and survives the end of a login."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urljoin

import lxml.html
import pytest
import requests
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from parlascope.accounts.models import ApiToken, Invitation
from parlascope.jobs.models import Job
from parlascope.submissions import repeats
from parlascope.submissions.models import Submission
from tests.support import serving, text_of

pytestmark = pytest.mark.django_db
PASSWORD = "a long phrase 42"
NAME = 'Đurđa\'s <b>"notebook"</b> & co'


@pytest.fixture(autouse=True)
def passwords(cast, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    for user in (cast.admin, cast.lead):
        user.set_password(PASSWORD)
        user.save()


@pytest.fixture
def browser(passwords):
    client = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    sign_in(client, "admin")
    return client


def filled(page, button, **typed):
    """The address and the fields that pressing this button of a page sends."""
    [form] = lxml.html.fromstring(page.text).xpath("//form[.//button[normalize-space()=$name]]", name=button)
    fields = {}
    for name, value in form.form_values():
        fields.setdefault(name, []).append(value)
    return urljoin(page.request["PATH_INFO"], form.action or ""), fields | typed


def sign_in(browser, username, page=None, password=PASSWORD):
    return browser.post(*filled(page or browser.get("/login/"), "Sign in", username=username, password=password))


def round_form(browser, study, **typed):
    return filled(browser.get(f"/studies/{study.pk}/rounds/add/"), "Draw the round", **{"size": 10} | typed)


def token_form(browser):
    return filled(browser.get("/tokens/"), "Create a token", name=NAME, page_user="admin")


def rounds_ordered():
    return Job.objects.filter(kind="round-validation").count()


def test_a_second_click_leads_to_the_first_ones_job(browser, study):
    form = round_form(browser, study)
    first, second = browser.post(*form), browser.post(*form)
    assert rounds_ordered() == 1
    assert second.url == first.url
    assert "counted only once" in browser.get(second.url).text


def test_the_same_values_from_a_new_page_count_again(browser, study):
    seats = study.coders.count()
    for _ in range(2):
        browser.post(*filled(browser.get(study.get_absolute_url()), "Add an annotator"))
    assert study.coders.count() == seats + 2


@pytest.mark.parametrize("state", ["failed", "crashed", "cancelled"])
def test_the_same_form_is_a_new_attempt_after_its_job_has_failed(browser, study, state):
    form = round_form(browser, study)
    browser.post(*form)
    Job.objects.active().update(state=state)
    browser.post(*form)
    browser.post(*form)
    assert rounds_ordered() == 2


def test_a_refused_form_is_refused_again_for_its_own_reason(browser, study):
    form = round_form(browser, study, size="many")
    for _ in range(2):
        assert "Enter a whole number" in browser.post(*form).text


def test_a_button_that_was_refused_works_once_the_obstacle_is_gone(browser, study):
    _, fields = token_form(browser)
    form = (f"/studies/{study.pk}/seats/1/", {"csrfmiddlewaretoken": fields["csrfmiddlewaretoken"], "invite": ""})
    assert "alert-danger" in browser.post(*form, follow=True).text
    study.coders.update(user=None)
    assert "/seat/" in browser.post(*form).context["link"]


@pytest.mark.parametrize(
    ("path", "button", "model", "secret"),
    [("/tokens/", "Create a token", ApiToken, "token"), ("/people/", "Create a link", Invitation, "link")],
)
def test_a_reload_makes_no_second_secret_and_none_is_stored(browser, path, button, model, secret):
    form = filled(browser.get(path), button, name="Notebook")
    shown = browser.post(*form).context[secret].rstrip("/").rpartition("/")[2]
    reloaded = browser.post(*form, follow=True)
    assert model.objects.count() == 1
    assert "was already created" in reloaded.text
    assert shown not in reloaded.text + str(list(Submission.objects.values()))


def test_a_repeat_of_a_form_that_was_cut_off_says_so(browser, monkeypatch):
    monkeypatch.setattr(repeats, "WAIT_SECONDS", 0.1)
    form = token_form(browser)
    browser.post(*form)
    Submission.objects.update(finished_at=None)
    assert browser.post(*form).status_code == 409
    assert ApiToken.objects.count() == 1


def test_old_submissions_are_pruned(browser):
    Submission.objects.create(key="old", started_at=timezone.now() - repeats.REMEMBERED_FOR - timedelta(seconds=1))
    browser.post(*token_form(browser))
    assert Submission.objects.get().key != "old"


@pytest.mark.django_db(transaction=True)
def test_simultaneous_clicks_on_a_real_server_count_once(browser, study):
    path, fields = round_form(browser, study)
    cookies = {name: cookie.value for name, cookie in browser.cookies.items()}
    with serving() as server, ThreadPoolExecutor(6) as threads:
        clicks = [
            threads.submit(requests.post, server.url + path, fields, cookies=cookies, allow_redirects=False)
            for _ in range(6)
        ]
        assert len({click.result().headers["Location"] for click in clicks}) == 1
    assert rounds_ordered() == 1


def test_a_form_survives_an_expired_login_and_a_wrong_password(browser):
    form = token_form(browser)
    Session.objects.all().delete()
    refused = sign_in(browser, "admin", browser.post(*form), password="a wrong secret")
    assert "a wrong secret" not in refused.text
    signed_in = sign_in(browser, "admin", refused)
    assert PASSWORD not in signed_in.text
    assert not ApiToken.objects.exists()
    browser.post(*filled(signed_in, "Send it as admin"))
    assert ApiToken.objects.get().name == NAME


def test_a_form_with_several_values_survives_signing_in_again_in_another_tab(browser, study):
    path, fields = round_form(browser, study)
    sign_in(browser, "admin")
    held_path, held = filled(browser.post(path, fields), "Send it as admin")
    assert len(held["seats"]) == 2
    browser.post(held_path, held)
    assert rounds_ordered() == 1


def test_a_held_form_survives_signing_in_elsewhere_while_it_waits(browser):
    form = token_form(browser)
    Session.objects.all().delete()
    waiting = browser.post(*form)
    sign_in(browser, "admin")
    page = sign_in(browser, "admin", waiting)
    assert PASSWORD not in page.text
    assert filled(page, "Send it as admin")[1]["name"] == [NAME]


def test_a_form_is_not_sent_as_somebody_else_unasked(browser, cast):
    form = token_form(browser)
    sign_in(browser, "lead")
    page = browser.post(*form)
    assert "filled in as <strong>admin</strong>, but <strong>lead</strong> is signed in" in text_of(page)
    browser.post(*filled(sign_in(browser, "admin", page), "Send it as admin"))
    assert ApiToken.objects.get().user == cast.admin


def test_a_held_form_asks_for_its_files_again(browser):
    path, fields = token_form(browser)
    sign_in(browser, "admin")
    page = browser.post(path, fields | {"table": SimpleUploadedFile("labels.csv", b"text")})
    assert "Choose labels.csv again" in page.text


@pytest.mark.parametrize("origin", ["http://other.test", "http://testserver.other.test", "null", ""])
@pytest.mark.parametrize("is_signed_in", [True, False])
def test_a_form_from_another_site_is_not_held(browser, origin, is_signed_in):
    if not is_signed_in:
        browser.logout()
    page = browser.post("/tokens/", {"csrfmiddlewaretoken": "x" * 64, "name": "Foreign"}, headers={"Origin": origin})
    assert page.status_code == 403
    assert "Foreign" not in page.text


@pytest.mark.parametrize("has_expired", [True, False])
def test_a_form_with_a_password_is_neither_held_nor_remembered(browser, has_expired):
    typed = dict.fromkeys(["old_password", "new_password1", "new_password2"], PASSWORD)
    form = filled(browser.get("/password/"), "Change the password", **typed)
    if has_expired:
        Session.objects.all().delete()
    else:
        sign_in(browser, "admin")
    page = browser.post(*form, follow=True)
    assert PASSWORD not in page.text
    assert "held_form" not in page.text
    assert not Submission.objects.exists()


def test_signing_out_after_the_login_has_expired_leads_to_the_plain_sign_in_page(browser):
    form = filled(browser.get("/tokens/"), "Sign out")
    Session.objects.all().delete()
    assert browser.post(*form).url == "/login/"
