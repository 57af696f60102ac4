from django import forms

from parlascope.names import MAX_NAME_LENGTH


class FollowUpForm(forms.Form):
    name = forms.CharField(required=False, max_length=MAX_NAME_LENGTH, label="Another name")
