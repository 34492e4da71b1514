"""Made-up papers on a few subjects. The texts are test data, not findings."""

from tests.samples import article

TEXTS = {
    1: (
        "Tau PET in preclinical Alzheimer's disease",
        "Flortaucipir uptake on positron emission tomography predicted memory decline.",
    ),
    2: (
        "Tau imaging before the onset of Alzheimer's disease",
        "Positron emission tomography with flortaucipir showed tau in the entorhinal cortex.",
    ),
    3: (
        "A new PET tracer for tau tangles in Alzheimer's disease",
        "The tracer bound tau in the cortex of patients on positron emission tomography.",
    ),
    4: (
        "Tau PET in a mouse model of Alzheimer's disease",
        "Transgenic mice had a rising tau signal on small-animal positron emission tomography.",
    ),
    5: (
        "Tau PET tracers compared in transgenic mice",
        "In a mouse model of Alzheimer's disease, small-animal PET ranked three tau tracers.",
    ),
    11: (
        "Aspirin after myocardial infarction",
        "Low-dose aspirin lowered mortality after a first myocardial infarction.",
    ),
    12: (
        "Aspirin dose and recurrent myocardial infarction",
        "Patients given more aspirin had as many infarctions, and bled more often.",
    ),
    21: ("Nesting of sea birds on cliffs", "Gulls chose ledges that face away from the wind."),
    # Those below are imported later.
    6: (
        "Longitudinal tau PET tracks progression of Alzheimer's disease",
        "Repeated flortaucipir positron emission tomography followed the spread of tau.",
    ),
    7: (
        "Visual reading of tau PET scans in memory clinics",
        "Readers of flortaucipir positron emission tomography agreed on Alzheimer's disease.",
    ),
    22: ("Soil moisture and the yield of maize", "Irrigation at flowering gave the largest cobs."),
}
FIRST = (1, 2, 3, 4, 5, 11, 12, 21)
TAU = "tau PET imaging in Alzheimer's disease"
RETRACTED = """<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn">
<RefSource>J Test Data</RefSource></CommentsCorrections></CommentsCorrectionsList>"""


def records(*pmids, **more):
    return [article(pmid, *TEXTS[pmid], **more) for pmid in pmids]


def retraction(pmid):
    return records(pmid, revised="2024", citation=RETRACTED)
