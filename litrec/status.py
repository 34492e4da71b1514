"""The state of a library, for `litrec status` and the API."""

from typing import Any

from corpus import changes, stages
from corpus.access import Scope
from corpus.models import Stage
from corpus.progress import paper_count, problems, progress
from ingest.importer import unfinished
from search.index import Snapshot

MODEL_NAMES = {"spacy": Stage.ANNOTATED, "encoder": Stage.ENCODED, "term_table": Stage.POOLED}


def status(scope: Scope, index: Snapshot, for_admin: bool) -> dict[str, Any]:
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
    return report | {
        "models": {name: model.name if model else None for name, model in models.items()},
        "imports": [
            {"id": job.pk, "name": job.name, "read": job.read, "seconds_left": job.seconds_left}
            for job in unfinished()
        ],
        "index": {
            "papers": index.words.size,
            "vectors": index.vectors.size if index.vectors else 0,
            "changes_behind": changes.head().number - index.manifest.position.number,
        },
    }
