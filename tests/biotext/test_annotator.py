import tarfile

import pytest
import spacy
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from scispacy.abbreviation import AbbreviationDetector

from biotext import annotator as annotator_module
from biotext.abbreviations import definitions
from biotext.annotation import Correction
from biotext.annotator import Annotator
from biotext.encoders import Article
from biotext.errors import Unavailable
from biotext.interchange import Document
from biotext.spacy_models import load_pipeline, tokenizer_only
from biotext.words import stems
from corpus import engines, vocabulary

ASPIRIN, MI, PET = "MESH:D001241", "MESH:D009203", "MESH:D049268"


@pytest.fixture
def annotator():
    return engines.annotator("none", vocabulary.from_source())


def annotation_of(annotator, abstract, title="Title", corrections=()):
    [annotation], _ = annotator.annotate([Article(title, abstract)], corrections)
    return annotation, f"{title} {abstract}"


def found(annotator, abstract, kinds, title="Title", corrections=()):
    annotation, text = annotation_of(annotator, abstract, title, corrections)
    return [(text[m.start : m.end], m.concept) for m in annotation.mentions if m.type in kinds]


@pytest.mark.parametrize(
    ("text", "kind", "mentions"),
    [
        ("Patients with Alzheimer’s disease.", "Disease", {"Alzheimer’s disease": "MESH:D000544"}),
        ("Two myocardial infarctions occurred.", "Disease", {"myocardial infarctions": MI}),
        ("Serum TNF-α levels rose.", "Gene", {"TNF-α": "HGNC:11892"}),
        ("Expression of Trem2 was low.", "Gene", {"Trem2": "HGNC:17761"}),
        ("Deposits of tau grew.", "Gene", {"tau": "MESH:D016875"}),
        ("They agreed well (Kendall's tau = 0.8).", "Gene", {}),
        ("We found aspirin-induced ulcers.", "Chemical", {"aspirin": "MESH:D001241"}),
        ("They took 2-acetoxybenzoic acid.", "Chemical", {"2-acetoxybenzoic acid": "MESH:D001241"}),
        ("They were given zolbetinib daily.", "Chemical", {"zolbetinib": ""}),
        ("It was silenced in HeLa cells.", "CellLine", {"HeLa": "MESH:D006367"}),
        ("We studied the brains of mice.", "Species", {"mice": "MESH:D051379"}),
        ("We studied the brains of mice.", "Anatomy", {"brains": "MESH:D001921"}),
        (
            "It was seen by positron emission tomography.",
            "Topic",
            {"positron emission tomography": PET},
        ),
        ("We saw c.35delG and rs429358.", "Variant", {"c.35delG": "", "rs429358": ""}),
        ("We searched CINAHL in April for PET trials (NCT02622321).", "Gene Variant Chemical", {}),
    ],
)
def test_entities_and_their_concepts(annotator, text, kind, mentions):
    assert dict(found(annotator, text, kind.split())) == mentions


@pytest.mark.parametrize(
    "name",
    [
        "1-methyl-4-phenyl-1,2,3,6-tetrahydropyridine",
        "2-(4-chlorophenyl)-1,3-thiazole",
        "N,N-dimethylformamide",
        "3-(4,5-dimethylthiazol-2-yl)-2,5-diphenyltetrazolium bromide",
        "benzo[a]pyrene",
    ],
)
def test_chemical_names_keep_their_brackets_and_commas(annotator, name):
    assert found(annotator, f"Rats were treated with {name}, and then killed.", ["Chemical"]) == [
        (name, "")
    ]


def test_nested_names_give_both_entities(annotator):
    assert found(annotator, "NFAT binds the IL-2 promoter in T cells.", ["Gene"])[-2:] == [
        ("IL-2 promoter", "HGNC:6001"),
        ("IL-2", "HGNC:6001"),
    ]
    text = "The patient had a brain disease."
    assert [name for name, _ in found(annotator, text, ["Disease", "Anatomy"])] == [
        "brain disease",
        "brain",
    ]


