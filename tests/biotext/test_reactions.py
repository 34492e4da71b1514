import re
import time

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from biotext.annotation import Mention, Role
from biotext.chemistry.reactions import ReactionReader
from biotext.chemistry.reactions.tokens import tokenize
from biotext.sentences import sentence_starts
from biotext.weights import WEIGHTS

READER = ReactionReader(WEIGHTS)
MARK = re.compile(r"([\[{<«])(.+?)(?:\|(\w+))?[\]}>»]")
TYPES = {"[": "Chemical", "{": "Gene", "«": "Reaction"}
LETTERS = {role[0]: role for role in Role} | {
    "t": Role.TEMPERATURE,
    "h": Role.TIME,
    "k": Role.TYPE,
}


def unmarked(marked: str) -> tuple[str, list[Mention], list[tuple[str, Role]]]:
    """[chemical], {enzyme}, «name reaction» and <other text>, each with its roles after a bar."""
    text, mentions, parts, place = "", [], [], 0
    for mark in MARK.finditer(marked):
        text += marked[place : mark.start()]
        if mark[1] in TYPES:
            mentions.append(Mention(len(text), len(text) + len(mark[2]), TYPES[mark[1]]))
        parts += [(mark[2], LETTERS[letter]) for letter in mark[3] or ""]
        text += mark[2]
        place = mark.end()
    return text + marked[place:], mentions, parts


def read(marked: str, is_synthetic: bool) -> list[list[tuple[str, Role]]]:
    text, mentions, _ = unmarked(marked)
    reactions = READER.read(text, sentence_starts(text), mentions, is_synthetic)
    return [[(text[p.start : p.end], p.role) for p in each.parts] for each in reactions]


