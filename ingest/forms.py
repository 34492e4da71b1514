from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from corpus.access import groups_for
from corpus.curator import LONGEST_CORPUS_NAME
from corpus.errors import Refusal, as_field_error
from corpus.models import Corpus
from ingest import submit
from ingest.pubmed import identifiers
from ingest.readers import FORMATS

IN_DEFAULT = f"An existing or a new one. Left empty: “{submit.DEFAULT_CORPUS}”."


def audiences(curator: Any) -> list[tuple[str, Any]]:
    kinds = Corpus.Visibility
    return [
        (kinds.SIGNED_IN.value, kinds.SIGNED_IN.label),
        *((str(group.pk), f"The group {group.name}") for group in groups_for(curator)),
        (kinds.PUBLIC.value, kinds.PUBLIC.label),
    ]


def audience_fields(choice: str) -> dict[str, Any]:
    group_id = int(choice) if choice.isdecimal() else None
    return {"visibility": Corpus.Visibility.GROUP if group_id else choice, "group_id": group_id}


class CorpusChoice(forms.Form):
    corpus = forms.CharField(
        label="Add to corpus",
        max_length=LONGEST_CORPUS_NAME,
        required=False,
        widget=forms.TextInput({"list": "corpus-names", "autocomplete": "off"}),
    )
    audience = forms.ChoiceField(
        label="Visible to", required=False, help_text="This never opens up an existing corpus."
    )

    def __init__(self, curator: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.curator = curator
        self.fields["audience"].choices = audiences(curator)  # type: ignore[attr-defined]

    def chosen_corpus(self, default_name: str) -> Corpus:
        name = self.cleaned_data["corpus"] or default_name[:LONGEST_CORPUS_NAME]
        chosen = audience_fields(self.cleaned_data["audience"] or Corpus.Visibility.SIGNED_IN)
        visibility, group_id = chosen["visibility"], chosen["group_id"]
        corpus = submit.corpus_named(name, self.curator, **chosen)
        # Papers must not land unnoticed in an existing corpus that others may see.
        is_as_chosen = (corpus.visibility, corpus.group_id) == (visibility, group_id)
        if not is_as_chosen and (group_id or corpus.visibility == Corpus.Visibility.PUBLIC):
            raise Refusal(
                f"“{corpus}” exists and is visible to others: {corpus.audience}. "
                "Choose that below, or name another corpus."
            )
        return corpus


def schedule(label: str, initial: int, help_text: str = "") -> forms.Field:
    choices = [(1, "Every day"), (7, "Every week"), (0, "No")]
    return forms.TypedChoiceField(
        label=label,
        choices=choices,
        coerce=int,
        initial=initial,
        required=False,
        empty_value=0,  # type: ignore[arg-type]
        help_text=help_text,
    )


def recheck() -> forms.Field:
    return schedule(
        "Check the corpus for retractions and revisions", 7, "This sends its PMIDs to PubMed."
    )


class TopicForm(CorpusChoice):
    """Sent twice: to count, and then to fetch."""

    field_order = ["topic", "limit", "follow"]
    topic = forms.CharField(
        label="Topic",
        help_text="Words, or any PubMed query.",
        widget=forms.TextInput({"placeholder": "tau PET Alzheimer"}),
    )
    limit = forms.IntegerField(
        label="Only the newest",
        required=False,
        min_value=1,
        max_value=submit.MOST_NEWEST,
        widget=forms.NumberInput({"placeholder": "all"}),
    )
    follow = schedule(
        "Keep following it", 1, "New, revised, retracted and deleted records then arrive."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, auto_id="topic-%s", **kwargs)
        self.fields["corpus"].help_text = "An existing or a new one. Left empty: the topic."

    def clean_topic(self) -> str:
        with as_field_error():
            return submit.clean_query(self.cleaned_data["topic"])


class ListForm(CorpusChoice):
    field_order = ["ids", "follow"]
    ids = forms.CharField(
        label="PMIDs or DOIs",
        widget=forms.Textarea({"rows": 3}),
        help_text="With spaces, commas or line breaks between them. Links work too.",
    )
    follow = recheck()

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, auto_id="list-%s", **kwargs)
        self.fields["corpus"].help_text = IN_DEFAULT

    def clean_ids(self) -> tuple[list[str], list[str]]:
        with as_field_error():
            return identifiers.parse(self.cleaned_data["ids"])


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(upload, initial) for upload in data or [None]]


class UploadForm(CorpusChoice):
    field_order = ["files", "follow"]
    follow = recheck()
    files = ManyFilesField(  # type: ignore[assignment]
        # The import names an empty file and goes on with the others.
        allow_empty_file=True,
        help_text=f"{FORMATS}; also gzipped or zipped. Up to "
        f"{settings.DATA_UPLOAD_MAX_NUMBER_FILES} files and "
        f"{filesizeformat(settings.UPLOAD_BYTES)}.",
        widget=ManyFiles(
            {
                "data-most-bytes": settings.UPLOAD_BYTES,
                "data-most-files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
            }
        ),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, auto_id="upload-%s", **kwargs)
        self.fields["corpus"].help_text = IN_DEFAULT