def test_alternatives_are_two_variants(annotator):
    annotation, text = annotation_of(annotator, "The ALK mutations G1123S/D confer resistance.")
    variants = [m.name or text[m.start : m.end] for m in annotation.mentions if m.type == "Variant"]
    assert variants == ["G1123S", "G1123D"]


def test_a_denied_finding_is_marked(annotator):
    annotation, _ = annotation_of(annotator, "She had ataxia but no seizures.")
    findings = {m.concept: m.negated for m in annotation.mentions if m.type == "Phenotype"}
    assert findings == {"HP:0001251": False, "HP:0001250": True}


def test_no_name_runs_from_the_title_into_the_abstract(annotator):
    assert ("brain Disease", "MESH:D001927") not in found(
        annotator, "Disease is rare.", ["Disease"], title="The brain"
    )


def test_an_abbreviation_means_what_its_abstract_says(annotator):
    text = "Myocardial infarction (MI) kills. Two MIs, and a MIX."
    assert found(annotator, text, ["Disease"], "MI") == [
        (name, MI) for name in ("MI", "Myocardial infarction", "MI", "MIs")
    ]
    text = "An almost ideal demand system (AIDS) was fitted to patients with AIDS."
    assert "MESH:D000163" not in dict(found(annotator, text, ["Disease", "Topic"])).values()
    text = "A computerized adaptive test (CAT) was given. CAT expression and CAT activity rose."
    assert "HGNC:1516" not in dict(found(annotator, text, ["Gene"])).values()


def test_an_admins_synonym_and_block(annotator):
    text = "A dodgy ticker (DT) followed aspirin. DT is rare."
    corrections = (Correction("dodgy tickers", MI), Correction("Aspirin", "", is_block=True))
    assert found(annotator, text, ["Disease", "Chemical"], corrections=corrections) == [
        (name, MI) for name in ("dodgy ticker", "DT", "DT")
    ]


@pytest.mark.parametrize(
    ("sentence", "relation"),
    [
        ("Aspirin for the prevention of myocardial infarction.", ("treats", ASPIRIN, MI)),
        ("We report aspirin-induced myocardial infarction.", ("causes", ASPIRIN, MI)),
        (
            "TREM2 variants are associated with Alzheimer's disease.",
            ("associated_with", "HGNC:17761", "MESH:D000544"),
        ),
        ("Aspirin inhibited TNF-α expression.", ("decreases", ASPIRIN, "HGNC:11892")),
        ("Aspirin and myocardial infarction were recorded.", None),
        ("Aspirin did not cause myocardial infarction.", None),
        (
            "No association was found in any cohort between TREM2 and Alzheimer's disease.",
            None,
        ),
        ("Does aspirin cause myocardial infarction?", None),
    ],
)
def test_a_relation_needs_a_sentence_that_states_it(annotator, sentence, relation):
    annotation, text = annotation_of(annotator, f"We read the charts. {sentence} That is all.")
    stated = [(r.kind, r.subject, r.object, text[r.start : r.end]) for r in annotation.relations]
    assert stated == ([(*relation, sentence)] if relation else [])


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Aspirin treatment caused myocardial infarction in patients.", "treats"),
        ("Aspirin prevented the decrease of TREM2.", "decreases"),
        ("Loss of aspirin increased TNF-α expression.", "increases"),
        ("Aspirin antagonists for the treatment of myocardial infarction.", "treats"),
        ("TNF-α reduced aspirin levels.", "decreases"),
    ],
)
def test_a_relation_is_never_reversed(annotator, sentence, kind):
    annotation, _ = annotation_of(annotator, sentence)
    assert sum(bool(each.concept) for each in annotation.mentions) >= 2
    assert kind not in [each.kind for each in annotation.relations]


