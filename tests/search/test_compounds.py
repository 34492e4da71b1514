import csv
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biotext.chemistry.catalogue import open_catalogue
from biotext.chemistry.molecules import from_smarts, from_smiles
from corpus.errors import Refusal
from corpus.models import Corpus
from search import index
from search.compounds import substructures
from search.compounds.language import Term, terms_in
from search.compounds.results import Asked, CompoundResults
from search.filters import Filters
from search.index import snapshot, writer
from tests.samples import jsonl
from tests.search.chemistry import records

ARYL_BROMIDES = {"coupled", "members", "sentence", "apart", "one compound", "unknown"}


@pytest.fixture
def chemistry(library):
    library.add(records(), until="annotated")
    return library


@pytest.fixture
def reader(client, researcher):
    client.force_login(researcher)
    return client


def run(library, text, *corpora, **options):
    return CompoundResults(
        index.catch_up(), Asked(text, Filters(library.scope(*corpora)), **options)
    )


def found(library, text, *corpora, **options):
    return [
        hit.paper.citation.source_id for hit in run(library, text, *corpora, **options).hits(50)
    ]


def marks(library, text):
    return {
        hit.paper.citation.source_id: {each.text: each.kind for each in hit.matches}
        for hit in run(library, text).hits(50)
    }


def test_groups_find_their_members_the_closest_together_first(chemistry):
    hits = run(chemistry, "aryl bromide + boronic acid").hits(50)
    assert [hit.how_close.split()[-1] for hit in hits] == "reaction reaction sentence paper".split()
    assert [hit.paper.citation.source_id for hit in hits[2:]] == ["sentence", "apart"]
    assert len(hits[3].passages) == 2
    seen = marks(chemistry, "aryl bromide + boronic acid")
    assert seen["coupled"] == {"4-Bromoanisole": "member", "phenylboronic acid": "member"}
    assert seen["apart"]["Boronic acids"] == "word"
    assert set(found(chemistry, "aryl halides")) == ARYL_BROMIDES
    assert found(chemistry, "aryl chloride") == []


def test_a_compound_comes_before_its_group_however_it_is_written(chemistry):
    inchi = "InChI=1S/C7H7BrO/c1-9-7-4-2-6(8)3-5-7/h2-5H,1H3"
    for text in ("4-bromoanisole", "COc1ccc(Br)cc1", "104-92-7", "4-MeOC6H4Br", inchi):
        ranked = found(chemistry, text)
        assert (ranked[0], set(ranked[1:3])) == ("coupled", {"sentence", "apart"}), text
        assert set(ranked) == ARYL_BROMIDES
        assert found(chemistry, text, matching="exact") == ranked[:3]
    seen = marks(chemistry, "4-bromoanisole")
    assert [seen[name] for name in ("coupled", "sentence", "members")] == [
        {"4-Bromoanisole": "word"},
        {"p-bromoanisole": "synonym"},
        {"Bromobenzene": "member"},
    ]
    assert found(chemistry, "4-bromoanisole + PhB(OH)2") == ["coupled", "members", "sentence"]
    # An acid stands in for another only in a reaction, which ibuprofen is not in.
    assert found(chemistry, "benzoic acid") == ["metabolic"]
    assert found(chemistry, "2-acetoxybenzoic acid") == found(chemistry, "antipyretics") == ["drug"]
    assert run(chemistry, "exact: pyridine").meanings[0].smiles == "c1ccncc1"


def test_roles_arrows_and_name_reactions(chemistry):
    for text, expected in {
        "dopachrome >> DHICA": ["metabolic"],
        "DHICA >> dopachrome": [],
        ">> 4-methoxybiphenyl": ["coupled"],
        "reactant: 4-methoxybiphenyl": [],
        "water as solvent + aryl bromide": ["members"],
        "catalyst: palladium(II) acetate": ["coupled"],
        "COc1ccc(Br)cc1.OB(O)c1ccccc1>>COc1ccc(-c2ccccc2)cc1": ["coupled"],
        "Suzuki + 4-bromoanisole": ["coupled"],
        "Suzuki coupling": ["named"],
    }.items():
        matching = "group" if text.startswith("Suzuki +") else "exact"
        assert found(chemistry, text, matching=matching)[: len(expected) or 9] == expected, text
    assert found(chemistry, "Suzuki coupling")[2:] == ["named"]
    assert len(found(chemistry, "Suzuki coupling + aryl bromide + boronic acid")) == 2
    assert sorted(found(chemistry, "catalyst: palladium")) == ["coupled", "members"]
    assert found(chemistry, "Heck reaction") == found(chemistry, "bromination") == []
    assert "named" in found(chemistry, "cross-coupling")
    assert found(chemistry, "tautomerization") == ["metabolic"]


