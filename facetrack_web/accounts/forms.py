from typing import Any

from django import forms
from django.contrib.auth.forms import UsernameField

PASSWORD_HELP = "At least 8 characters, and not a common password."


def _password(label: str, autocomplete: str, help_text: str = "") -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text)


class LoginForm(forms.Form):
    username = UsernameField(max_length=150, widget=forms.TextInput({"autofocus": True}))
    password = _password("Password", "current-password")


class SetupForm(LoginForm):
    password = _password("Password", "new-password", PASSWORD_HELP)
    repeated = _password("Password again", "new-password")

    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("password") != self.cleaned_data.get("repeated"):
            raise forms.ValidationError("The two passwords differ.")
        return self.cleaned_data
