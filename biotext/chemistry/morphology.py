"""What a word's make-up says of its place in a chemical name."""

import re
from functools import lru_cache

from biotext.chemistry.formulas import CATIONS, GROUPS, IONS, one_of
from biotext.chemistry.reagents import as_scanned, drugs, reagents
from biotext.chemistry.spelling import plain, singular

# A compound's name can end so: "bromoanisole".
HEAD = 1
# It stands before a head: "methyl", "sodium", "boronic".
OPENER = 2
# A class of compounds, which also ends names: "ester", "bromide".
CLASS = 4
# It can stand between hyphens or brackets: "bromo", "tert", "ol".
PART = 8
# It can be a formula or a reagent's short name, or start one.
FORMULA = 16
# A name can go on from it with a locant: "ethan" in "ethan-1-ol".
STEM = 32


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ROOT = re.compile(
    r"(?:meth|eth|prop|but|pent|hex|hept|oct)(?:an|en|yn|yl|oxy|yr|ion)|(?:non|dec)(?:an|en|yn|yl)"
    r"(?:e|ol|al|one|oate|oic|)$|ph[et]nyl|phen(?:ol|one|oxy|anthr|eth|azin|othi)|benz|naphth|phthal"
    r"|anthr[aoy]|tolu|tolyl|xyl[ei]|anis[oi]|anilin|anilid|styr[ey]|cinnam|acet[^b]|acryl|allyl"
    r"|vinyl|[^m]aryl|^aryl|^aren|[^p]arene|alk[aeyo][nlx]|acyl|chlor[oia]|brom[oia]|iod[oia]|fluor[oie]"
    r"|nitr[oia]|amin[o]|amido|imin[oe]|hydr(?:ox|az)|cyan[oia]|azi[dr]|azol|azep|diaz|triaz|oxaz"
    r"|thi[oa]|sul(?:f|ph)|phosph|bor[oa][nxlt]|boryl|sil[ya][lnt]|silox|stann|cyclo[pbhoa]|pyr[aior]"
    r"|piper|morpholin|fur[ay][nl]|furf|indol|quino|quina|carb[oa][xnmlzt]|malon|succin|male[ia]"
    r"|^oxo|dioxo|dioxan|oxir|oxetan|epox|perox|keto[ne]|aldehyd|lacton|lactam|glyc[oie][lrd]|coumar|tosyl|trifl"
    r"|mesyl|(?:chlor|brom|fluor|iod)ohydr|norborn|ferrocen|adamant|formamid|formyl|oxal|pinacol|azo[b-d]|dien|diyn"
    r"|fumar|tartr|glutar|stear|palmit|valer|salicyl|mandel|chrom(?:an|ene|one)|^inda[nz]|^inden|isatin"
    r"|chalcon|flav[ao]n|stilben|xanth[eo]n|uracil|tetralin|tetralon|hydantoin|porphyrin"
)
ENDING = re.compile(
    r"(?:[aeyio]ne|ole?|(?:an|en|yn|di|et|fur|dol)al|[^c]ide|nitrile|[^n]ium|onium|inium|furan|pyran"
    r"|(?:bi|ter)(?:phenyl|naphthyl|pyridyl|aryl|benzyl)|[a-z]ranose|chroman|indan|isatin|uracil"
    r"|tetralin|hydantoin|porphyrin"
    r"|yde|urea|arin|ydrin|dioxin|lactam|ime|azolin|[^n]ate|[oa]nate|(?:succ|sulf|phosph|z)inate)$"
)
NO_CHEMICAL = re.compile(
    r"(?<!carbox)(?<!acr)(?<!tos)(?<!mes)(?<!salic)(?<!glyox)ylate$|[al]labor|elabor|corrobor"
    r"|^alkaline$|^nitrosate$|^(?:chlor|brom|iod|fluor|am|sulf)inate$|nucleotide$|ient$|^pyram"
)
OPENING = re.compile(r"(?:yl|oxy|ium|ylene|[^e]ic|ous)$")
AFFIXES = words("""
    cis trans tert sec iso neo bis tris tetrakis di tri tetra alpha beta gamma delta omega ortho
    meta para exo endo syn anti rac meso spiro oic ol diol one dione al en ene yn yne yl ylidene ium
    oxo oxy aza oxa unsaturated boc cbz fmoc me et ph bn ac ts ii iii iv vi
""")
CLASSES = words("""
    halide fluoride chloride bromide iodide triflate nonaflate tosylate mesylate sulfonate alcohol
    diol phenol thiol ether thioether ester thioester diester ketoester ketone diketone aldehyde
    enone enal ynone ynal ynoate enoate acetylide enol enolate acetal ketal anhydride amine diamine
    amide imine imide enamine enamide ynamide nitrile isonitrile isocyanide cyanide isocyanate
    isothiocyanate azide oxime hydrazone hydrazine hydrazide nitrone nitrosamine epoxide aziridine
    lactone lactam carbamate carbonate sulfide disulfide sulfoxide sulfone sulfonamide sulfoximine
    peroxide hydroperoxide alkane alkene olefin alkyne acetylene allene diene diyne enyne arene
    heteroarene biaryl quinone boronate borane silane stannane phosphine phosphonate ylide carbene
    alkoxide oxide hydride glycol hydroxide dioxide dichloride tetrachloride dibromide hydrochloride
    organolithium organozinc organoboron organotin organocuprate cuprate urea thiourea indole furan
    pyrrole acetate sulfate nitrate phosphate formate catechol
    flavonoid isoflavone carotenoid glucosinolate catecholamine
""")
# In medicine, these alone are left to the tagger.
EVERYDAY_CLASSES = words("""
    alcohol oxide dioxide hydroxide hydrochloride fluoride chloride bromide iodide acetate sulfate
    nitrate phosphate carbonate formate mesylate tosylate glycol urea water phen bipy
""")
METALS = words("""
    lithium sodium potassium cesium caesium magnesium calcium barium zinc copper silver gold iron
    nickel cobalt palladium platinum rhodium ruthenium iridium titanium aluminum aluminium samarium
    cerium scandium indium manganese chromium mercury tin boron
""")
OPENERS = METALS | words("""
    ammonium hydrogen carbon grignard aromatic aliphatic heteroaromatic terminal primary secondary
    tertiary allylic benzylic propargylic homoallylic propargyl amyl pinacol enol acid diazonium
    carboxylic boronic boronate unsaturated keto diazo
    bile fatty formic nitro azo
""")
SYMBOLS = re.compile(rf"(?>{one_of(*GROUPS, *IONS, *CATIONS, 'Ar', 'R', 'X')}|\d\d?(?!\d))+")
SHORT_NAMES = {
    found[0]
    for each in reagents().values()
    for listed in each.names
    for name in as_scanned(listed)
    if " " not in name and (found := re.search(r"[A-Z]\w+|^m[A-Z]+|^dpp\w", name))
}
KNOWN_WORDS = {
    name for name in (*reagents(), *drugs()) if name.isalpha() and name.islower()
} - METALS
SHORT_NAMES |= {name for name in drugs() if name.isupper()}
KNOWN_WORDS |= {"grubbs"}
CHAINS = words("prop but pent hex hept oct non dec")
NOT_PARTS = ("ed", "ion", "ing", "ase", "ive", "sis", "ly")


