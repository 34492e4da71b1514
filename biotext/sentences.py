"""Where sentences start. scispaCy's own splitter takes longer than all the rest of annotation."""

import re

BREAK = re.compile(
    r"[.!?](?<!\b[a-z]\.[a-z]\.)(?<!\bvs\.)(?<!\bal\.)(?<!\b[DMS][rt]\.)(?<!\bFig\.)[)\]”\"]?"
    r"[^\S\n]+(?=[A-Z(\[“]|\d+[-,A-Za-z]|[a-z]{1,3}-?[A-Z]|p\d|[α-ω])|\n\s*"
)


def sentence_starts(text: str) -> list[int]:
    return [0, *(found.end() for found in BREAK.finditer(text) if found.end() < len(text))]
