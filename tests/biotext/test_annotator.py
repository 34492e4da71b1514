import tarfile

import pytest
import spacy
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from scispacy.abbreviation import AbbreviationDetector

from biotext import annotator as annotator_module
from biotext.abbreviations import definitions
from biotext.annotator import Annotator
from biotext.encoders import Article
from biotext.errors import Unavailable
from biotext.spacy_models import load_pipeline
from biotext.words import stems
from corpus import engines, vocabulary


@pytest.fixture
def annotator():
    return engines.annotator("none", vocabulary.from_source())


def found(annotator, abstract, title="Title"):
    [annotation], _ = annotator.annotate([Article(title, abstract)])
    text = f"{title} {abstract}"
    return [(text[m.start : m.end], m.type) for m in annotation.mentions]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("In Alzheimer’s disease.", [("Alzheimer’s disease", "Disease")]),
        ("TNF-α in HeLa cells", [("TNF-α", "Gene"), ("HeLa cells", "CellLine")]),
        ("brain disease of mice", [("brain disease", "Disease"), ("mice", "Species")]),
        ("the brain. Disease follows", [("brain", "Anatomy")]),
        ("MICE imputed data on Mice", [("Mice", "Species")]),
        ("Soluble tau", [("tau", "Gene")]),
        ("AIDS, but hearing aids", [("AIDS", "Disease")]),
        ("TREM2 and flortaucipir", [("TREM2", "Gene"), ("flortaucipir", "Chemical")]),
        ("an animal disease model", [("animal disease model", "Topic")]),
        ("These lead to an advantage (n = 30), with no term for aspirins' brains.", []),
    ],
)
def test_mesh_names(annotator, text, mentions):
    assert found(annotator, text) == mentions


def test_no_name_runs_from_the_title_into_the_abstract(annotator):
    assert found(annotator, "Disease is rare.", title="The brain") == [("brain", "Anatomy")]


def test_an_abbreviation_means_what_its_abstract_says(annotator):
    assert found(annotator, "Myocardial infarction (MI) kills. MI-like, not MIX.", "MI") == [
        ("MI", "Disease"),
        ("Myocardial infarction", "Disease"),
        ("MI", "Disease"),
        ("MI", "Disease"),
    ]
    assert found(annotator, "An almost ideal demand system (AIDS) was fitted. AIDS fits.") == []


def test_abbreviations_agree_with_scispacy(annotator):
    doc = annotator.nlp(
        "We gave acetylsalicylic acid (ASA) (n = 3) and did PET (positron emission tomography "
        "scanning test) in mild cognitive impairment (MCI). ASA helped (see below)."
    )
    theirs = AbbreviationDetector(annotator.nlp)(doc)._.abbreviations
    ours = {short: long.text for short, long in definitions(doc).items()}
    assert ours == {short.text: short._.long_form.text for short in theirs}
    assert len(ours) == 3


def test_key_terms(annotator):
    abstract = (
        "RESULTS: Alzheimer's disease (AD) was associated with hippocampal atrophy (95% CI 1-2). "
        "These results suggest that hippocampal atrophy precedes AD."
    )
    [annotation], _ = annotator.annotate([Article("Sleep quality in AD", abstract)])
    assert annotation.key_terms == ["Alzheimer's disease", "Sleep quality", "hippocampal atrophy"]


PIECES = ["brain", "Alzheimer", "'s", "disease", "(AD)", "AD", "İ", "ß", "é", "α", "(", ")", "-"]


@given(st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]) | st.text(max_size=3)).map("".join))
def test_mentions_are_ordered_and_inside_the_text(annotator, abstract):
    [annotation], concepts = annotator.annotate([Article("", abstract)])
    borders = [place for m in annotation.mentions for place in (m.start, m.end)]
    assert borders == sorted(borders)
    assert all(0 < place <= len(abstract) + 1 for place in borders)
    assert {m.concept for m in annotation.mentions} == {concept.id for concept in concepts}


def test_the_tokenizer_forgets_old_words(annotator, monkeypatch):
    monkeypatch.setattr(annotator_module, "MOST_NEW_WORDS", 100)
    fresh = Annotator(annotator.lexicon, *annotator.source)
    start = len(fresh.nlp.vocab)
    for batch in range(3):
        fresh.annotate([Article("", " ".join(f"w{batch}x{n}" for n in range(200)))])
    assert len(fresh.nlp.vocab) - start <= 200


def test_spellings_of_one_word():
    assert stems("TNF-α, Alzheimer’s; Sjögren CO₂") == stems("tnf alpha alzheimer sjogren co2")


def test_a_scispacy_archive_gives_key_terms(annotator, tmp_path):
    """A small model, packed as AllenAI's are and with the same quirk in its config."""
    nlp = spacy.blank("en")
    embed = {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": 8,
        "attrs": ["NORM"],
        "rows": [10],
        "include_static_vectors": False,
    }
    encode = {
        "@architectures": "spacy.MishWindowEncoder.v2",
        "width": 8,
        "window_size": 1,
        "depth": 1,
    }
    model = {"@architectures": "spacy.Tok2Vec.v2", "embed": embed, "encode": encode}
    nlp.add_pipe("tok2vec", config={"model": model})
    nlp.initialize()
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ENTITY", "pattern": "quality of sleep"}])
    package = tmp_path / "en_core_sci_md-0.5.4" / "en_core_sci_md"
    package.mkdir(parents=True)
    nlp.to_disk(package / "en_core_sci_md-0.5.4")
    config = package / "en_core_sci_md-0.5.4" / "config.cfg"
    quirk = config.read_text().replace("static_vectors = false", 'static_vectors = "False"')
    assert '"False"' in quirk
    config.write_text(quirk)
    with tarfile.open(tmp_path / "en_core_sci_md-0.5.4.tar.gz", "w:gz") as archive:
        archive.add(package.parent, package.parent.name)

    trained = Annotator(annotator.lexicon, "en_core_sci_md", tmp_path / "cache", tmp_path)
    [annotation], _ = trained.annotate([Article("Aspirin and quality of sleep in divers", "")])
    assert annotation.key_terms == ["quality of sleep", "Aspirin"]
    assert trained.version != annotator.version


@pytest.mark.parametrize(
    ("name", "cause"), [("nonesuch", "no folder"), ("en_core_sci_sm", "has no")]
)
def test_a_missing_model_is_named(tmp_path, name, cause):
    with pytest.raises(Unavailable, match=cause):
        load_pipeline(name, tmp_path, settings.DOWNLOADS)
