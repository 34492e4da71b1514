from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser

from biotext import encoders
from biotext.errors import Unavailable
from biotext.spacy_models import SCISPACY_MODELS, TOKENIZER_ONLY
from corpus import engines, stages, vocabulary
from corpus.command import LibraryCommand
from corpus.errors import Refusal
from corpus.models import Stage
from ingest import stage_models

# The spaCy model for key terms, and the encoder.
PRESETS = {
    "default": (TOKENIZER_ONLY, encoders.MINILM),
    "biomedical": ("en_core_sci_md", encoders.PUBMEDBERT),
    "biowordvec": ("en_core_sci_md", encoders.BIOWORDVEC),
    "medcpt": ("en_core_sci_md", encoders.MEDCPT),
}


class Command(LibraryCommand):
    help = "Download the vocabularies and the models now, or change the library's models."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--preset", choices=PRESETS, help="default: keep the present models")
        parser.add_argument("--update", action="store_true", help="download the vocabularies again")
        parser.add_argument(
            "--annotate-again", action="store_true", help="every paper, as after installing Java"
        )
        parser.add_argument(
            "--spacy-model",
            metavar="NAME",
            help=f"{', '.join(SCISPACY_MODELS)} (from AllenAI), a folder, or {TOKENIZER_ONLY}",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        spacy_model, encoder = PRESETS.get(options["preset"], ("", ""))
        spacy_model = engines.spacy_name(options["spacy_model"] or spacy_model)
        if (encoder and settings.ENCODER) or (spacy_model and settings.SPACY_MODEL):
            raise Refusal("LITREC_ENCODER and LITREC_SPACY_MODEL overrule this choice: unset them.")
        if encoder:
            self.note(f"Fetching {spacy_model} and {encoder} …")
            # Both must load before either is used, or a failure would leave half a preset.
            engines.annotator(spacy_model, vocabulary.of_library() or vocabulary.from_source())
            engines.encoder(encoder)
        failures = []
        ready = {}
        for kind, stage, name in (
            ("spacy", Stage.ANNOTATED, spacy_model),
            ("encoder", Stage.ENCODED, encoder),
        ):
            self.note(f"Preparing the {'vocabularies' if kind == 'spacy' else 'encoder'} …")
            try:
                ready[kind] = stage_models.adopt(stage, name, options["update"]).name
            except Unavailable as missing:
                failures.append(str(missing))
        if failures:
            raise Refusal("\n".join(failures))
        if options["annotate_again"]:
            stages.annotate_again()
        sources = vocabulary.sources()
        if options["json"]:
            self.print_json(ready)
        else:
            self.stdout.write(
                f"Ready: {', '.join([*sources, ready['encoder']])}, in {settings.DATA_DIR}"
            )
        for name, things in {"HGNC": "genes", "HPO": "phenotypes"}.items():
            if name not in sources:
                self.note(f"{name} is not in LITREC_DOWNLOADS, so no {things} are linked to it.")
        if stages.pending(Stage.ANNOTATED).exists() or stages.pending(Stage.ENCODED).exists():
            self.note("Some papers wait for these models. `litrec serve` will work through them.")
