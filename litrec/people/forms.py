"""The forms of the admin's pages on people."""

from typing import Any

from django import forms
from django.contrib.auth.models import Group

from corpus.errors import as_field_error
from litrec.models import Role, User
from litrec.people import addresses
from litrec.people.joining import NAME_LABELS


class Checkboxes(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def clean(self, value: Any) -> Any:
        try:
            return super().clean(value)
        except OverflowError:  # SQLite's answer to a huge id.
            raise forms.ValidationError("Choose among those listed.") from None


class AccessForm(forms.Form):
    role = forms.ChoiceField(
        choices=Role,
        help_text="A curator adds papers and manages the corpora that they may see. "
        "An admin sees every corpus and manages people too.",
    )
    groups = Checkboxes(Group.objects.order_by("name"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not Group.objects.exists():
            self.fields["groups"].help_text = "There is no group yet."


class InviteAddressesForm(AccessForm):
    field_order = ["addresses"]
    addresses = forms.CharField(
        max_length=100_000,
        widget=forms.Textarea({"rows": 5}),
        help_text="One a line or with commas between them, with or without names.",
    )

    def clean_addresses(self) -> list[str]:
        with as_field_error():
            return addresses.parse(self.cleaned_data["addresses"])


class InviteLinkForm(AccessForm):
    field_order = ["uses"]
    uses = forms.IntegerField(
        label="How many people may use it", initial=1, min_value=1, max_value=1000
    )

    def clean(self) -> None:
        if self.cleaned_data.get("role") == Role.ADMIN and self.cleaned_data.get("uses", 1) > 1:
            self.add_error("uses", "A link that makes an admin is for one person.")


class PersonForm(AccessForm, forms.ModelForm):
    field_order = ["first_name", "last_name", "email"]

    class Meta:
        model = User
        fields = ["first_name", "last_name", "email", "groups"]
        labels = NAME_LABELS

    def __init__(self, *args: Any, instance: User, is_own: bool) -> None:
        super().__init__(*args, instance=instance, initial={"role": instance.role})
        if is_own:
            self.fields["role"].disabled = True
            self.fields["role"].help_text = "Only another admin can change your role."

    def save(self, commit: bool = True) -> User:
        self.instance.role = self.cleaned_data["role"]
        if "email" in self.changed_data:
            self.instance.email_confirmed = bool(self.instance.email)
        return super().save(commit)


class People(Checkboxes):
    def label_from_instance(self, person: Any) -> str:
        name = f" ({person.get_full_name()})" if person.get_full_name() else ""
        return f"{person}{name}{'' if person.is_active else ', deactivated'}"


class GroupNameForm(forms.ModelForm):
    class Meta:
        model = Group
        fields = ["name"]

    def clean_name(self) -> str:
        name = " ".join(self.cleaned_data["name"].split())
        if Group.objects.filter(name__iexact=name).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("A group of that name exists already.")
        return name


class GroupForm(GroupNameForm):
    members = People(User.objects.order_by("-is_active", "username"), required=False)
