import random

import bm25s
import pytest

from biotext.words import stems
from corpus.errors import Refusal
from search import index, ranking
from search.highlight import Highlighted
from search.index import words
from tests.annotations import INFARCTION, annotate_as
from tests.samples import PAPERS, article, jsonl, xml


def test_words_and_meaning_together(filled):
    assert filled.search("tau PET in preclinical Alzheimer's disease")[:2] == ["101", "102"]
    results = filled.results("cardiac ischemia")
    assert results.meaning_matches == results.total
    assert results.hits[0].paper.citation.pmid == "103"
    assert filled.search("xylophone") == []


def test_each_stage_adds_a_way_to_be_found(library):
    library.add(xml(*PAPERS))
    assert library.search("placeholder") == ["101"]
    assert library.search("heart attack") == []
    library.process("annotated")
    assert library.search("heart attack") == ["103"]


@pytest.mark.parametrize(
    "typed", ["101", "PMID: 101", "https://doi.org/10.5555/tau.101", "doi: 10.5555/tau.101."]
)
def test_an_identifier_finds_its_paper(filled, typed):
    assert filled.search(typed) == ["101"]


def test_several_and_unknown_identifiers(filled):
    for typed in ("103, 101", "103;101", "https://pubmed.ncbi.nlm.nih.gov/101/\n103"):
        assert filled.search(typed) == ["101", "103"]
    assert filled.results("101 99999999").warnings == ["No paper here has: 99999999."]
    assert filled.search("10.5555/tau.aspirin") == filled.search("PMID 7") == []


@pytest.mark.parametrize("typed", ["Maze CR", "maze c", "Maze, C. R."])
def test_an_author_comes_before_the_words_of_the_name(library, typed):
    others = [{"_id": n, "title": f"Maze {n} under CR, vitamin C"} for n in range(3)]
    own = {"_id": "own", "title": "Gout", "authors": ["Maze, Control Record, Jr"]}
    library.add(jsonl(*others, own), until="encoded")
    assert library.search(typed)[0] == "own"


def test_nonsense_finds_nothing_and_a_slip_of_the_pen_is_mended(filled):
    for typed, meant in {
        "qzxv wrrgh": None,
        "what is blorptangle": None,
        "asprin": "aspirin",
        "mocroglia[ti] OR lpaques[ti]": "microglia[ti] OR plaques[ti]",
    }.items():
        results = filled.results(typed)
        assert (results.total, results.suggestion) == (0, meant), typed
    assert filled.results("tau in Alzhiemer").suggestion == "tau in alzheimer"
    filled.add(xml(article(1, "Gout")), "other")
    assert filled.results("asprin", "other").suggestion is None


def test_a_pasted_title_comes_first_whatever_it_holds(library):
    titles = ['[Is "gout" NOT arthritis*?]', "Tau and PET", "PET and tau, tau and PET, tau PET"]
    library.add(xml(*(article(n, t) for n, t in enumerate(titles, 1))), until="encoded")
    assert library.search("[Is “gout” NOT\narthritis*?].")[0] == "1"
    assert library.search("tau and pet.") == ["2", "3"]
    assert library.results("Tau AND PET").kind == "boolean"


def test_an_abbreviation_means_what_the_papers_mean_by_it(indexed):
    assert indexed.search("pmc104") == ["104"]
    assert indexed.results("TNF").understood.plain.concepts == {"HGNC:11892"}
    annotate_as(indexed, 105, ("TNF", "Disease", INFARCTION))
    assert indexed.results("TNF").understood.plain.concepts == {INFARCTION}


def test_words_in_a_row_count_for_more(library):
    library.add(
        jsonl({"_id": "a", "text": "pressure, blood"}, {"_id": "b", "text": "blood pressure"})
    )
    assert library.search("blood pressure") == ["b", "a"]


def test_no_query_lists_the_newest(filled):
    assert filled.search("", limit=3) == ["106", "101", "102"]


