from django import forms
from django.http import QueryDict

from parlascope.ui.forms import CHANGED_ELSEWHERE, with_edit_check


class NoteForm(forms.Form):
    note = forms.CharField()


def saved_from(page, note, stored):
    posted = QueryDict(f"note={note}&edited_version={page['edited_version'].value()}")
    return with_edit_check(NoteForm(posted), stored)


def test_a_page_saves_while_nothing_else_has_changed():
    assert saved_from(with_edit_check(NoteForm(), {"note": "old"}), "new", {"note": "old"}).is_valid()


def test_a_stale_page_is_refused_once_and_keeps_its_text():
    refused = saved_from(with_edit_check(NoteForm(), "old"), "mine", "theirs")
    assert refused.non_field_errors() == [CHANGED_ELSEWHERE]
    assert refused["note"].value() == "mine"
    assert saved_from(refused, "mine", "theirs").is_valid()
    assert not saved_from(refused, "mine", "theirs again").is_valid()
