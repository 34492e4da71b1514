import gzip
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biotext import vocabularies
from biotext.errors import Unavailable
from biotext.lexicon import Lexicon, compile_lexicon
from biotext.linking import Linker
from biotext.names import name_key
from biotext.pieces import split
from biotext.sentences import sentence_starts
from corpus import vocabulary
from search import query
from tests.samples import VOCAB, article, xml


@pytest.fixture
def lexicon():
    return vocabulary.from_source()


@pytest.mark.parametrize(
    "spellings",
    [
        ("IL-2", "IL2", "il 2"),
        ("TNF-α", "TNFalpha", "TNF alpha"),
        ("brain tumours", "Brain tumor"),
        ("haemorrhages", "hemorrhage"),
        ("metastases", "metastasis"),
        ("headaches", "headache"),
        ("Crohn’s disease", "Crohn disease"),
        ("NSAIDs", "NSAID"),
    ],
)
def test_spellings_of_one_name(spellings):
    assert len(set(map(name_key, spellings))) == 1


@pytest.mark.parametrize(
    ("one", "other"), [("1,2-diol", "12-diol"), ("AIDS", "aid"), ("IL1", "IL11")]
)
def test_names_that_only_look_alike(one, other):
    assert name_key(one) != name_key(other)


@pytest.mark.parametrize(
    ("name", "kind", "concept"),
    [
        ("interleukin-2", "Gene", "HGNC:6001"),
        ("Il2", "Gene", "HGNC:6001"),
        ("hTREM2", "Gene", "HGNC:17761"),
        ("tumour necrosis factor α", "Gene", "HGNC:11892"),
        ("Polopiryna", "Chemical", "MESH:D001241"),
        ("diseases of the brain", "Disease", "MESH:D001927"),
        ("cerebral disorders", "Disease", "MESH:D001927"),
        ("silent myocardial infarction", "Disease", "MESH:D009203"),
        ("myocardial infarcton", "Disease", "MESH:D009203"),
        ("murine", "Species", "MESH:D051379"),
        ("non-Alzheimer disease", "Disease", None),
        ("kidney disease", "Disease", None),
        ("acetylsalicyluric acid", "Chemical", None),
        ("IL-21", "Gene", None),
        ("cat", "Gene", None),
        ("Wasp", "Gene", None),
        ("tau", "Gene", "MESH:D016875"),
        ("aspirin", "Disease", None),
    ],
)
def test_links(lexicon, name, kind, concept):
    linked = Linker(lexicon, {}).link(name, kind)
    assert (linked and linked.id) == concept


def test_running_text_needs_a_symbol_in_capitals(lexicon):
    text = (
        "Was the cat's WAS gene near CAT? In a system, hearing aids lead to an advantage (n = 30)."
    )
    assert [text[start:end] for start, end, _ in lexicon.match(text)] == ["CAT"]


def test_the_hierarchy(lexicon):
    assert [each.name for each in lexicon.categories("HP:0001250")] == [
        "Abnormality of the nervous system"
    ]
    assert [each.name for each in lexicon.children("HP:0000707")] == [
        "Ataxia",
        "Headache",
        "Seizure",
    ]
    assert lexicon.sources == {
        "MeSH": "",
        "HGNC": "",
        "HPO": "2025-01-16",
        "DrugBank": "",
        "RXNO": "",
    }


def test_mesh_alone_is_enough(tmp_path):
    shutil.copy(VOCAB / "desc2026.xml", tmp_path)
    lexicon = Lexicon(compile_lexicon(vocabularies.find(tmp_path), tmp_path / "cache"))
    assert list(lexicon.sources) == ["MeSH"]
    assert [each.id for each in lexicon.lookup("heart attacks")] == ["MESH:D009203"]


@pytest.mark.parametrize("name", ["hp.obo", "hgnc_complete_set.txt", "drugbank_vocabulary.csv"])
@pytest.mark.parametrize("content", [b"", b"<html>Moved</html>", gzip.compress(b"a,b\n" * 99)[:-9]])
def test_a_damaged_vocabulary_is_named(tmp_path, name, content):
    shutil.copy(VOCAB / "desc2026.xml", tmp_path)
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Unavailable, match=name):
        vocabularies.find(tmp_path).entries()


@given(st.text())
def test_pieces_hold_all_but_the_spaces(text):
    _, words, starts, ends = split(text)
    assert words == [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert "".join("".join(words).split()) == "".join(text.split())


def test_sentences():
    text = "A title\nE. coli grew (Li et al. 2001), e.g. In vitro. p53 rose vs. Bax. Did it? Yes."
    assert [text[start:][:3] for start in sentence_starts(text)] == [
        "A t",
        "E. ",
        "p53",
        "Did",
        "Yes",
    ]


def test_a_query_names_a_protein_as_the_papers_do(library):
    library.add(xml(article(1, "Serum TNF-alpha levels in sepsis")), until="annotated")
    [linked] = {
        each.concept for each in library.paper(1).annotation.mentions if each.type == "Gene"
    }
    assert query.parse("tumor necrosis factor alpha").concepts == {linked}
