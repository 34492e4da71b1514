from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from biotext.annotation import ENTITY_TYPES, TOPIC, Mention
from search.markup import Links, Markup, legend


def parsed(markup, links=Links.ALL):
    html = markup.html(0, len(markup.text), links)
    return BeautifulSoup(f"<pre>{html}</pre>", "html.parser")


def links_in(markup):
    return [(link.text, link["href"]) for link in parsed(markup)("a")]


@st.composite
def marked_texts(draw):
    text = draw(st.text("ab1 <>&\"'é😀\n", min_size=1, max_size=30))
    places = st.integers(0, len(text))
    spans = st.lists(st.lists(places, min_size=2, max_size=2, unique=True).map(sorted), max_size=8)
    mentions = [
        Mention(*span, draw(st.sampled_from(ENTITY_TYPES)), draw(st.sampled_from(["", f"HP:{n}"])))
        for n, span in enumerate(draw(spans))
    ]
    return Markup(text, mentions, {"HP:0": '"><b>'}, map(tuple, draw(spans)))


def cross(one, other):
    return one.start < other.start < one.end < other.end


@given(marked_texts(), st.sampled_from(Links))
def test_the_text_stays_itself_and_every_concept_can_be_reached(markup, links):
    page = parsed(markup, links)
    assert page.text == markup.text
    assert {tag.name for tag in page()} <= {"pre", "span", "a", "mark"}
    assert not page.select("a" if links is Links.NONE else "a a")
    if not any(cross(one, other) for one in markup.entities for other in markup.entities):
        drawn = sorted(span.text for span in page.select(".entity"))
        assert drawn == sorted(markup.text[m.start : m.end] for m in markup.entities)
        wanted = {f"/concepts/{m.concept}/" for m in markup.entities if m.concept}
        assert links is Links.NONE or wanted <= {link["href"] for link in page("a")}


def test_each_word_leads_to_the_innermost_entity():
    mentions = [Mention(0, 14, "Disease", "MESH:D1"), Mention(0, 3, "Gene", "HGNC:1")]
    assert links_in(Markup("ALK deficiency", mentions, {})) == [
        ("ALK", "/concepts/HGNC:1/"),
        (" deficiency", "/concepts/MESH:D1/"),
    ]


def test_shared_words_lead_to_the_disease_unless_it_is_not_linked():
    phenotype = Mention(0, 4, "Phenotype", "HP:1")
    both = Markup("fits", [Mention(0, 4, "Disease", "MESH:D1"), phenotype], {})
    assert links_in(both) == [("fits", "/concepts/MESH:D1/"), ("", "/concepts/HP:1/")]
    unlinked = Markup("fits", [Mention(0, 4, "Disease"), phenotype], {})
    assert links_in(unlinked) == [("fits", "/concepts/HP:1/")]


def test_an_unlinked_name_is_searched_for_unless_the_text_is_private():
    mentions = [Mention(0, 6, "Variant"), Mention(7, 8, "Variant", name="G1123D")]
    assert links_in(Markup("G1123S/D", mentions, {})) == [
        ("G1123S", "/?q=G1123S"),
        ("D", "/?q=G1123D"),
    ]
    assert links_in(Markup("G1123S/D", mentions, {}, is_private=True)) == []


def test_negation_is_said_in_words_and_topics_are_not_shown():
    mentions = [Mention(0, 3, TOPIC, "MESH:D2"), Mention(8, 12, "Phenotype", "HP:1", True)]
    markup = Markup("EEG: no fits", mentions, {"HP:1": "Seizure"})
    assert [span["title"] for span in parsed(markup)("span")] == ["Phenotype: Seizure (negated)"]
    assert (list(legend([markup]).types), legend([markup]).has_negated) == (["Phenotype"], True)
