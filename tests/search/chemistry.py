"""Made-up papers on chemistry."""

from tests.samples import jsonl

TEXTS = {
    "coupled": (
        "A route to unsymmetrical products",
        "4-Bromoanisole was coupled with phenylboronic acid using Pd(OAc)2 and K2CO3 in THF at "
        "80 °C to give 4-methoxybiphenyl in 92% yield.",
    ),
    "members": (
        "Catalysis in a green solvent",
        "Bromobenzene reacted with 4-tolylboronic acid in the presence of Pd(PPh3)4 in water to "
        "afford 4-methylbiphenyl in 61% yield.",
    ),
    "sentence": ("Prices of reagents", "Both p-bromoanisole and PhB(OH)2 are cheap."),
    "apart": (
        "Two spectra",
        "We recorded the spectrum of 1-bromo-4-methoxybenzene. Boronic acids absorb elsewhere.",
    ),
    "one compound": ("A crystal", "Crystals of 4-bromophenylboronic acid are needles."),
    "unknown": ("An odd solid", "The melting point of 4-bromo-2-madeupylbenzene is high."),
    "named": ("The Suzuki reaction at fifty", "This is a history of the Suzuki coupling."),
    "metabolic": (
        "=Melanin <b>pigments</b> & more",
        "The enzyme catalyses the tautomerization of dopachrome to DHICA.",
    ),
    "drug": ("Aspirin after myocardial infarction", "Aspirin lowered mortality."),
    "other acid": ("Ibuprofen for pain", "Ibuprofen eased the pain."),
}


def records(*names):
    return jsonl(
        *(
            {"_id": name, "title": title, "text": text, "year": 2000 + number}
            for number, (name, (title, text)) in enumerate(TEXTS.items())
            if name in (names or TEXTS)
        )
    )
