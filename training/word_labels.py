"""Model-labelled words: the commonest that a draft tagger got wrong in ordinary abstracts."""

import re

WORDS = {
    "": """
    January February March April May June July August September October November December
    PET OCT MRI CT NMR MALDI TOF CBF CBT ABPM FEV1 Cmax Tmax Emax pKa logMAR CMRO2 CMRglc VO2max VAS
    IKDC PANSS CDR NHS ICU ACI ROTEM DEXA NHANES ADNI MMSE BMI ELISA PCR EEG ECG SPECT PBS UVB mSv
    CINAHL PsycINFO EMBASE Embase MEDLINE Medline EMBO AMED NASA Cochran Cochrane Kaplan Meier
    Mantel
    Haenszel Braak Kupperman Snellen Hasegawa Bethesda Basel Heidelberg Copenhagen Paulo Tesla Fig
    Behring Chugai Nordisk AstraZeneca Baxalta Grifols Alnylam Sobi Cirrus Committee Group Part
    Italian Iranian Turkish Veteran Veterans veterans Vegans blacks someone smoker smoking Smoking
    enzyme grain hook pin gas wash anaphase Delta Trail pluripotency Pluripotency thrombolysis
    lavage necropsy serodiagnosis idiopathic abortive spikes dilemma dilemmas pitfalls curvilinear
    arthrotomy chondroplasty arthroplasty hysterectomized vascularity Discontinuations Ayurveda
    nephroprotective antiobesity antileukemic hypocholesterolemic glycaemia osteoblastic
    tolerability
    extract calorie bispecific herb pan Pan standpoint fluoroscopy healthcare anaerobic pizza snack
    marinade teas steak capsule prophylaxis radii colocalize luminal esophagogastroduodenoscopy lab
    la van den ham honey line red protocols voxel postmortem conidia hyphae promastigote Abstracts
    Tg2576 TgCRND8 APP23 C57BL PAGE
    """,
    "Chemical": "FDG 18FDG NSAID NSAIDs PGE2 TXB2 NADH NADPH TiO2 thioflavin IP6 A23187 311C90",
    "Gene": "parkin Parkin gastrin cohesin FVII FVIIIa rFVIIa CD34 CD133",
    "Disease": "wheeze wheal febrile",
    "Anatomy": "CSF Golgi scaphoid trapezium fovea precuneus metaphysis hyaloid CA3 granulosa",
}
TYPE_OF_WORD = {word: kind for kind, words in WORDS.items() for word in words.split()}
# Trial registrations, decades and ordinals.
NO_NAME = re.compile(r"(NCT|ISRCTN|CRD|ACTRN)\d+|(19|20)\d0s|\d+(th|st|nd|rd)")
