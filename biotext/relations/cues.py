"""The words with which a sentence states a relation. Without one it only co-mentions."""

import re
from functools import lru_cache

# The beginnings of words. With "$", whole words.
CUES = {
    "causes": r"""
        induc caus associat adverse side$ toxic \w+toxic complicat provok precipitat trigger evok
        elicit produc develop occur after$ following$ due$ secondary related$ result attribut risk
        inciden experienc lead$ leads$ led$ exacerbat worsen aggravat overdos poison intoxic abuse
        exposure exposed reaction linked responsible injur receiv during$ taking$ model \w+genic$
        increas withdraw observ noted$ reported$ present suffer event common frequen case treated$
        administ inject infus ingest dose
    """,
    "treats": r"""
        treat \w*therap prevent prophyla protect \w+protect ameliorat attenuat alleviat reliev
        relief improv efficac effective benefi manag reduc revers suppress inhibit control$ cure
        respon[ds] mitigat block abolish decreas rescu anti against$ remission resolv indicated
        approved prescri for$ trial
    """,
    "associated_with": """
        associat mutat mutant variant variation polymorph allele genotyp snp delet deficien caus
        risk suscept link implicat role involv express overexpress upregul downregul regulat
        elevat increas decreas reduc level marker biomarker predict prognos correlat contribut
        promot mediat target loss knock patho responsible result lead$ leads$ induc inhibit
        suppress protect activ underl drive gene$ genes$ defect hallmark characteri
    """,
    "increases": """
        increas activat induc stimulat upregul up$ enhanc elevat promot agonis rais augment restor
        potentiat trigger higher$
    """,
    "decreases": """
        inhibit decreas reduc suppress downregul down$ block antagonis attenuat lower abolish
        diminish prevent repress abrogat deplet impair inactivat degrad revers
    """,
    "interacts_with": """
        bind bound$ interact affinit ligand substrat metaboli target transport modulat regulat
        mediat cataly convert sensitiv resistan respon[ds] via$ through$ depend associat effect
        affect alter synthes
    """,
    "doubt": "not$ no$ neither$ nor$ never$ none$ fail(?:ed|s)$ whether$ unrelated$ ineffective$"
    " unaffected$ unchanged$ cannot$",
}
PATTERNS = {kind: re.compile("|".join(words.split())) for kind, words in CUES.items()}


@lru_cache(maxsize=200_000)
def stem_and_cues(word: str) -> tuple[str, frozenset[str]]:
    word = word.lower()
    cues = frozenset(kind for kind, pattern in PATTERNS.items() if pattern.match(word))
    # The ending tells "induced by" from "induces".
    stem = "0" if word.isdigit() else word[:6] + "ed" * (len(word) > 6 and word.endswith("ed"))
    return stem, cues
