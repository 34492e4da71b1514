import re
import shutil

import pytest
from django.conf import settings
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from biotext.chemistry import formulas, molecules, opsin
from biotext.chemistry.catalogue import open_catalogue
from biotext.chemistry.drawing import drawing_of
from biotext.chemistry.groups import open_groups
from biotext.chemistry.name_reactions import open_name_reactions
from biotext.chemistry.reagents import drugs, reagents
from biotext.chemistry.sameness import Compound
from biotext.chemistry.structures import Structures
from biotext.encoders import Article
from biotext.errors import Unavailable
from corpus import engines, vocabulary

needs_java = pytest.mark.skipif(not shutil.which("java"), reason="OPSIN needs Java")
AMONG_CHEMISTS = "The alkyne reacted in good yield. "


@pytest.fixture
def annotator():
    return engines.annotator("none", vocabulary.from_source())


@pytest.fixture
def structures():
    return Structures(open_catalogue(settings.MODELS_DIR), vocabulary.from_source())


def identity(smiles):
    return molecules.identity_of(molecules.from_smiles(smiles))


def annotated(annotator, text):
    [annotation], _ = annotator.annotate([Article("", text)])
    return annotation


def chemicals(annotator, text):
    mentions = annotated(annotator, text).mentions
    return [m.name or f" {text}"[m.start : m.end] for m in mentions if m.type == "Chemical"]


@pytest.mark.parametrize(
    ("name", "smiles"),
    [
        ("4-Bromoanisole", "COc1ccc(Br)cc1"),
        ("1-bromo-4-methoxybenzene", "COc1ccc(Br)cc1"),
        ("4‐MeOC6H4Br", "COc1ccc(Br)cc1"),
        ("104-92-7", "COc1ccc(Br)cc1"),
        ("PhB(OH)2", "OB(O)c1ccccc1"),
        ("phenyl boronic acid", "OB(O)c1ccccc1"),
        ("Pd(OAc)2", "CC(=O)O[Pd]OC(C)=O"),
        ("Pd(OAc)(2)", "CC(=O)O[Pd]OC(C)=O"),
        ("K₂CO₃", "[K+].[K+].[O-]C([O-])=O"),
        ("K2C03", "[K+].[K+].[O-]C([O-])=O"),
        ("THF", "C1CCOC1"),
        ("B2pin2", "CC1(C)OB(OC1(C)C)B1OC(C)(C)C(C)(C)O1"),
        ("n-BuLi", "CCCC[Li]"),
        ("PhMgBr", "Br[Mg]c1ccccc1"),
        ("MeCO2Na", "CC(=O)[O-].[Na+]"),
        ("CH3COCH3", "CC(C)=O"),
        ("(CH3)3COH", "CC(C)(C)O"),
        ("Br(CH2)4Br", "BrCCCCBr"),
        ("CH2=CHCO2Me", "C=CC(=O)OC"),
        ("Cu(OTf)2", "[Cu+2].[O-]S(=O)(=O)C(F)(F)F.[O-]S(=O)(=O)C(F)(F)F"),
        ("paracetamol", "CC(=O)Nc1ccc(O)cc1"),
        ("Sildenafil", "CCCc1nn(C)c2c(=O)[nH]c(-c3cc(S(=O)(=O)N4CCN(C)CC4)ccc3OCC)nc12"),
        ("Fe(II)", "[Fe+2]"),
        ("Co", "[Co]"),
        ("PhCO3H", "O=C(OO)c1ccccc1"),
        ("PhSOMe", "CS(=O)c1ccccc1"),
        ("phenyl acetate", "CC(=O)Oc1ccccc1"),
        pytest.param("5-bromo-2-(oxetan-3-yloxy)pyridine", "Brc1ccc(OC2COC2)nc1", marks=needs_java),
    ],
)
def test_a_name_gives_its_structure(structures, name, smiles):
    assert identity(structures.of(name)) == identity(smiles)


@pytest.mark.parametrize(
    "name",
    [
        "amine",
        "aryl bromide",
        "pyridines",
        "bromoethylpyridine",
        "CD4",
        "NaS",
        "green",
        "C6H12O6",
        "FeS2",
        "",
    ],
)
def test_a_class_or_an_open_name_has_no_structure(structures, name):
    assert structures.of(name) == ""


def test_the_order_of_ligands_makes_no_difference(structures):
    assert identity(structures.of("Pd(PPh3)2Cl2")) == identity(structures.of("PdCl2(PPh3)2"))
    assert structures.of("Pd(PPh3)4").count("P(") == 4


def test_every_structure_that_litrec_brings_is_valid():
    listed = {each.smiles for each in reagents().values()} | set(drugs().values())
    assert [smiles for smiles in listed if not molecules.from_smiles(smiles)] == []


