from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib.auth.models import Group

from corpus.citation import Citation, as_doi
from corpus.curator import CORRECTABLE, LONGEST_CORPUS_NAME
from corpus.errors import Refusal
from corpus.models import Corpus
from ingest.forms import audience_fields, audiences
from ingest.readers.entries import MOST_TEXT_CHARACTERS, one_line, tidy_lines
from litrec.models import User

YES_OR_NO = dict.fromkeys(["yes", "true", "1"], True) | dict.fromkeys(
    ["no", "false", "0", "none"], False
)


def audience_named(visibility: str | None, group_name: str | None) -> dict[str, Any]:
    """A corpus's fields, from the API or the command line. A group alone closes it."""
    if not group_name:
        return {"visibility": visibility, "group": None} if visibility else {}
    if not (group := Group.objects.filter(name__iexact=group_name.replace("\0", "")).first()):
        raise Refusal(f"There is no group named “{group_name}”.")
    return {"visibility": visibility or Corpus.Visibility.GROUP, "group": group}


class CorpusForm(forms.Form):
    name = forms.CharField(max_length=LONGEST_CORPUS_NAME)
    description = forms.CharField(
        required=False, max_length=5000, widget=forms.Textarea({"rows": 2})
    )
    audience = forms.ChoiceField(label="Visible to", help_text="Admins see every corpus.")
    curator = forms.ModelChoiceField(
        User.objects.filter(is_staff=True, is_active=True).order_by("username"),
        required=False,
        label="Looked after by",
        help_text="Whom to ask about it. Any curator who may see it can change it.",
    )

    def __init__(self, data: Any, user: Any, corpus: Corpus) -> None:
        initial = {
            "name": corpus.name,
            "description": corpus.description,
            "audience": corpus.group_id or corpus.visibility,
            "curator": corpus.curator if corpus.pk else user,
        }
        super().__init__(data, initial=initial)
        self.fields["audience"].choices = audiences(user)  # type: ignore[attr-defined]

    def corpus_fields(self) -> dict[str, Any]:
        fields = dict(self.cleaned_data)
        return audience_fields(fields.pop("audience")) | fields


class CorrectionForm(forms.Form):
    title = forms.CharField(required=False, max_length=5000, widget=forms.Textarea({"rows": 2}))
    authors = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="One a line, as “Family, Given”.",
    )
    abstract = forms.CharField(
        required=False, max_length=MOST_TEXT_CHARACTERS, widget=forms.Textarea({"rows": 8})
    )
    journal = forms.CharField(required=False, max_length=1000)
    year = forms.IntegerField(required=False, min_value=1500, max_value=2199)
    volume = forms.CharField(required=False, max_length=100)
    issue = forms.CharField(required=False, max_length=100)
    pages = forms.CharField(required=False, max_length=100)
    doi = forms.CharField(label="DOI", required=False)
    retracted = forms.BooleanField(required=False)

    @staticmethod
    def initial_of(citation: Citation) -> dict[str, Any]:
        return {name: getattr(citation, name) for name in CORRECTABLE} | {
            "authors": "\n".join(citation.authors)
        }

    def clean_doi(self) -> str | None:
        if (typed := self.cleaned_data["doi"]) and not as_doi(typed):
            raise forms.ValidationError("This is not a DOI.")
        return as_doi(typed)

    def values(self) -> dict[str, Any]:
        typed = self.cleaned_data
        values = {name: one_line(v) if isinstance(v, str) else v for name, v in typed.items()}
        return values | {
            "authors": tidy_lines(typed["authors"]),
            "abstract": "\n".join(tidy_lines(typed["abstract"])),
        }


def corrections_from(given: Mapping[str, Any]) -> dict[str, Any]:
    """The fields that the API or the command line names, checked as on the page."""
    if unknown := set(given) - set(CORRECTABLE):
        raise Refusal(f"“{min(unknown)}” cannot be corrected; these can: {', '.join(CORRECTABLE)}.")
    if (said := str(given.get("retracted", False)).lower()) not in YES_OR_NO:
        raise Refusal("retracted: Say yes or no.")
    given = {name: YES_OR_NO[said] if name == "retracted" else v for name, v in given.items()}
    form = CorrectionForm(
        {name: "\n".join(v) if isinstance(v, list) else v for name, v in given.items()}
    )
    for name, errors in form.errors.items():
        raise Refusal(f"{name}: {errors[0]}")
    return {name: value for name, value in form.values().items() if name in given}