SYNTHETIC = [
    "<Bromination|k> of [anisole|r] with [NBS|c] furnishes [4-bromoanisole|p].",
    "[4-Bromoanisole|r] was <coupled|k> with [PhB(OH)2|r] using [Pd(OAc)2|c], [PPh3|c] and"
    " [K₂CO₃|c] in [THF|s]/[H2O|s] at <80 °C|t> to give [4-methoxybiphenyl|p] in <92%|y> yield.",
    "[Pd(OAc)2|c]-catalyzed «Suzuki coupling|k» of [aryl bromides|r] with [arylboronic acids|r]"
    " in [water|s]",
    "[4-Bromoanisole|r] was <coupled|k> with [phenylboronic acid|r].",
    "<Reduction|k> of [ketone|r] 11 with [NaBH4|c] in [methanol|s] at <0 °C|t> for <2 h|h>"
    " afforded [1-phenylethanol|p] (3a) in <good|y> yield.",
    "Treatment of <7|r> with [TBAF|c] at <room temperature|t> gave <8|p> (<85%|y>).",
    "In the presence of [CuI|c], [aryl iodides|r] and [phenols|r] react to give [diaryl ethers|p]"
    " in <60-90%|y> yields.",
    "[Biaryls|p] were prepared from [aryl chlorides|r] and [Grignard reagents|r] with a"
    " [nickel|c] catalyst.",
    "A mixture of [iodobenzene|r], [styrene|r], [Pd(OAc)2|c] (2 mol %) and [Et3N|c] in [DMF|s]"
    " was heated at <100 °C|t> <overnight|h> to give [stilbene|p].",
    "[Benzyl alcohol|r] was <oxidized|k> to [benzaldehyde|p] with [MnO2|c] in [CH2Cl2|s].",
    "[Aniline|r] underwent <acylation|k> with [benzoyl chloride|r] to afford [benzanilide|p].",
    "We report a [copper|c]-catalyzed <amination|k> of various [aryl halides|r] with primary"
    " [amines|r], [amides|r] and [azoles|r] using [DMSO|s] as the solvent.",
    "The «Heck reaction|k» between [bromobenzene|r] and [methyl acrylate|r] provided"
    " [methyl cinnamate|p] with a yield of <88%|y>.",
    "<Addition|k> of [phenylmagnesium bromide|r] to [acetone|r] in [ether|s] gave"
    " [2-phenylpropan-2-ol|p].",
    "The desired [sulfone|p] was obtained in <74%|y> yield by <oxidation|k> of the [sulfide|r]"
    " with [mCPBA|c].",
    "[Boc-piperazine|r] was <deprotected|k> with [HCl|c] in [EtOAc|s], avoiding [TFA] and"
    " [dichloromethane], to give [piperazine|p].",
    "In the absence of [CuI], [aryl iodides|r] and [alkynes|r] react to give [arylalkynes|p].",
    "<Oxidation|k> of [menthol|r] with [PCC|c] instead of [MnO2] gave [menthone|p] without"
    " [pyridine].",
    "[Diallyl ether|r] underwent [RCM|k] in [CH2Cl2|s] to give [dihydrofuran|p].",
    "[Benzyl azide|r] and [phenylacetylene|r] underwent [CuAAC|k] to afford a [triazole|p].",
]
METABOLIC = [
    "[Glucose|r] is <phosphorylated|k> by <hexokinase|c>.",
    "<Hexokinase|c> <phosphorylates|k> [glucose|r].",
    "An engineered <transaminase|c> converts [acetophenone|r] to [1-phenylethylamine|p].",
    "[Serotonin|r] is <deaminated|k> by <monoamine oxidase A|c> to [5-HIAL|p].",
    "[APAP|r] is <oxidized|k> by {CYP2E1|c} to [NAPQI|p], which is detoxified by conjugation with"
    " [glutathione].",
    "<SNAr|k> reaction of [4-chloroquinazoline|r] with [3-bromoaniline|r] at <80 °C|t> gave"
    " <PD153035|p> (<85%|y>).",
    "{DCT|c} catalyzes the <tautomerization|k> of [dopachrome|r] to [DHICA|p].",
    "[Codeine|r] is metabolized to [morphine|p] by {CYP2D6|c}.",
    "[Codeine|r] is converted by {CYP2D6|c} into its active metabolite, [morphine|p].",
    "[ATP|r] is rapidly <hydrolysed|k> to [ADP|p] and [phosphate|p].",
    "{Aromatase|c}, which converts [testosterone|r] to [estradiol|p], was measured.",
    "The formation of [serotonin|p] from [tryptophan|r] fell in these mice.",
    "[Nitric oxide|p] ([NO]) is synthesized from [L-arginine|r] by {NO synthase|c}.",
    "[Nitric oxide|r] reacts with [superoxide|r] to form [peroxynitrite|p].",
    "The <hydroxylation|k> of [midazolam|r] by {CYP3A4|c} was slower in children.",
]
NO_REACTIONS = [
    "Treatment with [aspirin] produced a fall in [thromboxane].",
    "Patients were converted from [warfarin] to [dabigatran].",
    "Conversion of [cyclosporine] to [tacrolimus] in kidney transplant recipients",
    "The reduction of [cholesterol] with [statins] prevents strokes.",
    "The ratio of [lactate] to [pyruvate] was reduced.",
    "The addition of [ezetimibe] to [simvastatin] reduced [cholesterol].",
    "[Morphine] is not converted to [codeine].",
    "[Niacin] reduced [cholesterol] to [placebo] levels.",
    "[Insulin] production from [glucose]-treated islets rose.",
    "[Cholesterol] was reduced by disease and [dopamine] oxidized by its release.",
]
FAILURES = [
    "[Chlorobenzene] did not react with [phenylboronic acid] in [THF].",
    "Treatment of [ketone] 4 with [NaBH4] failed to give [alcohol] 5.",
    "No [biphenyl] was formed from [chlorobenzene] at 80 °C.",
    "[Aspirin] reduction led to a reduction of bleeding and elimination of pain, in addition to"
    " substitution of [clopidogrel].",
    "The NMR spectrum of [biphenyl] was recorded in [CDCl3] at 25 °C.",
]


@pytest.mark.parametrize(
    ("marked", "is_synthetic"),
    [(each, True) for each in SYNTHETIC + METABOLIC] + [(each, False) for each in METABOLIC],
)
def test_a_sentence_gives_one_whole_reaction(marked, is_synthetic):
    assert read(marked, is_synthetic) == [unmarked(marked)[2]]


@pytest.mark.parametrize(
    ("marked", "is_synthetic"),
    [(each, False) for each in NO_REACTIONS + FAILURES] + [(each, True) for each in FAILURES],
)
def test_what_is_no_reaction(marked, is_synthetic):
    assert read(marked, is_synthetic) == []