def test_substructures_and_similarity(chemistry):
    with_structure = ARYL_BROMIDES - {"unknown"}
    for text in ("c[Br,I]", "substructure: Brc1ccccc1", "smarts:cBr", "substructure:bromobenzene"):
        assert set(found(chemistry, text)) == with_structure, text
    assert found(chemistry, "similar: 4-methoxybiphenyl")[0] == "coupled"
    assert "drug" in found(chemistry, "salicylic acid", matching="similar")
    assert "drug" not in found(chemistry, "bromobenzene", matching="similar")


def test_conditions_are_counted_narrow_the_results_and_are_exported(chemistry, reader):
    asked = {"q": "aryl bromide + boronic acid"}
    answer = reader.get("/api/v1/compounds", asked).json()
    values = {name: {v["value"] for v in some} for name, some in answer["facets"].items()}
    assert values["catalyst"] == {"Pd(OAc)2", "K2CO3", "Pd(PPh3)4"}
    assert (values["solvent"], values["yield"]) == ({"THF", "water"}, {"90–100%", "50–69%"})
    assert answer["searched"]["papers"] == 10
    assert 0 < answer["searched"]["without_structure"] < answer["searched"]["mentions"]
    for conditions, expected in {
        ("solvent:tetrahydrofuran",): ["coupled"],
        ("solvent:THF", "solvent:water"): ["coupled", "members"],
        ("solvent:THF", "yield:50-69%"): [],
        ("catalyst:Pd(PPh3)4",): ["members"],
    }.items():
        narrowed = reader.get("/api/v1/compounds", asked | {"condition": conditions}).json()
        assert sorted(each["source_id"] for each in narrowed["results"]) == expected

    def table(**asked):
        content = reader.get("/compounds/export/", asked).getvalue().decode("utf-8-sig")
        return list(csv.DictReader(io.StringIO(content)))

    [row] = table(**asked, condition="yield:90–100%")
    assert list(row.values())[:7] == [
        *("4-Bromoanisole; phenylboronic acid", "4-methoxybiphenyl", "Pd(OAc)2; K2CO3"),
        *("THF", "80 °C", "", "92%"),
    ]
    assert table(q="dopachrome")[0]["title"].startswith("'=Melanin")


def test_a_compounds_page_and_its_papers(chemistry, reader):
    about = reader.get("/api/v1/compound", {"q": "COc1ccc(Br)cc1"}).json()
    assert (about["formula"], about["weight"], about["cas"]) == ("C7H7BrO", 187.04, "104-92-7")
    assert (about["groups"][0], about["papers"], about["made_from"]) == ("aryl bromide", 3, [])
    assert [each["name"] for each in about["used_for"]] == ["4-methoxybiphenyl"]
    assert found(chemistry, about["used_for"][0]["search"], matching="exact") == ["coupled"]
    assert "4-methoxybiphenyl" in [each["name"] for each in about["similar"]]
    product = reader.get("/compound/", {"q": "4-methoxybiphenyl"}).text
    assert "Reported to be made from" in product
    drawing = reader.get(re.search(r'src="(/compounds/drawing[^"]+)', product)[1])
    assert (drawing["Content-Type"], b"<svg" in drawing.content) == ("image/svg+xml", True)
    assert reader.get("/compound/", {"q": "aryl bromide"}).url == "/compounds/?q=aryl+bromide"
    assert "The reaction, as extracted" in reader.get(chemistry.paper("coupled").url).text


def test_what_is_not_understood_gets_a_message_and_suggestions(chemistry, reader):
    for text, message, suggestion in [
        ("c1ccccc + boronic acid", "ring 1 is not closed", "c1ccccc1 + boronic acid"),
        ("c1ccnc1", "no aromatic ring", "c1cc[nH]c1"),
        ("C(C)(C)(C)(C)C", "too many bonds", None),
        ("aryl bormide", "No compound, group or reaction", "aryl bromide"),
        ("ibuprofem", "No compound, group or reaction", "ibuprofen"),
        ("aryl bromide and boronic acid", "with “+”", "aryl bromide + boronic acid"),
        ("C7H7BrO", "Several compounds", "4-bromoanisole"),
        ("catalist: THF", "No compound", "catalyst: THF"),
        ("Suzki coupling", "No compound", "Suzuki coupling"),
        ("PBS", "No compound", None),
        ("[" * 60 + " x", "No compound", None),
        ("[#200]", "no valid SMARTS", None),
        ("[C;X4", "no valid SM", None),
        ("InChI=1S/none", "no valid InChI", None),
        ("water + ", "is empty", None),
        ("a >> b >> c", "one arrow", None),
        ("*.*.*.*", "separate parts", None),
        ("C" * 3000, "limit of 2,000", None),
    ]:
        answer = reader.get("/api/v1/compounds", {"q": text})
        assert (answer.status_code, message in answer.json()["detail"]) == (400, True), text
        assert suggestion in [None, *answer.json().get("suggestions", ())], text
    page = reader.get("/compounds/", {"q": "<script>x</script>"})
    assert (page.status_code, "<script>x" in page.text) == (400, False)