@pytest.mark.parametrize(
    ("note", "present"),
    [
        ("The patient has no\nseizures. She denies fever,\nheadache or ataxia.", []),
        ("Seen today\nno fever\nheadache", ["headache"]),
        ("Denies:\n- fever\n- ataxia\nHas headache.", ["headache"]),
        ("Denies: fever, ataxia. Headache w/o seizures.", ["Headache"]),
    ],
)
def test_denials_in_a_clinical_note(annotator, note, present):
    [annotation], _ = annotator.annotate([Document.of_plain_text(note).article])
    findings = [each for each in annotation.mentions if each.type == "Phenotype"]
    assert len(findings) > 1
    assert [note[each.start : each.end] for each in findings if not each.negated] == present


def test_a_phenotype_is_not_found_in_its_opposite(annotator):
    names = dict(found(annotator, "It was a non-epileptic seizure.", ["Phenotype"]))
    assert "epileptic seizure" not in names


def test_a_synonym_may_hold_a_full_stop(annotator):
    corrections = (Correction("St. Elmo's powder", ASPIRIN),)
    assert found(annotator, "On St. Elmo's powder.", ["Chemical"], corrections=corrections) == [
        ("St. Elmo's powder", ASPIRIN)
    ]


def test_a_text_is_annotated_alike_in_any_company(annotator):
    articles = [
        Article(f"Study {n}", f"TREM{n} and zolbetinib-{n} in rats with AD.") for n in range(50)
    ]
    fresh = Annotator(annotator.lexicon, *annotator.source)
    assert [fresh.annotate([each])[0][0] for each in articles] == annotator.annotate(articles)[0]


def test_the_tagger_is_a_spacy_component(annotator):
    nlp = tokenizer_only()
    nlp.add_pipe("litrec_tagger", config={"lexicon": str(annotator.lexicon.folder)})
    doc = nlp("A case of aspirin-induced asthma.")
    assert [(doc._.reading.text_at(*span[:2]), span.type) for span in doc._.spans] == [
        ("aspirin", "Chemical"),
        ("asthma", "Disease"),
    ]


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
    assert annotation.key_terms == ["Alzheimer's disease", "hippocampal atrophy", "Sleep quality"]


PIECES = [
    *("brain", "Alzheimer", "'s", "disease", "(AD)", "AD", "İ", "ß", "é", "α", "(", ")", "-", "."),
    *("aspirin", "induced", "IL-2", "promoter", "G12S/D", "no", "seizures", "small", "kidneys"),
]
WORDS = st.sampled_from(PIECES) | st.text(max_size=3)


@given(st.lists(st.tuples(WORDS, st.sampled_from(["", " ", " ", "\n"])).map("".join)).map("".join))
def test_mentions_are_ordered_and_inside_the_text_and_never_cross(annotator, abstract):
    [annotation], concepts = annotator.annotate([Article("", abstract)])
    spans = [(m.start, m.end) for m in annotation.mentions]
    assert spans == sorted(spans, key=lambda span: (span[0], -span[1]))
    assert all(0 < start < end <= len(abstract) + 1 for start, end in spans)
    assert not any(a < c < b < d for a, b in spans for c, d in spans)
    linked = {m.concept for m in annotation.mentions} - {""}
    assert linked == {concept.id for concept in concepts}
    assert all({each.subject, each.object} <= linked for each in annotation.relations)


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


def test_a_scispacy_model_with_types_takes_the_taggers_place(annotator, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "DISEASE", "pattern": "heart attack"}])
    nlp.to_disk(tmp_path / "model")
    theirs = Annotator(annotator.lexicon, str(tmp_path / "model"), tmp_path / "cache", None)
    text = "They took zolbetinib after a heart attack."
    assert found(theirs, text, ["Disease", "Chemical"]) == [("heart attack", MI)]


@pytest.mark.parametrize(
    ("name", "cause"), [("nonesuch", "no folder"), ("en_core_sci_sm", "has no")]
)
def test_a_missing_model_is_named(tmp_path, name, cause):
    with pytest.raises(Unavailable, match=cause):
        load_pipeline(name, tmp_path, settings.DOWNLOADS)
