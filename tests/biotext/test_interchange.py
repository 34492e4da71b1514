import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biotext.annotation import TOPIC, Annotation, Mention, Relation
from biotext.interchange import Annotated, Document, Malformed, read, write_bioc, write_pubtator
from biotext.lexicon import Concept

PAPER = Document.of_paper("7", "No ALK fits", "Qz made ALK fits worse. EEG.")
NERVOUS = Concept("HP:0000707", "Phenotype", "Abnormality of the nervous system")
RESULT = Annotated(
    PAPER,
    Annotation(
        [
            Mention(3, 11, "Disease", "MESH:D2"),
            Mention(3, 6, "Gene", "HGNC:427"),
            Mention(7, 11, "Disease", "MESH:D3"),
            Mention(7, 11, "Phenotype", "HP:0001250", negated=True),
            Mention(12, 14, "Chemical", "MESH:D1"),
            Mention(20, 28, "Disease", "MESH:D2"),
            Mention(20, 23, "Gene"),
            Mention(36, 39, TOPIC, "MESH:D4"),
        ],
        relations=[
            Relation("causes", "MESH:D1", "MESH:D2", 12, 35),
            Relation("associated_with", "HGNC:427", "MESH:D2", 0, 11),
        ],
    ),
    {"HP:0001250": "Seizure"},
    {"HP:0001250": [NERVOUS]},
)


def test_pubtator_has_the_outermost_of_each_type_and_then_the_relations():
    assert "".join(write_pubtator([RESULT])).split("\n") == [
        "7|t|No ALK fits",
        "7|a|Qz made ALK fits worse. EEG.",
        "7\t3\t11\tALK fits\tDisease\tMESH:D2",
        "7\t3\t6\tALK\tGene\tHGNC:427",
        "7\t7\t11\tfits\tPhenotype\tHP:0001250",
        "7\t12\t14\tQz\tChemical\tMESH:D1",
        "7\t20\t28\tALK fits\tDisease\tMESH:D2",
        "7\t20\t23\tALK\tGene\t-1",
        "7\tCID\tMESH:D1\tMESH:D2",
        "7\tassociated_with\tHGNC:427\tMESH:D2",
        "",
        "",
    ]


def test_bioc_has_nested_mentions_negation_categories_and_sentences():
    document, _ = json.loads("".join(write_bioc([RESULT, RESULT])))["documents"]
    title, abstract = document["passages"]
    assert [each["text"] for each in title["annotations"]] == ["ALK fits", "ALK", "fits", "fits"]
    assert title["annotations"][3]["infons"] == {
        "type": "Phenotype",
        "identifier": "HP:0001250",
        "negated": "true",
        "name": "Seizure",
        "categories": NERVOUS.id,
        "category_names": NERVOUS.name,
    }
    causes = document["relations"][0]
    assert causes["infons"]["sentence"] == "Qz made ALK fits worse."
    in_sentence = [each["id"] for each in abstract["annotations"][:2]]
    assert (abstract["offset"], [node["refid"] for node in causes["nodes"]]) == (12, in_sentence)


@given(st.text("ab é😀\t\r\n\x0c\x85\u2028", min_size=1).filter(str.strip), st.data())
def test_offsets_are_those_of_the_text_as_given(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    [document] = read(text)
    result = Annotated(document, Annotation([Mention(start, end, "Gene")]), {}, {})
    title, abstract, _ = document.article
    assert f"{title}\n{abstract}"[start:end].split() == text[start:end].split()

    [passage] = json.loads("".join(write_bioc([result])))["documents"][0]["passages"]
    assert (passage["text"], passage["annotations"][0]["text"]) == (text, text[start:end])

    written = "".join(write_pubtator([result]))
    [again] = read(written)
    _, _, row, _ = written.splitlines()
    assert row.split("\t")[1:4] == [str(start), str(end), again.text[start:end]]
    assert again.text[start:end].split() == text[start:end].split()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_pubtator_is_read_for_its_titles_and_abstracts_alone(line_end):
    lines = ["# A comment", "1|t|A|t|B ", "1|a| C\u2028D", "1\t0\t1\tA\tGene\t5", "1\tCID\tD1\tD2"]
    lines += ["MED 2|t|Alone", "", "", "1|t|Again", "1|a|", "3|a|Untitled"]
    assert [(each.id, *each.article[:2]) for each in read(line_end.join(lines))] == [
        ("1", "A|t|B ", " C\u2028D"),
        ("MED 2", "Alone", ""),
        ("1", "Again", ""),
        ("3", "", "Untitled"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "there is no text"),
        ("%PDF-1.7", "not plain text"),
        ("PK\3\4\0", "not plain text"),
        ("1|t|A\n1|a|B was\nwrapped", "line 3 is not PubTator"),
        ("1|t|A\n1|a|B\n1|a|C", "line 3 is a second abstract"),
    ],
)
def test_what_cannot_be_read_whole_is_refused(text, message):
    with pytest.raises(Malformed, match=message):
        read(text)
