"""Words that say nothing about a paper's subject."""

FUNCTION_WORDS = """
a about above according across after again against al all almost along already also although always
am among amongst an and another any are around as at be because been before being below besides
between beyond both but by can cannot could despite did do does done due during each eg eight either
especially et etc even ever every few first five for four from further furthermore had has have
having he hence her here herein his how however ie if in including into is it its itself just least
less like likely many may might more moreover most much must neither nine no non nor not now of off
often on once one only onto or other others otherwise our out over overall own per rather s same
second seven several she should since six so some still such ten than that the their them then there
thereby therefore these they third this those though three through throughout thus to together too
toward towards two under unless until up upon us versus very via vs was we well were what when where
whereas whether which while who whom whose why will with within without would yet
"""

# Each verb stands for its regular forms too.
VERBS = """
accelerate accompany achieve address affect aim allow alter ameliorate analyse analyze appear apply
arise assess assign associate attenuate base become calculate cause characterise characterize
collect compare comprise conclude conduct confirm consider consist contain contribute correlate
decrease define demonstrate depend derive describe detect determine develop differ discover discuss
display drive elevate emerge enable enhance enrol enroll ensure establish estimate evaluate examine
exhibit exist explain explore facilitate find focus follow generate give help highlight hypothesize
identify implicate improve include increase indicate induce influence inhibit investigate involve
know lack lead link make measure mediate modulate need observe obtain occur offer perform play
precede predict present prevent produce promote propose provide raise reach receive recruit reduce
reflect regulate relate remain report represent require rescue restore result reveal review see seek
seem serve show study suggest summarize support suppress take test treat undergo underlie understand
use validate
"""

IRREGULAR_FORMS = """
arose became found gave given known led made occurred saw seen shown sought taken took underwent
undergone understood underlying driven
"""

BOILERPLATE = """
ability abstract activation addition additional age amount analyses analysis approach article
association associations author authors available background baseline best better case cases change
changes ci common conclusion conclusions confidence consistent context controls copyright current
data day days design difference differences different discussion distinct effect effects evidence
expression findings following function future good greater group groups high higher highest hr
impact importance important individuals insight insights interpretation interval intervals
introduction key kg large larger level levels limited low lower lowest main major materials mean
measurements measures mechanism mechanisms median method methods mg min ml mm month months new novel
number objective objectives odds old outcome outcomes paper participants patient patients people
possible potential presence previous purpose range rate rates ratio ratios recent relationship
relevance relevant research results role roles sample sd setting significance significant similar
small specific strong subjects total unclear unknown useful value values various vitro vivo way week
weeks work year years
"""


def verb_forms(verb: str) -> list[str]:
    if verb.endswith("y") and verb[-2] not in "aeiou":
        return [verb, f"{verb[:-1]}ies", f"{verb[:-1]}ied", f"{verb}ing"]
    root = verb.removesuffix("e")
    return [verb, f"{verb}s", f"{root}es", f"{root}ed", f"{root}ing"]


COMMON_WORDS = frozenset(
    [
        *f"{FUNCTION_WORDS} {IRREGULAR_FORMS} {BOILERPLATE}".split(),
        *(form for verb in VERBS.split() for form in verb_forms(verb)),
    ]
)

# Names in MeSH that in an abstract are nearly always ordinary words.
NO_ENTITY = frozenset(
    """
    aged arm arms back bear bears disease diseases element elements face fall falls hand hands
    head lead leads man male males female females mass men monitor ray rays recurrence relapse shock
    solution solutions sole stress strain strains syndrome syndromes tail tissue tissues cell cells
    protein proteins gene genes drug drugs death acid acids human humans animal animals complex
    allele alleles anova biomarker biomarkers ca2 exon exons isoform isoforms rose secretion
    """.split()
) | {
    "body weight",
    "confidence intervals",
    "control group",
    "control groups",
    "disease progression",
}
