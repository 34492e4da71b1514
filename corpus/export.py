from collections.abc import Iterator

import msgspec

from corpus import papers
from corpus.access import Scope
from corpus.batches import id_batches

encode_lines = msgspec.json.Encoder().encode_lines


def export_jsonl(scope: Scope) -> Iterator[bytes]:
    for ids in id_batches(scope.papers):
        yield encode_lines(paper.as_json() for paper in papers.load(scope, ids))
