from datetime import timedelta

import numpy as np
import pytest
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from corpus.models import Corpus, Event
from ingest import submit
from ingest.models import Follow, Import
from litrec.feeds import following, taste, themes
from litrec.feeds.models import Interest
from tests.litrec.feeds.papers import TAU, TEXTS, records, retraction
from tests.samples import article, jsonl, xml

AUTHOR = """<AuthorList><Author><LastName>Placeholder</LastName><Initials>OR</Initials></Author>
</AuthorList>"""


def test_each_kind_of_start_gives_its_subject_and_no_filler(me, shelf):
    shelf.add(xml(*records(22, inside=AUTHOR)), until="encoded")
    assert {*me.feed(me.interest(sentence=f"I am interested in {TAU}"))} == {1, 2, 3, 4, 5}
    assert {*me.feed(me.interest(concepts="aspirin"))} == {11, 12}
    assert me.feed(me.interest(authors="Placeholder OR")) == [22]
    assert me.feed(me.interest(q="aspirin[ti] NOT dose[ti]")) == [11, 12]
    assert me.feed(me.interest(sentence=TAU, year_to=2019)) == []
    assert me.feed(me.interest(ids="PMID: 11")) == [12]
    assert {*me.feed(me.interest(sentence=f"{TAU}, but not in mice"))} == {1, 2, 3}
    several = me.interest(
        concepts="aspirin, myocardial infarction", authors="Curie M, Bohr N\nRoe, J"
    )
    assert (len(several.concepts), several.authors) == (2, ["Curie M", "Bohr N", "Roe, J"])
    mistyped = me.client.get(
        me.interest(sentence="Please keep me posted on asprin").get_absolute_url()
    )
    assert mistyped.context["section"]["meant"].endswith("on aspirin")

    page = me.client.get(me.interest(sentence="coral reef bleaching").get_absolute_url()).text
    assert "The library has nothing on this" in page
    assert f"9 papers, updated {timezone.now():%Y-%m-%d}" in page


def test_a_library_without_vectors_recommends_by_words(library, client, researcher):
    library.add(xml(*records(1, 2, 11, 12, 21)))
    client.force_login(researcher)
    for asked, expected in [({"like": 11}, ["12"]), ({"sentence": "tau flortaucipir"}, ["1", "2"])]:
        found = client.get("/api/v1/recommend", asked).json()["results"]
        assert sorted(each["pmid"] for each in found) == expected


def test_themes_reasons_duplicates_and_retractions(me, shelf):
    again = article(33, TEXTS[3][0], TEXTS[3][1] + " Reprinted.")
    shelf.add(xml(again, *retraction(5)), until="encoded")
    found = me.client.get("/api/v1/recommend", {"like": [1, 2, 11]}).json()["results"]
    pmids = [int(each["pmid"]) for each in found]
    assert sorted(pmids) in ([3, 4, 12], [4, 12, 33])
    assert pmids[1] == 12
    [reason] = found[1]["reasons"]
    assert (reason["kind"], reason["about"]) == ("liked", TEXTS[11][0])
    assert {each["name"] for each in reason["concepts"]} == {"Aspirin", "Myocardial Infarction"}
    assert me.client.get("/api/v1/recommend", {"like": 1, "dislike": 1}).status_code == 400


def test_feedback_changes_the_feed_at_once_and_can_be_undone(me):
    interest = me.interest(sentence=TAU)
    before, where = me.feed(interest), {"interest": interest.pk, "show": 10}
    for action, undo in [("like", "unrate"), ("dislike", "unrate"), ("hide", "unhide")]:
        page = me.react(4, action, **where).text
        assert f'value="{undo}"' in page
        assert TEXTS[2][0].split()[1] in page
        after = me.feed(interest)
        assert sorted(after) == [1, 2, 3, 5]
        # Both papers are on mice.
        if action == "like":
            assert after.index(5) < [each for each in before if each != 4].index(5)
        elif action == "dislike":
            assert after[-1] == 5
        me.react(4, undo, **where)
        assert me.feed(interest) == before
    me.react(1, "save", **where)
    me.react(2, "open")
    me.client.post(f"/interests/{interest.pk}/seen/?ids={me.library.paper(3).id}")
    assert sorted(me.feed(interest)) == [4, 5]
    me.client.post(f"/interests/{interest.pk}/seen/?ids={me.library.paper(3).id}", {"undo": ""})
    assert sorted(me.feed(interest)) == [3, 4, 5]


