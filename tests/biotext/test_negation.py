import random

import pytest

from biotext.negation import negated
from biotext.pieces import split


def verdicts(marked: str) -> tuple[list[bool], list[bool]]:
    """Mentions are in brackets: [-denied] and [+not denied]."""
    spans, expected = [], []
    text, *parts = marked.split("[")
    for part in parts:
        mention, rest = part[1:].split("]")
        spans.append((len(text), len(text) + len(mention)))
        expected.append(part[0] == "-")
        text += mention + rest
    return negated(split(text), spans), expected


@pytest.mark.parametrize(
    "marked",
    [
        "No [-seizures].",
        "She denies [-fever], [-chills] or [-headache].",
        "Denies [-fever] and [-chills].",
        "No [-fever], night sweats, [-cough], or recent [-weight loss] was reported.",
        "NO [-SEIZURES] SINCE MAY",
        "A gait without evidence of [-ataxia]",
        "There was no prior history of generalised [-seizures].",
        "Neither [-ataxia] nor [-tremor]",
        "Negative for [-rash], [-shortness of breath], [-chest pain].",
        "In the absence of [-anemia], iron is not given.",
        "He didn't have any [-pain].",
        "She does not complain of [-pain].",
        "None of the patients developed [-sepsis].",
        "He no longer has [-seizures].",
        "We ruled out [-meningitis].",
        "[-Meningitis] was ruled out.",
        "[-Ataxia], [-tremor] and [-dystonia] were absent.",
        "[-Liver failure] was not observed.",
        "She has been [-seizure]-free for a year.",
        "[-Fever]: no\n[+Cough]: yes",
        "Fever: no, [+cough]: yes",
        "Non-[-diabetic] controls",
    ],
)
def test_denied(marked: str) -> None:
    found, expected = verdicts(marked)
    assert found == expected


@pytest.mark.parametrize(
    "marked",
    [
        "No [-fever] but [+headache].",
        "No [-fever]. [+Headache] since Monday.",
        "No [-fever]\n[+headache]",
        "No [-fever]; [+headache].",
        "No [-fever], mild [+cough].",
        "Denies [-fever], reports [+cough].",
        "No [-seizures] in patients with [+epilepsy].",
        "In those without [-diabetes], [+hypertension] was common.",
        "Without treatment, [+seizures] recur.",
        "[+Ataxia] was present and [-tremor] was absent.",
    ],
)
def test_scope_ends(marked: str) -> None:
    found, expected = verdicts(marked)
    assert found == expected


@pytest.mark.parametrize(
    "marked",
    [
        "No change in [+pain].",
        "No difference in [+seizures] or [+ataxia].",
        "Not only [+ataxia] but also [+tremor].",
        "It did not reduce [+pain].",
        "No association with [+asthma].",
        "No increased risk of [+stroke].",
        "No [+pain] relief.",
        "No other cause of [+anemia] was found.",
        "[+Meningitis] cannot be excluded.",
        "[+Meningitis] was not ruled out.",
        "Admitted to rule out [+sepsis].",
        "Patients with severe [+asthma] or [+diabetes] were excluded.",
        "[+Migraine] with or without [+aura].",
        "Eyes with (n = 9) and without [+edema].",
        "The presence or absence of [+edema].",
        "Not without [+pain].",
        "He is not [+pain]-free.",
        "NO induces [+hypotension].",
        "Non-[+small cell lung cancer]",
        "[+Absence of speech]",
    ],
)
def test_not_denied(marked: str) -> None:
    found, expected = verdicts(marked)
    assert found == expected


def test_a_mention_inside_another() -> None:
    assert negated(split("migraine without aura"), [(0, 21), (17, 21)]) == [False, True]
    assert negated(split("no mild hearing loss"), [(3, 20), (8, 20)]) == [True, True]


def test_other_sentences_have_no_say() -> None:
    chance = random.Random(0)
    words = "no not without NO had fever pain , or and of free - was ruled out : with non".split()
    for _ in range(500):
        one, other = (" ".join(chance.choices(words, k=chance.randint(0, 9))) for _ in range(2))
        pieces = split(one)
        spans = [
            span for span in zip(pieces.starts, pieces.ends, strict=True) if chance.random() < 0.4
        ]
        shift = len(other) + 7
        moved = [(start + shift, end + shift) for start, end in spans]
        assert negated(split(f"{other} x y . {one}. {other}"), moved) == negated(pieces, spans)
