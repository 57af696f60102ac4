"""What can go wrong while labelling, and that no label is lost, doubled or misplaced by it."""

import pytest
from django.contrib.sessions.models import Session
from django.db import transaction
from playwright.sync_api import expect

from annotation import assigning, known_answers
from annotation.models import Assignment, Revision
from tests.support import answer, write


@pytest.fixture
def page(server, new_page, study, cast):
    opened = new_page(server, cast.ana)
    opened.goto(f"/studies/{study.pk}/label/")
    return opened


def press(page, *keys):
    """Press the keys, and return the sentence that was on show before each."""
    shown = []
    for key in keys:
        expect(page.locator("#sentence")).to_be_visible()
        shown.append(page.inner_text("#sentence"))
        page.keyboard.press(key)
    return shown


def stored(page):
    expect(page.locator("#saving")).to_have_text("All saved")
    return list(Revision.objects.values_list("assignment__item__text", "label"))


def test_everything_works_without_a_mouse(page, study):
    first, _, second, *_ = press(page, "1", "c", "f")
    page.keyboard.type("Is 1 the chair?")
    press(page, "Enter", "x", "g", "3", "Escape", "ArrowLeft", "ArrowLeft", "s", "2")
    expect(page.locator("#before")).to_be_visible()
    assert stored(page) == [
        (first, "Negative"),
        (second, None),
        (second, None),
        (first, "Negative"),
        (first, "M_Negative"),
    ]
    answers = Assignment.objects.exclude(token="").order_by("position")
    assert list(answers.values_list("sarcasm", "is_skipped", "comment")) == [
        (True, False, ""),
        (None, True, "Is 1 the chair?"),
    ]

    press(page, *"4" * 28)
    expect(page.locator("#end-text")).to_contain_text("the 1 sentence that you skipped")
    page.keyboard.press("Enter")
    assert press(page, "6") == [second]
    expect(page.locator("#end-text")).to_have_text("You have labelled your whole share.")
    expect(page.locator("#count")).to_have_text("30 of 30")


def test_a_key_in_the_same_frame_as_saving_a_comment_counts(page):
    press(page, "f")
    page.keyboard.type("Odd")
    page.locator("#comment").evaluate(
        "box => ['Enter', '1'].forEach(key => box.dispatchEvent(new KeyboardEvent('keydown', {key, bubbles: true})))"
    )
    assert [label for _, label in stored(page)] == [None, "Negative"]


def test_back_works_after_a_reload_and_any_label_can_be_changed_from_the_list(page, study):
    first, second = press(page, "1", "1")
    stored(page)
    page.reload()
    press(page, "Backspace", "2")
    stored(page)
    page.get_by_role("link", name="My labels").click()
    page.get_by_role("row", name=first).get_by_role("link", name="Change").click()
    press(page, "3")
    assert stored(page)[2:] == [(second, "M_Negative"), (first, "N_Neutral")]


def test_a_flagged_sentence_that_is_opened_from_the_list_and_left_is_still_asked_for(page, study):
    *others, flagged = study.coders.first().assignments.select_related("item")
    Assignment.objects.filter(pk__in=[each.pk for each in others]).update(label="Negative")
    answer(flagged, None, comment="Odd")
    page.goto(f"/studies/{study.pk}/label/?change={flagged.pk}")
    assert press(page, "ArrowRight", "1") == [flagged.item.text] * 2
    expect(page.locator("#count")).to_have_text("30 of 30")


def test_labels_outlast_a_dropped_connection_and_a_reload(page):
    page.route("**/api/**", lambda route: route.abort())
    texts = press(page, "1", "2", "ArrowLeft", "3")
    expect(page.locator("#held-up")).to_contain_text("cannot be reached. 2 answers not saved yet")
    page.reload()
    [third] = press(page, "6")
    assert (Revision.objects.count(), third in texts[:2]) == (0, False)
    page.unroute("**/api/**")
    assert stored(page) == [
        (texts[0], "Negative"),
        (texts[1], "M_Negative"),
        (texts[1], "N_Neutral"),
        (third, "Positive"),
    ]


def test_a_lost_reply_doubles_nothing(page):
    page.route("**/answers/**", lambda route: (route.fetch(), route.abort()), times=2)
    texts = press(page, "1", "6")
    assert stored(page) == [(texts[0], "Negative"), (texts[1], "Positive")]