def test_one_click_likes_a_paper_in_the_interest_that_it_fits(me):
    tau = me.interest(sentence=TAU)
    me.react(1, "like")
    me.react(11, "like")
    aspirin = me.user.interests.last()
    assert [each.ratings.get().paper.pmid for each in (tau, aspirin)] == [1, 11]
    assert "Liked in" in me.client.get("/?q=aspirin").text
    me.react(11, "like", interest=tau.pk, **{"from": aspirin.pk})
    assert me.user.interests.get().ratings.count() == 2


def test_papers_are_new_until_the_visit_after_the_one_that_showed_them(me, shelf):
    interest = me.interest(sentence=TAU)

    def visit_and_leave():
        me.client.post(f"/interests/{interest.pk}/visited/")
        Interest.objects.update(visited=timezone.now() - timedelta(hours=1))

    shelf.add(xml(*records(6, 22)))
    visit_and_leave()
    # Its stages were not done, so it may have been out of sight.
    shelf.add(xml(*records(7)), until="encoded")
    assert sorted(me.feed(interest, "new")) == [6, 7]
    assert "New since your last visit" in me.client.get("/").text
    assert "2 new" in me.client.get("/interests/news/").text
    me.client.post(f"/interests/{interest.pk}/visited/")
    assert sorted(me.feed(interest, "new")) == [6, 7]
    visit_and_leave()
    assert me.feed(interest, "new") == []
    assert {6, 7} < {*me.feed(interest)}


def test_papers_that_the_library_lacks_count_and_stay_private(me, shelf, pubmed):
    def ris(pmid):
        return "TY  - JOUR\nTI  - {}\nAB  - {}\nER  - \n".format(*TEXTS[pmid])

    upload = SimpleUploadedFile("zotero.ris", (ris(6) + ris(1)).encode("utf-16"))
    interest = me.interest(files=upload)
    assert interest.ratings.get().paper.pmid == 1
    assert interest.own_papers.get().vector
    assert len(shelf.papers()) == 8
    shelf.add(xml(*records(6)), until="encoded")
    assert me.feed(interest, "new") == []
    assert "not in the library" in me.client.get(f"/interests/{interest.pk}/edit/").text

    assert {*me.feed(me.interest(ids="103"))} <= {11, 12}
    assert 12 in me.feed(me.user.interests.last())


@pytest.mark.parametrize(
    ("form", "why"),
    [
        ({}, "Give a sentence"),
        ({"ids": "999"}, "PubMed has no such record"),
        ({"ids": "tau"}, "neither a PMID nor a DOI"),
        ({"concepts": "xylophone"}, "No concept is called"),
        ({"q": "(tau AND"}, "never closed"),
        ({"is_alert": 1, "sentence": "tau"}, "An alert needs a search"),
        ({"sentence": "a" * 5001}, "limit of 5,000"),
        ({"files": SimpleUploadedFile("a.pdf", b"%PDF")}, "this is a PDF"),
    ],
)
def test_bad_input_is_named_and_what_was_typed_stays(
    library, client, researcher, pubmed, form, why
):
    library.add(xml(*records(1)), until="annotated")
    client.force_login(researcher)
    response = client.post("/interests/new/", form | {"name": "<b>mine"})
    assert response.status_code == 400
    assert why in str(response.context["refusal"])
    assert 'value="&lt;b&gt;mine"' in response.text
    assert not Interest.objects.exists()


def test_editing_keeps_what_was_not_changed(me):
    form = {"q": "tau", "drop": "meaning", "corpus": "main", "filter": "abstract:yes"}
    interest = me.interest(**form, concepts="aspirin", year_from=2001)
    before = me.client.get(f"/api/v1/interests/{interest.pk}").json()
    shown = me.client.get(f"/interests/{interest.pk}/edit/").context["given"]
    me.client.post(f"/interests/{interest.pk}/edit/", dict(shown.lists()))
    assert me.client.get(f"/api/v1/interests/{interest.pk}").json() == before
    assert (before["search_options"], before["in_digest"]) == ({"drop": ["meaning"]}, True)


