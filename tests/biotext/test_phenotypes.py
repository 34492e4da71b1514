import random
from itertools import combinations
from pathlib import Path

import pytest

from biotext.annotation import Mention
from biotext.phenotypes import Phenotypes, index, write_phenotypes
from biotext.pieces import split
from biotext.vocabularies.entry import Entry

TOP, MODIFIER = "HP:0000118", "HP:0012823"


def term(name: str, *synonyms: str, parent: str = TOP, definition: str = "") -> Entry:
    """Its id is its name, so that expectations are easy to read."""
    return Entry(name, name, "Phenotype", list(synonyms), [], [parent], definition)


ONTOLOGY = [
    Entry(TOP, "Phenotypic abnormality", "Phenotype", []),
    Entry(MODIFIER, "Clinical modifier", "Phenotype", []),
    term("Severe", parent=MODIFIER),
    *map(term, ["Seizure", "Ataxia", "Anemia", "Aplastic anemia", "Stroke", "Shock", "Headache"]),
    *map(term, ["Palmar pits", "Plantar pits", "Short thumb", "Short toe", "Hearing loss"]),
    *map(term, ["Thin upper lip", "Left-to-right shunt", "Renal fibrosis", "Muscle weakness"]),
    *map(term, ["Conductive hearing loss", "Abnormal kidney morphology", "Obesity"]),
    term("Renal hypoplasia", "Small kidneys"),
    term("Ptosis", "Drooping upper eyelid", "Eyelid ptosis"),
    term("Thrombocytopenia", "Decreased platelet count"),
    term("Hypotension", "Decreased blood pressure"),
    term("Hypotonia", "Muscular hypotonia"),
    term("Hyperlipidemia", "High low-density lipoprotein"),
    term("Dysphagia", "Difficulty swallowing"),
    term("Hepatomegaly", definition="An enlarged liver. It can be felt below the ribs."),
    term("Gastroesophageal reflux", "GERD"),
    term("Ventricular septal defect", "VSD"),
    term("Atrial septal defect", "ASD"),
    term("Autism", "ASD"),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("phenotypes")
    write_phenotypes(ONTOLOGY, folder)
    return folder


@pytest.fixture(scope="module")
def phenotypes(folder: Path) -> Phenotypes:
    return Phenotypes(folder)


def found(phenotypes: Phenotypes, text: str, is_hinted: bool = False) -> dict[str, str]:
    (mentions,) = phenotypes.find([split(text)], [[(0, len(text))] * is_hinted])
    return {text[mention.start : mention.end]: mention.concept for mention in mentions}


@pytest.mark.parametrize(
    ("phrase", "concept"),
    [
        ("SEIZURES", "Seizure"),
        ("headaches", "Headache"),
        ("anaemia", "Anemia"),
        ("ataxic", "Ataxia"),
        ("GERD", "Gastroesophageal reflux"),
        ("loss of hearing", "Hearing loss"),
        ("kidneys were very small", "Renal hypoplasia"),
        ("hypoplastic kidneys", "Renal hypoplasia"),
        ("kidney anomalies", "Abnormal kidney morphology"),
        ("drooping of the eyelids", "Ptosis"),
        ("low platelets", "Thrombocytopenia"),
        ("trouble swallowing", "Dysphagia"),
        ("liver is enlarged", "Hepatomegaly"),
        ("shortness of the left thumb", "Short thumb"),
        ("hepatic enlargement", "Hepatomegaly"),
        ("kidney fibrosis", "Renal fibrosis"),
    ],
)
def test_wordings(phenotypes: Phenotypes, phrase: str, concept: str) -> None:
    assert found(phenotypes, f"Noted:\n- {phrase}.") == {phrase: concept}


@pytest.mark.parametrize(
    "text",
    [
        "muscular hypertonia",
        "renal hyperplasia",
        "the kidneys were large",
        "high platelets",
        "increased platelet count",
        "thin lower lip",
        "thick upper lip",
        "right-to-left shunt",
        "low high-density lipoprotein",
        "normal kidney morphology",
    ],
)
@pytest.mark.parametrize("is_hinted", [False, True])
def test_opposites_stay_out(phenotypes: Phenotypes, text: str, is_hinted: bool) -> None:
    assert found(phenotypes, text, is_hinted) == {}


@pytest.mark.parametrize(
    "text",
    [
        "a severe phenotypic abnormality",
        "Captopril reduced blood pressure.",
        "Blood pressure decreased by a tenth.",
        "Cysts in the kidneys were small.",
        "low platelet aggregation",
        "The kidneys. Small ones",
        "low platelet-derived factors",
        "stroke volume",
        "heat shock",
        "Gerd and ASD",
    ],
)
def test_ordinary_words_stay_out(phenotypes: Phenotypes, text: str) -> None:
    assert found(phenotypes, text) == {}


def test_a_denial_is_no_part_of_a_name(phenotypes: Phenotypes) -> None:
    assert found(phenotypes, "absence of anemia") == {"anemia": "Anemia"}


def test_names_nest(phenotypes: Phenotypes) -> None:
    assert phenotypes.find([split("conductive hearing loss")], [[]]) == [
        [
            Mention(0, 23, "Phenotype", "Conductive hearing loss"),
            Mention(11, 23, "Phenotype", "Hearing loss"),
        ]
    ]


def test_members_of_a_list_share_words(phenotypes: Phenotypes) -> None:
    (mentions,) = phenotypes.find([split("palmar and plantar pits")], [[]])
    assert mentions == [
        Mention(0, 6, "Phenotype", "Palmar pits", name="palmar pits"),
        Mention(11, 23, "Phenotype", "Plantar pits"),
    ]
    assert found(phenotypes, "short thumbs and toes")["toes"] == "Short toe"
    assert list(found(phenotypes, "short thumbs and toe nails")) == ["short thumbs"]


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("shock", "Shock"),
        ("obese", "Obesity"),
        ("VSD", "Ventricular septal defect"),
        ("kidney disease", "Abnormal kidney morphology"),
        ("ASD", None),
        ("fibrosis", None),
        ("pulmonary fibrosis", None),
    ],
)
def test_a_hint_allows_a_looser_match(phenotypes: Phenotypes, text: str, concept: str) -> None:
    assert text not in found(phenotypes, text)
    assert found(phenotypes, text, is_hinted=True).get(text) == concept