def test_somebody_elses_page_is_not_taken_for_a_save(page):
    page.route("**/answers/**", lambda route: route.fulfill(body="<p>Welcome to the hotel's network"))
    [text] = press(page, "1")
    expect(page.locator("#held-up")).to_contain_text("1 answer not saved yet")
    page.unroute("**/answers/**")
    assert stored(page) == [(text, "Negative")]


def test_labels_outlast_an_expired_login(page, cast):
    cast.ana.set_password("a long phrase 42")
    cast.ana.save()
    Session.objects.all().delete()
    texts = press(page, "1", "6")
    with page.expect_popup() as popup:
        page.get_by_role("link", name="Sign in as ana").click()
    popup.value.get_by_label("Username").fill("ana")
    popup.value.get_by_label("Password").fill("a long phrase 42")
    popup.value.keyboard.press("Enter")
    assert stored(page) == [(texts[0], "Negative"), (texts[1], "Positive")]


def test_two_tabs_keep_in_step(page):
    other = page.context.new_page()
    other.goto(page.url)
    [first] = press(page, "1")
    expect(other.locator("#sentence")).not_to_have_text(first)
    [second] = press(other, "6")
    assert stored(other) == stored(page) == [(first, "Negative"), (second, "Positive")]


@pytest.mark.parametrize(
    ("choice", "labels"), [("Keep the saved", ["Positive"]), ("Replace it", ["Positive", "Negative"])]
)
def test_an_answer_from_another_device_is_never_replaced_unseen(page, study, choice, labels):
    answer(study.coders.first().assignments.earliest("position"), "Positive")
    press(page, "1")
    expect(page.locator("#saving")).to_have_text("1 answer not saved yet")
    page.get_by_role("button", name=choice).click()
    assert [label for _, label in stored(page)] == labels


def test_a_label_for_moved_work_is_refused_in_plain_words(page, study):
    assigning.move_work(study.coders.first(), [assigning.add_coder(study)])
    press(page, "1")
    expect(page.locator("#refusals")).to_contain_text("taken this sentence out of your share")
    page.get_by_role("button", name="Dismiss").click()
    assert stored(page) == []
    expect(page.locator("#end-text")).to_have_text("You have labelled your whole share.")


def test_a_held_key_or_a_double_click_labels_one_sentence(page):
    for _ in range(20):
        page.keyboard.down("1")
    page.keyboard.up("1")
    page.dblclick("[data-label=Positive]")
    page.keyboard.press("Enter")
    assert [label for _, label in stored(page)] == ["Negative", "Positive"]


def test_the_keys_work_on_a_cyrillic_keyboard(page):
    page.dispatch_event("body", "keydown", {"key": "с", "code": "KeyS"})
    expect(page.locator("#sarcasm")).to_have_attribute("aria-pressed", "true")


def test_practice_shows_its_solution(page, study, tmp_path):
    known_answers.add_known_answers(
        study, "practice", write(tmp_path, "p.csv", "text,label,explanation\nДобар дан.,+NS,A greeting\n")
    )
    page.reload()
    press(page, "6")
    expect(page.locator("#solution")).to_contain_text("The expected label is P_Neutral. A greeting")
    assert press(page, "4", "Enter", "1")[1:] != ["Добар дан."] * 2
    assert [label for _, label in stored(page)] == ["Positive", "Negative"]


def test_a_slow_reply_does_not_move_somebody_who_has_gone_back(page):
    held = []
    page.route("**/progress/", lambda route: held.append(route))
    last = press(page, *"1" * 30)[-1]
    while not held:
        page.wait_for_timeout(50)
    page.keyboard.press("ArrowLeft")
    with page.expect_response("**/progress/"):
        held[0].continue_()
    page.wait_for_timeout(200)
    assert press(page, "6") == [last]
    assert stored(page)[-1] == (last, "Positive")


def test_a_label_outlasts_a_locked_database(page):
    with transaction.atomic():  # on SQLite, this takes the lock at once
        [text] = press(page, "1")
        expect(page.locator("#held-up")).to_contain_text("The server is slow. 1 answer not saved yet")
    assert stored(page) == [(text, "Negative")]