def test_a_closed_corpus_leaves_the_feed_and_a_private_copy_is_the_same_paper(me, shelf):
    lab = Group.objects.create(name="lab")
    Corpus.objects.create(name="closed", visibility="group", group=lab)
    me.user.groups.add(lab)
    everywhere, there = me.interest(ids="1"), me.interest(sentence=TAU, corpus="closed")
    me.react(2, "hide")
    shelf.add(xml(*records(2, 6)), "closed")
    shelf.add(jsonl({"pmid": 2, "keywords": ["ours"]}), "closed", until="encoded")
    assert me.feed(everywhere, "new") == me.feed(there, "new") == [6]
    me.user.groups.clear()
    assert me.feed(everywhere, "new") == me.feed(there, "new") == me.feed(there) == []
    shown = me.client.get(f"/interests/{there.pk}/edit/").context["given"]
    me.client.post(f"/interests/{there.pk}/edit/", dict(shown.lists()))
    assert me.feed(there) == []


def test_the_admin_decides_who_may_follow_a_topic(me, colleague, shelf, pubmed, admin_client):
    mine, theirs = (each.interest(sentence="What about statins?") for each in (me, colleague))
    assert me.client.get(mine.get_absolute_url()).context["query"] == "statins"

    def follow(person, interest):
        address = f"/interests/{interest.pk}/change/"
        return person.client.post(address, {"query": "statins"}, follow=True).text

    assert "an admin has allowed" in follow(me, mine)
    admin_client.post("/people/following/", {"everyone": "on"})
    assert "PubMed has 1 paper" in follow(me, mine)
    follow(colleague, theirs)
    shelf.finish(Import.objects.get(follow__query="statins"), until="encoded")
    assert me.feed(mine, "new") == [104]
    assert not Event.objects.exclude(by=None).exists()
    me.client.post(f"/interests/{mine.pk}/change/", {"delete": 1})
    assert Follow.objects.exists()
    colleague.client.post(f"/interests/{theirs.pk}/change/", {"unfollow": 1})
    assert not Follow.objects.exists()

    follow(colleague, theirs)
    admin_client.post("/people/following/", {})
    following.stop_those_not_allowed()
    assert not Follow.objects.exists()

    admin_client.post("/people/following/", {"everyone": "on"})
    submit.keep_current(Corpus.objects.get(name=following.CORPUS), None, 7, "statins")
    follow(colleague, theirs)
    colleague.client.post(f"/interests/{theirs.pk}/change/", {"unfollow": 1})
    assert Follow.objects.values_list("every_days", "limit").get() == (7, 0)


@given(st.integers(2, 6), st.integers(0, 10**6))
def test_themes_are_scipys_average_linkage(count, seed):
    pairs = np.random.default_rng(seed).uniform(0, 0.6, count * (count - 1) // 2)
    labels = fcluster(linkage(1 - pairs, "average"), 1 - themes.SAME_THEME, "distance")
    expected = sorted(np.flatnonzero(labels == each).tolist() for each in set(labels))
    assert sorted(themes.themes_in(squareform(pairs), leading=1)) == expected


@given(st.lists(st.integers(1, 200), min_size=1, max_size=6))
def test_every_theme_is_on_the_first_page(sizes):
    lists = [[(theme, place) for place in range(20)] for theme in range(len(sizes))]
    turns = list(themes.in_turns(lists, sizes))
    assert sorted(turns, key=lambda each: each[0]) == [each for own in lists for each in own]
    assert {theme for theme, _ in turns[:10]} == set(range(len(sizes)))


@given(st.integers(0, 5000))
def test_a_sample_of_many_likes_has_the_latest_and_the_oldest(count):
    likes = list(range(count))
    sample = taste.spread(likes)
    assert len(sample) <= taste.MOST_LIKED
    assert (sample[:40], sample[-1:]) == (likes[:40], likes[-1:])
    assert sample == likes or count > taste.MOST_LIKED
