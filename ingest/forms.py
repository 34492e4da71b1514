from typing import Any

from django import forms
from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.template.defaultfilters import filesizeformat

from corpus.access import groups_for
from corpus.errors import Refusal
from corpus.models import Corpus
from ingest import submit
from ingest.readers import FORMATS


class CorpusChoice(forms.Form):
    corpus = forms.CharField(
        label="Add to corpus",
        max_length=submit.LONGEST_CORPUS_NAME,
        required=False,
        widget=forms.TextInput({"list": "corpus-names", "autocomplete": "off"}),
    )
    audience = forms.ChoiceField(
        label="Visible to", required=False, help_text="This never opens up an existing corpus."
    )

    def __init__(self, curator: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.curator = curator
        kinds = Corpus.Visibility
        self.fields["audience"].choices = [  # type: ignore[attr-defined]
            (kinds.SIGNED_IN.value, kinds.SIGNED_IN.label),
            *((str(group.pk), f"The group {group.name}") for group in groups_for(curator)),
            (kinds.PUBLIC.value, kinds.PUBLIC.label),
        ]

    def chosen_corpus(self, default_name: str) -> Corpus:
        name = self.cleaned_data["corpus"] or default_name[: submit.LONGEST_CORPUS_NAME]
        audience = self.cleaned_data["audience"] or Corpus.Visibility.SIGNED_IN
        group_id = int(audience) if audience.isdecimal() else None
        visibility = Corpus.Visibility.GROUP if group_id else audience
        corpus = submit.corpus_named(name, self.curator, visibility=visibility, group_id=group_id)
        # Papers must not land unnoticed in an existing corpus that others may see.
        is_as_chosen = (corpus.visibility, corpus.group_id) == (visibility, group_id)
        if not is_as_chosen and (group_id or corpus.visibility == Corpus.Visibility.PUBLIC):
            raise Refusal(
                f"“{corpus}” exists and is visible to others: {corpus.audience}. "
                "Choose that below, or name another corpus."
            )
        return corpus


class TopicForm(CorpusChoice):
    field_order = ["topic", "limit"]
    topic = forms.CharField(
        max_length=4000,
        help_text="Words, or any PubMed query.",
        widget=forms.TextInput({"placeholder": "tau PET Alzheimer"}),
    )
    limit = forms.IntegerField(
        label="Newest papers to fetch", initial=500, min_value=1, max_value=9999
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, auto_id="topic-%s", **kwargs)
        self.fields["corpus"].help_text = "An existing or a new one. Left empty: the topic."


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class ManyFilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(upload, initial) for upload in data or [None]]


class UploadForm(CorpusChoice):
    field_order = ["files"]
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
        self.fields[
            "corpus"
        ].help_text = f"An existing or a new one. Left empty: “{submit.DEFAULT_CORPUS}”."