@pytest.mark.parametrize(
    ("marked", "is_synthetic"),
    [
        ("[A] is converted to [B], which is oxidized to [C].", False),
        ("[A] is oxidized to [B] and then to [C].", False),
        ("[A] is oxidized by {E} to [B] and subsequently by {F} to [C].", False),
        ("[A] is converted to [B], and [B] is reduced to [C].", False),
        ("Reduction of [A] gave [B], which was treated with [TBAF] to give [C].", True),
        ("Reduction of [A] gave [B], and heating of [B] afforded [C].", True),
    ],
)
def test_each_step_is_a_reaction(marked, is_synthetic):
    steps = [
        [part for part in parts if part[1] in (Role.REACTANT, Role.PRODUCT)]
        for parts in read(marked, is_synthetic)
    ]
    assert steps == [[("A", "reactant"), ("B", "product")], [("B", "reactant"), ("C", "product")]]


@pytest.mark.parametrize(
    "marked",
    [
        "[A] is converted to [B] by {E} and to [C] by {F}.",
        "[A] is converted by {E} to [B] and by {F} to [C].",
        "{E} converts [A] to [B], and to [C] by {F}.",
    ],
)
@pytest.mark.parametrize("is_synthetic", [False, True])
def test_two_products_of_one_reactant(marked, is_synthetic):
    assert [set(parts) for parts in read(marked, is_synthetic)] == [
        {("A", "reactant"), ("B", "product"), ("E", Role.CATALYST)},
        {("A", "reactant"), ("C", "product"), ("F", Role.CATALYST)},
    ]


@pytest.mark.parametrize("is_synthetic", [False, True])
def test_a_chemical_in_the_name_of_an_enzyme_is_no_catalyst(is_synthetic):
    [parts] = read("[Ethanol] is oxidized to [ethanal] by [alcohol] dehydrogenase.", is_synthetic)
    assert [name for name, role in parts if role is Role.CATALYST] == ["alcohol dehydrogenase"]


def test_what_happens_to_the_product_is_no_part_of_its_making():
    first, *_ = read("[A] is oxidized to [B] and then conjugated with [cysteine].", True)
    assert [name for name, _ in first] == ["A", "oxidized", "B"]


def test_names_keep_their_brackets():
    text = "(Pd(OAc)2, 5%), (R)-binol in THF/H2O at 80°C."
    words = [token.word for token in tokenize(text, 0, len(text))]
    assert " ".join(words) == "( Pd(OAc)2 , 5 % ) , (R)-binol in THF / H2O at 80 °C ."


@pytest.mark.parametrize("unit", ["[A] is oxidized to [B], ", "(", "[A] gave [B], " * 50 + "[C]. "])
def test_long_texts_are_read_quickly(unit):
    text, mentions, _ = unmarked(unit * (20_000 // len(unit)))
    began = time.process_time()
    READER.read(text, sentence_starts(text), mentions, True)
    assert time.process_time() - began < 10


WORDS = " ".join(unmarked(each)[0] for each in SYNTHETIC + METABOLIC).split()
PIECES = st.sampled_from([*WORDS, "(", ")", "\n", ", which", "and then to", ";"]) | st.text(
    max_size=3
)
SENTENCES = st.sampled_from([unmarked(each)[0] for each in SYNTHETIC + METABOLIC])


@st.composite
def texts_with_mentions(draw):
    text = " ".join(draw(st.lists(PIECES | SENTENCES, max_size=20)))
    kinds = st.sampled_from(["Chemical", "Chemical", "Gene", "Reaction", "Disease"])
    starts = [word.start() for word in re.finditer(r"\b\w", text)]
    mentions, reach = [], 0
    for start in starts:
        if start >= reach and draw(st.integers(0, 3)) == 0:
            reach = min(start + draw(st.integers(1, 14)), len(text))
            mentions.append(Mention(start, reach, draw(kinds)))
    return text, mentions


@seed(9)
@settings(max_examples=150, deadline=None, database=None)
@given(texts_with_mentions(), st.booleans())
def test_parts_are_in_order_within_a_sentence_and_never_cut_a_mention(example, is_synthetic):
    text, mentions = example
    sentences = sentence_starts(text)
    for reaction in READER.read(text, sentences, mentions, is_synthetic):
        assert reaction.start in sentences
        assert not any(reaction.start < start < reaction.end for start in sentences)
        assert any(part.role in (Role.REACTANT, Role.PRODUCT) for part in reaction.parts)
        reach = reaction.start
        for part in reaction.parts:
            assert reach <= part.start < part.end <= reaction.end <= len(text)
            reach = part.end
            for each in mentions:
                if each.type != "Disease" and each.start < part.end and part.start < each.end:
                    assert part.start <= each.start < each.end <= part.end