SYMBOLS = [*formulas.GROUPS, *formulas.IONS, *formulas.CATIONS, *"()[]2349-=·", "dppf", "4-", "t-"]


@given(st.lists(st.sampled_from(SYMBOLS), max_size=7).map("".join) | st.text(max_size=12))
def test_a_formula_gives_a_neutral_molecule_or_one_ion_or_nothing(formula):
    if smiles := formulas.smiles_of(formula):
        molecule = Chem.MolFromSmiles(smiles)
        assert Chem.GetFormalCharge(molecule) == 0 or molecule.GetNumAtoms() == 1


@needs_java
def test_opsin_keeps_in_step_and_outlives_its_process(monkeypatch):
    monkeypatch.setattr(opsin, "SECONDS_BETWEEN_STARTS", 0)
    reader = opsin.Opsin()
    asked = ["no name", "ethanol\nmethanol", "bromotoluene", "α-methylstyrene", " ", "ethane"]
    assert list(map(reader.smiles_of, asked)) == ["", "", "", "CC(=C)C1=CC=CC=C1", "", "CC"]
    reader.process.kill()
    reader.process.wait()
    assert [reader.smiles_of("ethane"), reader.smiles_of("ethane")] == ["", "CC"]
    reader.stop()


def test_without_java_opsin_reads_nothing(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert opsin.Opsin().smiles_of("ethane") == ""


@pytest.mark.parametrize(
    ("asked", "named", "is_same"),
    [
        ("CC(N)C(=O)O", "C[C@H](N)C(=O)O", True),
        ("C[C@H](N)C(=O)O", "CC(N)C(=O)O", True),
        ("C[C@@H](N)C(=O)O", "C[C@H](N)C(=O)O", False),
        ("glucose", "D-glucose", True),
        ("OC[C@H]1O[C@H](O)[C@H](O)[C@@H](O)[C@@H]1O", "glucose", True),
        ("D-galactose", "D-mannose", False),
        ("(R)-warfarin", "(S)-warfarin", False),
        ("warfarin", "(S)-warfarin", True),
        ("CDCl3", "chloroform", False),
        ("TiO2", "titanium dioxide", True),
        ("CuSO4", "CuSO4·5H2O", True),
        ("NaClO3", "sodium chlorate", True),
        ("Cu(I)", "CuI", False),
        ("CC(O)C(=O)O", "CC(O)C(=O)[O-]", True),
        ("NCCc1ccc(O)c(O)c1", "NCCc1ccc(O)c(O)c1.Cl", True),
        ("NCCc1ccc(O)c(O)c1.Cl", "NCCc1ccc(O)c(O)c1", False),
        ("CC(C)(C)O", "CC(C)(C)[O-].[K+]", False),
        ("CC(=O)O", "CC(=O)[O-].CC(=O)[O-].[Pd+2]", False),
        ("O", "[OH-]", False),
        ("Oc1ccccn1", "O=c1cccc[nH]1", True),
    ],
)
def test_what_counts_as_the_same_compound(structures, asked, named, is_same):
    def compound(text):
        is_smiles = re.search(r"[=@\[]|^C+\(C|cc|^O$", text)
        smiles = text if is_smiles else structures.of(text, "") or structures.of(text[4:])
        return Compound(identity(smiles), molecules.from_smiles(smiles), "" if is_smiles else text)

    assert compound(asked).covers(compound(named)) == is_same


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("4-Bromoanisole and phenylboronic acid.", ["4-Bromoanisole", "phenylboronic acid"]),
        ("Pd(OAc)2-catalyzed, with PPh3/K₂CO₃ (in THF).", ["Pd(OAc)2", "PPh3", "K₂CO₃", "THF"]),
        ("B2pin2, XPhos and Pd/C.", ["B2pin2", "XPhos", "Pd/C"]),
        ("From (R)-1-phenylethan-1-ol (3a).", ["(R)-1-phenylethan-1-ol"]),
        ("With potassium phenyltrifluoroborate.", ["potassium phenyltrifluoroborate"]),
        ("Of aryl bromides and chlorides.", ["aryl bromides", "aryl chlorides"]),
        ("Of aryl and vinyl triflates.", ["aryl triflates", "vinyl triflates"]),
        ("With RuCl(p-cymene)(TsDPEN) or B(2)pin(2).", ["RuCl(p-cymene)(TsDPEN)", "B(2)pin(2)"]),
        ("To piperazine dihydrochloride.", ["piperazine dihydrochloride"]),
        ("Arylboronic Acids or ArB(OH)2.", ["Arylboronic Acids", "ArB(OH)2"]),
    ],
)
def test_the_annotator_knows_synthetic_names(annotator, text, names):
    assert chemicals(annotator, AMONG_CHEMISTS + text) == ["alkyne", *names]


