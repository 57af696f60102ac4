from contextlib import suppress

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from parlascope.accounts.models import Role, User


class NewAccountForm(BaseUserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Letters and digits, without spaces. Exports never show it."}

    def __init__(self, data: dict[str, str] | None) -> None:
        super().__init__(data)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        username = self.cleaned_data["username"]
        with suppress(User.DoesNotExist):
            User.objects.get_by_natural_key(username)
            raise forms.ValidationError("Somebody has this username already. Choose another.")
        return username


class InviteForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices, initial=Role.RESEARCHER)


class AccessForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    is_active = forms.BooleanField(required=False)


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, label="What is it for?", help_text="Such as “My notebook”.")