def test_a_pattern_that_would_never_end_is_stopped(settings, monkeypatch):
    monkeypatch.setattr(substructures, "SECONDS_FOR_A_PATTERN", 0.2)
    cage = from_smiles(open_catalogue(settings.MODELS_DIR).called("99685-96-8").smiles)
    pickles = [cage.ToBinary(), from_smiles("CO").ToBinary()]
    for smarts in ("CO", "[$(CO)]"):
        assert substructures.matching(from_smarts(smarts), pickles) == [1]
        assert substructures.matching(from_smarts(smarts), pickles[1:]) == [0]
    for chain in ("*~" * 25 + "[#6;X7]", "[$(" + "*~" * 25 + "[#6;X7])]"):
        with pytest.raises(Refusal, match="too long"):
            substructures.matching(from_smarts(chain), pickles)


def test_what_only_looks_like_a_compound_is_no_hit(library):
    texts = {
        "class": "The alkyne gave an alcohol in good yield.",
        "absent": "A palladium-free alkyne coupling.",
    }
    library.add(
        jsonl(*({"_id": name, "title": text} for name, text in texts.items())), until="annotated"
    )
    assert found(library, "exact: ethanol") == found(library, "palladium catalyst") == []
    assert found(library, "alcohols") == ["class"]


def test_closed_papers_lend_no_name_count_or_suggestion(library, reader):
    library.add(records("drug"), "open", "annotated")
    library.add(records("coupled", "unknown"), "closed", "annotated")
    Corpus.objects.filter(name="closed").update(visibility="group")
    answer = reader.get("/api/v1/compounds", {"q": "aryl bromide"}).json()
    assert (answer["total"], answer["searched"]["mentions"]) == (0, 2)
    assert not any(answer["facets"].values())
    about = reader.get("/api/v1/compound", {"q": "4-bromoanisole"}).json()
    assert (about["papers"], about["used_for"], about["similar"]) == (0, [], [])
    assert "madeupyl" not in reader.get("/api/v1/compounds", {"q": "4-bromo-2-madeupybenzen"}).text


def test_an_admins_group_counts_at_once(chemistry, settings, tmp_path):
    settings.GROUPS_FILE = tmp_path / "groups.toml"
    settings.GROUPS_FILE.write_text("[groups.salicylate]\nunder = ['phenol']\nsmarts = ['OccC=O']")
    assert found(chemistry, "salicylates") == ["drug"]
    assert "drug" in found(chemistry, "phenols")
    settings.GROUPS_FILE.write_text("[groups.salicylate]\nsmarts = ['(']")
    with pytest.raises(Refusal, match="no valid SMARTS"):
        found(chemistry, "phenols")


@pytest.mark.parametrize("most_recent", [1, 1000])
def test_the_index_follows_changes_and_is_rebuilt_after_damage(library, monkeypatch, most_recent):
    monkeypatch.setattr(writer, "MOST_RECENT", most_recent)
    library.add(records("coupled", "drug"), until="annotated")
    assert found(library, "aryl bromide") == ["coupled"]
    library.add(records("members"), until="annotated")
    assert sorted(found(library, "aryl bromide")) == ["coupled", "members"]
    revised = {"pmid": "7", "title": "A solid", "text": "Iodobenzene melts."}
    library.add(jsonl(revised), until="annotated")
    assert len(found(library, "aryl iodide")) == 1
    library.add(jsonl(revised | {"text": "Chlorobenzene melts at last."}), until="annotated")
    assert (found(library, "aryl iodide"), found(library, "aryl chloride")) == ([], ["7"])
    for path in snapshot.root().glob("words-*/names.sqlite3*"):
        path.unlink()
    snapshot.opened.cache_clear(), snapshot.shared_dictionary.cache_clear()
    assert len(found(library, "aryl halide")) == 3


def test_a_plus_between_spaces_joins_and_elsewhere_is_a_charge():
    assert terms_in("C[N+](C)(C)C + (+)-camphor") == [Term("C[N+](C)(C)C"), Term("(+)-camphor")]
    assert terms_in("Product: similar: x (solvent)") == [Term("x", "solvent", "similar")]
    sides = [(each.text, each.role[:5]) for each in terms_in("[Na+].[OH-].C[N+](=O)[O-]>>CO")]
    assert sides == [("C[N+](=O)[O-]", "start"), ("[Na+].[OH-]", "start"), ("CO", "produ")]


PIECES = (
    "C c1 1 [ ] ( ) + > >> . * $( ; = # Br aryl acid product: smiles: smarts: similar: InChI= \0 é"
)


def test_any_query_is_answered_or_refused(chemistry, reader):
    @given(st.lists(st.sampled_from([*PIECES.split(), " ", " + "]), max_size=8).map("".join))
    def ask(text):
        assert reader.get("/compounds/", {"q": text}).status_code in (200, 400)
        for name in ("smiles", "smarts"):
            assert reader.get("/compounds/drawing.svg", {name: text}).status_code in (200, 404)

    ask()