def test_a_chemists_short_name_means_other_things_in_medicine(annotator):
    text = (
        "Patients with DCM took dimethyl fumarate (DMF). DMF was elaborate, and we corroborate it."
    )
    found = annotated(annotator, text).structures
    assert set(found) == {"dimethyl fumarate", "DMF"}
    assert found["DMF"] == found["dimethyl fumarate"]


def test_formulas_with_bracketed_counts_are_found_in_any_text(annotator):
    found = annotated(
        annotator, "Cells made H(2)O(2) and CO(2). The I(2) was high, as was the DMF index."
    )
    assert found.structures == {"H(2)O(2)": "OO", "CO(2)": "O=C=O"}


WORDS = "aryl 4- bromo benzene ( ) [ ] , - / acid Pd(OAc)2 Suzuki coupling yl and alkynes \n ₂ ."


@given(st.lists(st.sampled_from([*WORDS.split(" "), " ", " "]), max_size=25).map("".join))
def test_chemical_mentions_lie_in_the_text_and_never_cross(annotator, text):
    annotation = annotated(annotator, text := AMONG_CHEMISTS + text)
    spans = [(m.start, m.end) for m in annotation.mentions]
    for start, end in [*spans, *((m.start, m.end) for m in annotation.reaction_names)]:
        assert (written := f" {text}"[start:end]) == written.strip() != ""
    assert not any(a < c < b < d for a, b in spans for c, d in spans)


@pytest.mark.parametrize(
    ("compound", "own"),
    [
        ("COc1ccc(Br)cc1", "aryl bromide"),
        ("BrCc1ccccc1", "benzyl halide"),
        ("OB(O)c1ccccc1", "arylboronic acid"),
        ("[Br-].[Mg+2].[c-]1ccccc1", "Grignard reagent"),
        ("C#Cc1ccccc1", "terminal alkyne"),
        ("CC(=O)Oc1ccccc1C(=O)O", "carboxylic acid"),
        ("4-bromo-2-madeupylbenzene", "aryl bromide"),
        ("(2-madeupylphenyl)boronic acid", "arylboronic acid"),
        ("1-(bromomethyl)-4-madeupylbenzene", "alkyl bromide"),
        ("aryl halides", "aryl halide"),
        ("heteroaryl chlorides", "aryl chloride"),
        ("[Pd].O=C(C=Cc1ccccc1)C=Cc1ccccc1", "palladium compound"),
        ("O=C([O-])c1ccccc1.[Na+]", "carboxylic acid"),
        ("madeup-benzylboronic acid", "boronic acid"),
    ],
)
def test_a_compounds_own_group_comes_from_its_structure_or_name(compound, own):
    groups = open_groups().of(molecules.from_smiles(compound), compound, set(), None)
    assert groups[0].name == own


def test_the_groups_form_a_hierarchy_and_can_be_drawn():
    groups = open_groups()
    assert len(groups.by_name) >= 60
    assert groups.called("Aryl Bromides") in groups.called("haloarene").family
    for group in filter(lambda each: each.example, groups):
        assert "<svg" in drawing_of(molecules.from_smarts(group.example), is_pattern=True)
    for reaction in open_name_reactions(None).by_id.values():
        assert all(name in groups.by_name for slot in reaction.reactants for name in slot)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[groups.a]\nsmarts = ['C(']", "“C\\(” of “a” is no valid SMARTS"),
        ("[groups.a]\npatterns = ['(']", "no valid pattern"),
        ("[groups.a]\nunder = ['b']", "“b”, which is no group"),
        ("[groups.a]\nunder = ['b']\n[groups.b]\nunder = ['a']", "under itself"),
        ("[groups.a]\nsmart = ['C']", "unknown field `smart`"),
        ("groups = [", "cannot be read"),
    ],
)
def test_a_fault_in_an_admins_groups_is_named(tmp_path, content, cause):
    (path := tmp_path / "groups.toml").write_text(content)
    with pytest.raises(Unavailable, match=cause):
        open_groups(path)


def test_name_reactions_come_from_rxno_and_go_by_many_names(annotator):
    text = "Suzuki–Miyaura cross-coupling reactions, Heck arylations and a Mock isomerization."
    text = f"{AMONG_CHEMISTS}{text} Suzuki et al. saw no Gone reaction."
    found = {
        f" {text}"[m.start : m.end]: m.concept for m in annotated(annotator, text).reaction_names
    }
    assert found == {
        "Suzuki–Miyaura cross-coupling reactions": "RXNO:0000140",
        "Heck arylations": "RXNO:0000024",
        "Mock isomerization": "RXNO:9000002",
    }
    reactions = open_name_reactions(annotator.lexicon.folder)
    assert reactions.called("suzuki").id in reactions.narrower("RXNO:9000001")
    assert open_name_reactions(None).called("Suzuki coupling").id == "RXNO:0000140"