@lru_cache(maxsize=200_000)
def kind_of(word: str) -> int:
    """Of a run of letters and digits, as a sum of the flags above."""
    word = plain(word)
    lower = word.lower()
    is_formula = word in SHORT_NAMES or (SYMBOLS.fullmatch(word) and not word[0].isdigit())
    kind = FORMULA * bool(is_formula)
    kind |= (STEM | PART * (lower != "non")) * (lower in CHAINS)
    if not (word.isalpha() and word[1:].islower() and len(word) > 3):
        is_part = word.isalnum() and (len(word) < 3 or lower in AFFIXES or word[:-1].isdigit())
        return kind | PART * is_part | OPENER * (word == "tin")
    one = singular(lower)
    kind |= CLASS * (one in CLASSES) | OPENER * (lower in OPENERS)
    kind |= HEAD * (lower in KNOWN_WORDS)
    if ROOT.search(one) and not NO_CHEMICAL.search(one):
        kind |= HEAD * bool(ENDING.search(one)) | OPENER * bool(OPENING.search(lower))
        kind |= PART * (not one.endswith(NOT_PARTS)) | STEM * one.endswith(
            ("an", "en", "in", "a", "t", "x")
        )
    return kind | PART * (one in AFFIXES or one in CLASSES or one in METALS)