def test_no_ontology(tmp_path: Path) -> None:
    write_phenotypes([], tmp_path)
    phenotypes = Phenotypes(tmp_path)
    assert found(phenotypes, "small kidneys", is_hinted=True) == {}
    assert phenotypes.find([], []) == []


def test_the_files_are_the_same_each_time(folder: Path, tmp_path: Path) -> None:
    write_phenotypes(ONTOLOGY[::-1], tmp_path)
    for path in folder.iterdir():
        assert path.name.startswith("phenotype")
        assert path.read_bytes() == (tmp_path / path.name).read_bytes()


def test_mentions_are_ordered_and_owe_nothing_to_the_batch(
    folder: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    chance = random.Random(0)
    names = [name for entry in ONTOLOGY for name in (entry.name, *entry.terms)]
    parts = [*names, *" ".join(names).split(), *"and , of the were - A β ² İ ﷺ ́ \n".split(" ") * 8]
    texts = [split(" ".join(chance.choices(parts, k=chance.randint(0, 25)))) for _ in range(300)]
    starts = [chance.choices(range(len(text.text) + 1), k=3) for text in texts]
    hints = [[(start, start + chance.randint(0, 30)) for start in each] for each in starts]
    together = Phenotypes(folder).find(texts, hints)
    monkeypatch.setattr(index, "MOST_CACHED_WORDS", 5)
    alone = Phenotypes(folder)
    assert sum(map(len, together)) > 300
    for text, spans, mentions in reversed(list(zip(texts, hints, together, strict=True))):
        assert alone.find([text], [spans]) == [mentions]
        assert all(m.start in text.starts and m.end in text.ends for m in mentions)
        for one, other in combinations(mentions, 2):
            assert (one.start, -one.end) < (other.start, -other.end)
            assert other.start >= one.end or other.end <= one.end
