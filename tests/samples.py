"""Made-up records. The texts are test data, not findings."""

import gzip
import json
import re
from pathlib import Path
from xml.sax.saxutils import escape

HEAD = """<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "http://127.0.0.1:1/pubmed.dtd">
<PubmedArticleSet>
"""
TAIL = "</PubmedArticleSet>\n"


def article(pmid, title="A title", abstract="", year=2020, version=1, revised="2020", **raw_xml):
    """`title` and `abstract` are text. `inside`, `citation` and `data` are XML for those places."""
    if abstract:
        abstract = f"<Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>"
    return f"""<PubmedArticle><MedlineCitation Status="MEDLINE">
<PMID Version="{version}">{pmid}</PMID>
<DateRevised><Year>{revised}</Year><Month>01</Month><Day>02</Day></DateRevised>
<Article><Journal><JournalIssue><PubDate><Year>{year}</Year></PubDate></JournalIssue>
<Title>Journal of Test Data</Title></Journal>
<ArticleTitle>{escape(title)}</ArticleTitle>{abstract}{raw_xml.get("inside", "")}
</Article>{raw_xml.get("citation", "")}</MedlineCitation>
<PubmedData>{raw_xml.get("data", "")}</PubmedData></PubmedArticle>
"""


def deletion(pmid, version=1):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>\n'


def with_doi(doi):
    return f'<ArticleIdList><ArticleId IdType="doi">{escape(doi)}</ArticleId></ArticleIdList>'


def xml(*records):
    return HEAD + "".join(records) + TAIL


def jsonl(*objects):
    return "".join(json.dumps(each) + "\n" for each in objects)


TAU = "Tau PET in preclinical Alzheimer's disease"
AMYLOID = "Amyloid and tau imaging before the onset of Alzheimer's disease"
ASPIRIN = "Aspirin after myocardial infarction"

PAPERS = [
    article(
        101,
        TAU,
        year=2021,
        inside="""<Abstract>
<AbstractText Label="BACKGROUND">Alzheimer's disease (AD) begins years before symptoms.
</AbstractText>
<AbstractText Label="RESULTS">Flortaucipir uptake in the brain on positron emission tomography
(PET) predicted memory decline in preclinical AD.</AbstractText></Abstract>
<AuthorList><Author><LastName>Placeholder</LastName><ForeName>Test A</ForeName></Author>
</AuthorList>""",
        citation="""<MeshHeadingList><MeshHeading>
<DescriptorName UI="D000544">Alzheimer Disease</DescriptorName></MeshHeading></MeshHeadingList>""",
        data=with_doi("10.5555/Tau.101"),
    ),
    article(
        102,
        AMYLOID,
        "Flortaucipir positron emission tomography showed tau in the brain before memory decline.",
        2018,
    ),
    article(103, ASPIRIN, "Aspirin lowered mortality after a first myocardial infarction.", 2005),
    article(104, "Statins and coronary events", "Cholesterol lowering prevented angina.", 2010),
    article(
        105,
        "Microglia clear plaques in mice",
        "TREM2 was needed for plaque clearance in the mouse brain.",
        2015,
        citation="""<CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn">
<RefSource>J Test Data. 2016</RefSource><PMID>999</PMID></CommentsCorrections>
</CommentsCorrectionsList>""",
    ),
    article(106, "<script>alert(1)</script> in & out", "Markup <b>stays</b> text.", 2022),
]


VOCAB = Path(__file__).parent / "fixtures" / "vocab"


def vocabulary_file(path, form):
    """Answers for a web server, as the makers of the vocabularies would."""
    kind = re.search(r"desc|supp|hgnc|hp\.obo|rxno", path)
    return (200, gzip.compress(next(VOCAB.glob(f"{kind[0]}*")).read_bytes())) if kind else (404, "")
