"""RIS. Each database has tags of its own for the PMID."""

import re
from collections.abc import Iterator

from ingest.readers.entries import Entry
from ingest.readers.fields import Given, entries_of, is_from_pubmed
from ingest.readers.text import Lines

TAG = re.compile(r"\ufeff?([A-Z][A-Z0-9])\s\s?[-–](?:\s|$)")
LOOKS_LIKE = re.compile(r"(?m)^TY\s\s?[-–]\s")
# Programs that wrap their lines do so well before this, so a longer line ends a paragraph.
LONGEST_WRAPPED_LINE = 130
LIST_TAGS = {"AU", "A1", "KW", "UR", "N1", "M2", "SN", "DB"}


class Tags(dict[str, list[str]]):
    def every(self, *tags: str) -> list[str]:
        return [value for tag in tags for value in self.get(tag, ()) if value]

    def first(self, *tags: str) -> str:
        return next(iter(self.every(*tags)), "")

    def joined(self, separator: str, *tags: str) -> str:
        """All the values of the first of these tags that has any."""
        return next(filter(None, (separator.join(self.every(tag)) for tag in tags)), "")


def given_of(tags: Tags) -> Given:
    database = " ".join(tags.every("DB", "DP"))
    if "embase.com" in tags.first("UR") and tags.first("U2").startswith("L"):
        database = "embase"  # Also for the records that it has from MEDLINE.
    number_tags = ["PM"]
    if is_from_pubmed(database):
        number_tags += ["AN", "ID"] if "ovid" in database.lower() else ["AN"]
    number_tags += ["C5"] * ("embase" in database.lower()) + ["C2"] * ("scopus" in database.lower())
    accession = tags.first("AN")
    if accession.startswith(("WOS:", "CN-")):
        database = "web of science" if accession[0] == "W" else "cochrane"
    # EBSCO and others put the DOI where a link belongs.
    bare_dois = [f"doi:{value}" for value in tags.every("L3", "M3", "DI") if value[:3] == "10."]
    return Given(
        title=tags.joined(" ", "TI", "T1", "CT")
        or (tags.first("BT") if tags.first("TY") == "BOOK" else ""),
        abstract=tags.joined("\n", "AB", "N2").replace("\t", "\n"),
        authors=tags.every("AU")
        if tags.every("AU") == tags.every("A1")
        else tags.every("A1", "AU"),
        journal=tags.first("JF", "T2", "JO", "BT"),
        journal_abbreviation=tags.first("J2", "JA", "JI", "J1"),
        dates=tags.every("PY", "Y1", "DA"),
        volume=tags.first("VL"),
        issue=tags.first("IS"),
        pages=tags.first("SP", "C7"),
        end_page=tags.first("EP"),
        issn=tags.first("SN"),
        doi=tags.first("DO"),
        pmid=next((value for value in tags.every(*number_tags) if value.isdecimal()), ""),
        pmcid=" ".join(tags.every("C2", "U2")),
        source_id=tags.first("ID"),
        keywords=tags.every("KW"),
        publication_types=[value for value in tags.every("M3") if value[:3] != "10."],
        languages=tags.every("LA"),
        database=database,
        links_and_notes="\n".join([*tags.every("UR", "L2", "C3", "U1", "N1", "M2"), *bare_dois]),
        marks={"notes": "\n".join(tags.every("N1"))},
    )


def records(lines: Lines) -> Iterator[tuple[int, Tags]]:
    """A record may lack its `TY` or its `ER`. Lines between records are passed over."""
    tags, start, tag, opening, previous = Tags(), 0, "", "", ""
    for number, line in lines:
        # "AD - a disease" is wrapped text, unless this file's tags too have only one space.
        is_text = tags and line[3:4] in "-–" and opening[3:4] not in "-–"
        if not is_text and (found := TAG.match(line)):
            if (tag := found[1]) in ("TY", "ER", "EF") and tags:
                yield start, tags
                tags = Tags()
            if tag not in ("ER", "EF"):
                if not tags:
                    start, opening = number, line
                tags.setdefault(tag, []).append(line[found.end() :].strip())
        elif tags and (text := line.strip()):
            if tag in LIST_TAGS:
                tags[tag].append(text)
            else:
                tags[tag][-1] += ("\n" if len(previous) > LONGEST_WRAPPED_LINE else " ") + text
        previous = line
    if tags:
        yield start, tags


def read_ris(lines: Lines) -> Iterator[Entry]:
    for line, tags in records(lines):
        yield from entries_of(given_of(tags), "ris", f"line {line}")
