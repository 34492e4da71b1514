"""A small PubMed: the E-utilities with their limits, and the bulk files."""

import gzip
import hashlib
import re
from collections import deque
from dataclasses import dataclass
from datetime import date
from time import monotonic

from tests import samples

TOKEN = re.compile(
    r'\("([\d/]+)"\[(\w+)\] : "([\d/]+)"\[\w+\]\)|(\d+):(\d+)\[uid\]|(\d+)\[pmid\]|"([^"]+)"\[aid\]'
    r"|([()])|([^\s()]+)"
)
LONG_AGO = date(2020, 1, 2)


@dataclass
class Entry:
    xml: str
    crdt: date = LONG_AGO
    lr: date = LONG_AGO
    dp: date = LONG_AGO


class PubMed:
    """Replies put in `mishaps` are given first. The word "any" finds every paper."""

    def __init__(self, server):
        self.server, self.url, self.requests = server, server.url, server.requests
        self.entries = {101 + n: Entry(record) for n, record in enumerate(samples.PAPERS)}
        self.files, self.mishaps, self.times = {}, [], []
        self.most_ids = 9999

    def put(self, pmid, title, **dates):
        revised = dates.get("lr", LONG_AGO).year
        self.entries[pmid] = Entry(samples.article(pmid, title, revised=revised), **dates)

    def put_file(self, path, *records):
        self.files[path] = content = gzip.compress(samples.xml(*records).encode())
        self.files[f"{path}.md5"] = f"MD5({path})= {hashlib.md5(content).hexdigest()}\n"

    def hits(self, tokens):
        found, operator = None, "AND"
        while tokens and (token := tokens.popleft())[7] != ")":
            first, field, last, low, high, pmid, doi, bracket, word = token
            if word in ("AND", "OR"):
                operator = word
                continue
            if bracket:
                these = self.hits(tokens)
            elif pmid:
                these = {int(pmid)} & self.entries.keys()
            else:
                these = {
                    pmid
                    for pmid, entry in self.entries.items()
                    if (field and first <= f"{getattr(entry, field):%Y/%m/%d}" <= last)
                    or (low and int(low) <= pmid <= int(high))
                    or word == "any"
                    or (doi or word or "\0").lower() in entry.xml.lower()
                }
            found = (
                these if found is None else found & these if operator == "AND" else found | these
            )
            operator = "AND"
        return found

    def answer(self, path, form):
        self.times.append(monotonic())
        if self.mishaps and (mishap := self.mishaps.pop(0)):
            return mishap
        if path == "/efetch.fcgi":
            asked = map(int, form["id"].split(","))
            return 200, samples.xml(*(self.entries[n].xml for n in asked if n in self.entries))
        if path == "/esearch.fcgi":
            hits = sorted(self.hits(deque(TOKEN.findall(form["term"]))), reverse=True)
            ids = "".join(f"<Id>{n}</Id>" for n in hits[: min(self.most_ids, int(form["retmax"]))])
            return (
                200,
                f"<eSearchResult><Count>{len(hits)}</Count><IdList>{ids}</IdList></eSearchResult>",
            )
        if path.endswith("/"):
            names = [name.rpartition("/")[2] for name in self.files if name.startswith(path[1:])]
            return 200, "".join(f'<a href="{n}">{n}</a>' for n in ["README.txt", *names[::-1]])
        return (200, self.files[path[1:]]) if path[1:] in self.files else (404, "")
