"""The state of a library, for `litrec status`, the status page and the API."""

from typing import Any

from biotext import encoders
from corpus import stages
from corpus.access import Scope
from corpus.models import Stage
from corpus.progress import paper_count, problems, progress
from ingest.importer import unfinished
from litrec.operations.state import state as operating_state
from search.index import Snapshot, changes_behind, expected_device

MODEL_NAMES = {"spacy": Stage.ANNOTATED, "encoder": Stage.ENCODED, "term_table": Stage.POOLED}


def status(scope: Scope, index: Snapshot | None, for_admin: bool) -> dict[str, Any]:
    state = progress(scope)
    report = {
        "papers": state.papers,
        "stored": state.papers,
        "annotated": state.annotated.done,
        "pooled": state.pooled,
        "encoded": state.encoded.done,
        "seconds_left": {each.stage: each.seconds_left for each in state.stages},
        "corpora": [
            {
                "name": each.name,
                "visibility": each.visibility,
                "papers": paper_count(Scope((each,))),
            }
            for each in scope.corpora
        ],
        "notes": state.notes,
        "problems": problems(with_causes=for_admin),
    }
    if not for_admin:
        return report
    models = {name: stages.active(stage) for name, stage in MODEL_NAMES.items()}
    operating = operating_state()
    return report | {
        "models": {name: model.name if model else None for name, model in models.items()},
        "imports": [
            {"id": job.pk, "name": job.name, "read": job.read, "seconds_left": job.seconds_left}
            for job in unfinished()
        ],
        "index": {
            "papers": index.words.size if index else 0,
            "vectors": index.vectors.size if index and index.vectors else 0,
            "changes_behind": changes_behind(index.manifest if index else None),
        },
        "devices": {
            "encoder": devices(operating["processes"], "encoder") or encoders.device(),
            "vector_index": devices(operating["processes"], "vectors") or expected_device(),
        },
        **operating,
    }


def devices(processes: list[dict[str, Any]], fact: str) -> str:
    """As the running processes report it. Where none does, this machine answers for itself."""
    return "; ".join(sorted({each[fact] for each in processes if fact in each}))
