import pytest

from tests.samples import ASPIRIN


@pytest.fixture
def page(filled, client, researcher):
    client.force_login(researcher)

    def get(url, status=200, **parameters):
        response = client.get(url, parameters)
        assert response.status_code == status
        return response.text

    return get


def test_markup_stays_text(filled, page):
    typed = '"><script>alert(1)</script> markup'
    for html in (page("/", q=typed), page(filled.paper(106).url, q=typed)):
        assert "<script>alert" not in html
        assert "<b>" not in html
        assert "&lt;<mark>script</mark>&gt;" in html


def test_the_paper_page(filled, page):
    html = page(filled.paper(101).url)
    for expected in [
        "<strong>RESULTS</strong>",
        'title="Disease: Alzheimer Disease"><a href="/concepts/MESH:D000544/">AD</a></span>',
        'href="https://pubmed.ncbi.nlm.nih.gov/101/"',
        'href="https://doi.org/10.5555/Tau.101"',
        "Key terms",
        "?q=Alzheimer%20Disease",
        "Shares: ",
    ]:
        assert expected in html
    assert "has been retracted" not in html


def test_a_retraction_shows_everywhere(filled, page):
    assert "This paper has been retracted" in page(filled.paper(105).url)
    assert ">Retracted<" in page("/", q="microglia")


def test_filters(page):
    assert "<strong>2 papers</strong>" in page("/", year_from=2021, corpus="main")
    assert "without the filters" in page("/", q="aspirin", year_from=2021)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"year_from": "x"}, "A year is a number"), ({"year_to": 20}, "all four digits")],
)
def test_a_bad_filter_gets_a_message(page, parameters, message):
    assert message in page("/", 400, q=ASPIRIN, **parameters)


def test_what_is_not_there(page):
    assert "There is no page 9" in page("/", page=9)
    assert "Not found" in page(f"/papers/{10**30}/", 404)
    assert "Not found" in page("/", 404, corpus="none")


def test_suggestions(page):
    assert page("/suggestions/", q="MYO").split() == [
        "<option",
        'value="myocardial',
        'infarction"></option>',
    ]