def test_filters_apply_before_the_top_is_cut(library, monkeypatch):
    monkeypatch.setattr(ranking, "DEPTH", 2)
    library.add(xml(*(article(n, "Cardiac ischemia", year=2020) for n in range(1, 6))), "crowd")
    library.add(xml(PAPERS[2]), "own", until="encoded")
    assert library.search("cardiac ischemia", "own") == ["103"]
    assert library.search("cardiac ischemia", year_to=2010) == ["103"]
    with pytest.raises(Refusal, match="backwards"):
        library.search("x", year_from=2020, year_to=2010)


def test_pages_cover_the_results_once_and_in_order(library, monkeypatch):
    monkeypatch.setattr(ranking, "DEPTH", 4)
    titles = [f"Stroke {'and more ' * (n % 7)}" for n in range(20)] + ["Cerebral infarction"]
    library.add(jsonl(*({"_id": n, "title": t} for n, t in enumerate(titles))), until="encoded")
    whole = library.results("stroke", limit=100)
    paged = [
        pk for offset in range(0, 30, 3) for pk in library.search("stroke", limit=3, offset=offset)
    ]
    assert paged == [hit.paper.citation.source_id for hit in whole.hits]
    assert len(set(paged)) == whole.total >= 20
    scores = [hit.score for hit in whole.hits]
    assert scores == sorted(scores, reverse=True)
    assert library.search("stroke", offset=10**30) == []


def test_bm25_agrees_with_bm25s(library):
    chance = random.Random(0)
    texts = [
        " ".join(chance.choices(["tau", "pet", "mice", "brain", "gout"], k=n)) for n in range(1, 20)
    ]
    library.add(jsonl(*({"text": text} for text in texts)))
    theirs = bm25s.BM25(k1=1.2, b=0.75)
    theirs.index([stems(text) for text in texts], show_progress=False)
    ids = [paper.id for paper in library.papers()]
    ours = index.catch_up().words.scores(words.any_of("text", {"tau": 1, "gout": 1}), ids)
    # Lucene's form, which bm25s follows, leaves out the constant factor k1 + 1.
    expected = 2.2 * theirs.get_scores(["tau", "gout"])
    assert [ours.get(pk, 0) for pk in ids] == pytest.approx(expected, rel=1e-4)


def test_an_overlong_query_is_refused(filled):
    with pytest.raises(Refusal, match="limit of 20,000"):
        filled.search("tau " * 6000)


def highlighted(library, typed, paper):
    marks = library.results(typed).understood.marks
    return Highlighted(library.paper(paper), marks, {"MESH:D001241": 'A "name"'})


def test_marks_and_entities(filled):
    assert highlighted(filled, "aspirin for heart attack", 103).title_without_links == (
        '<span class="entity chemical" title="Chemical: A &quot;name&quot;"><mark>Aspirin</mark>'
        '</span> after <span class="entity disease" title="Disease: MESH:D009203">'
        "<mark>myocardial infarction</mark></span>"
    )


def test_a_boolean_query_marks_what_it_asks_for_where_it_does(filled):
    typed = '"first myocard*"[ab] OR aspirin[ti] NOT mortality'
    text = highlighted(filled, f"({typed})", 103)
    assert [text.text[slice(*span)] for span in text.marks] == ["Aspirin", "first myocardial"]
    text = highlighted(filled, "dementia[mh]", 101)
    assert "AD" in [text.text[slice(*span)] for span in text.marks]


@pytest.mark.parametrize("stop", [".", ""])
def test_the_passage_is_where_the_words_are(library, stop):
    filler = f"Nothing of note was seen in this part of the work{stop} " * 20
    library.add(xml(article(1, abstract=f"{filler}Zebras had stripes{stop} {filler}")))
    passage = highlighted(library, "zebra stripe", 1).passage(index.catch_up())
    assert "<mark>Zebras</mark> had <mark>stripes</mark>" in passage
    assert passage[0] == passage[-1] == "…"
    assert len(passage) < 400
