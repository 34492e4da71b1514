import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.litrec.feeds.papers import FIRST, TEXTS, records
from tests.litrec.feeds.papers import TAU as ON_TAU
from tests.litrec.screening.records import QUESTION, is_relevant, made_up, unlabelled
from tests.litrec.serving import eventually, serving
from tests.samples import AMYLOID, PAPERS, TAU, article, xml
from tests.search import chemistry
from tests.search.conftest import PAPERS as INDEXED

expect.set_options(timeout=120_000)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        names = ["chromium", "chromium-browser", "google-chrome"]
        path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(path).exists() and not os.environ.get("CI"):
            pytest.skip("there is no Chromium")
        page = playwright.chromium.launch(executable_path=path).new_page()
        complaints = []
        page.on("pageerror", complaints.append)
        page.on("dialog", complaints.append)
        page.on("console", lambda line: line.type == "error" and complaints.append(line.text))
        yield page
        assert complaints == []


def choose_name_and_password(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill("a long enough phrase")
    page.get_by_label("Password confirmation").fill("a long enough phrase")
    page.keyboard.press("Enter")


def create_the_admin(page, site):
    page.goto(site["setup_link"])
    choose_name_and_password(page, "admin")
    expect(page.get_by_role("heading", name="Your library is empty")).to_be_visible()


def test_upload_search_read_and_follow_a_similar_paper(shell, page):
    files = [shell.folder / "one.xml.gz", shell.folder / "two.xml"]
    files[0].write_bytes(gzip.compress(xml(*PAPERS[:3]).encode()))
    files[1].write_text(xml(*PAPERS[3:]))
    with serving(shell) as site:
        create_the_admin(page, site)
        page.get_by_label("Files").set_input_files(files)
        page.locator("#upload-follow").select_option("No")
        page.get_by_role("button", name="Upload and import").click()
        expect(page.get_by_text("Finished")).to_be_visible()

        page.get_by_role("link", name="Search", exact=True).click()
        page.get_by_label("Search the library").fill("myo")
        expect(page.locator("#suggestions li").first).to_contain_text("Myocardial Infarction")
        page.get_by_label("Search the library").fill("tau PET in preclinical Alzheimer's disease")
        page.keyboard.press("Enter")
        first = page.locator(".results li").first
        expect(first.locator("h2")).to_have_text(TAU)
        expect(first.locator("h2 .disease mark").first).to_have_text("Alzheimer")

        first.locator("h2 a").click()
        expect(page.locator("h1")).to_have_text(TAU)
        page.locator(".similar a").first.click()
        expect(page.locator("h1")).to_have_text(AMYLOID)
        page.go_back()
        page.go_back()
        page.get_by_label("To year").fill("2019")
        page.get_by_role("button", name="Apply filters").click()
        expect(first.locator("h2")).to_have_text(AMYLOID)

        page.set_viewport_size({"width": 360, "height": 700})
        for path in (
            "/?q=<script>alert(1)</script>",
            "/papers/1/",
            "/corpora/",
            "/add/",
            "/imports/1/",
            "/account/",
        ):
            page.goto(site["url"] + path)
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
        page.goto(f"{site['url']}/api/v1/docs")
        expect(page.get_by_text(re.compile("/api/v1/similar")).first).to_be_visible()


def test_fetch_a_topic_and_correct_a_paper(shell, page, pubmed):
    shell.env["LITREC_EUTILS_URL"] = pubmed.url
    with serving(shell) as site:
        create_the_admin(page, site)
        page.get_by_label("Topic").fill("any")
        page.keyboard.press("Enter")
        expect(page.get_by_text("PubMed has 6 papers")).to_be_visible()
        page.get_by_role("button", name="Fetch from PubMed").click()
        expect(page.get_by_text("Finished")).to_be_visible()
        page.get_by_role("link", name="Browse these papers").click()
        expect(page.get_by_text("6 papers, newest first")).to_be_visible()
        expect(page.get_by_label("any", exact=True)).to_be_checked()

        page.get_by_role("link", name=TAU).click()
        page.get_by_role("link", name="Curate").click()
        page.get_by_label("Title").fill("A corrected title")
        page.get_by_role("button", name="Save the corrections").click()
        expect(page.get_by_text("Go back to what the sources say")).to_contain_text(
            re.compile(": title$")
        )
        page.get_by_role("link", name="any", exact=True).click()
        expect(page.get_by_text("Every day")).to_be_visible()
        page.set_viewport_size({"width": 360, "height": 700})
        for path in (
            "/corpora/1/",
            "/corpora/1/settings/",
            "/corpora/1/history/",
            "/papers/1/curate/",
        ):
            page.goto(site["url"] + path)
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path


def test_from_an_invitation_to_a_colleagues_first_search(shell, page, mail_server):
    shell.env["EMAIL_URL"] = mail_server.url
    with serving(shell) as site:
        create_the_admin(page, site)
        shell.run("import", shell.write("papers.xml", xml(*PAPERS)))
        page.get_by_role("link", name="Status").click()
        expect(page.get_by_text("Everything is running")).to_be_visible()
        page.get_by_label("E-mail address").fill("admin@example.org")
        page.get_by_role("button", name="Send a test mail").click()
        expect(page.get_by_text("has accepted a test mail")).to_be_visible()

        page.get_by_role("link", name="People").click()
        page.get_by_role("link", name="Invite people").click()
        page.get_by_label("Addresses").fill("Test Colleague <new@example.org>")
        page.get_by_role("button", name="Mail the invitations").click()
        [link] = eventually(lambda: mail_server.links_to("new@example.org"))
        page.set_viewport_size({"width": 360, "height": 700})
        for path in ("/people/", "/people/invite/", "/people/1/", "/groups/", "/status/"):
            page.goto(site["url"] + path)
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path

        page.get_by_role("button", name="Sign out").click()
        page.goto(link)
        choose_name_and_password(page, "new")
        page.get_by_label("Search the library").fill("tau PET")
        page.keyboard.press("Enter")
        expect(page.locator(".results h2").first).to_have_text(TAU)


def test_switch_entity_types_open_a_concept_and_annotate_a_note(bare_shell, page):
    title = "Aspirin in Alzheimer's disease of the brain"
    name = bare_shell.write("papers.xml", xml(article(1, title, f"{title}.")))
    bare_shell.run("import", name, "--until", "annotated")
    mentions = [[11, 43, "Disease", "MESH:D000544"], [38, 43, "Anatomy", "MESH:D001921"]]
    bare_shell.python(
        "from corpus.models import PaperAnnotation as Stored; "
        f"Stored.objects.update(content={json.dumps({'mentions': mentions})!r})"
    )
    with serving(bare_shell, "--no-workers") as site:
        page.goto(site["setup_link"])
        choose_name_and_password(page, "admin")
        page.get_by_role("link", name="Browse the").click()
        page.locator(".results h2 a").click()
        brain = page.locator("h1 .anatomy")
        expect(brain.get_by_role("link")).to_have_attribute("href", re.compile("D001921"))
        page.get_by_role("checkbox", name="Anatomy").press("Space")
        expect(brain).to_have_css("border-bottom-width", "0px")
        page.reload()
        expect(page.get_by_role("checkbox", name="Anatomy")).not_to_be_checked()
        page.get_by_role("checkbox", name="Disease").uncheck()
        expect(page.locator("h1").get_by_role("link")).to_have_count(0)
        page.get_by_role("checkbox", name="Disease").check()
        brain.click()
        expect(page.locator("h1")).to_have_text("Alzheimer Disease")

        page.get_by_label("A name as papers write it").fill("senile decay")
        page.get_by_role("button", name="Add as a synonym").click()
        expect(page.get_by_text("Synonym: “senile decay”")).to_be_visible()
        page.set_viewport_size({"width": 360, "height": 700})
        page.get_by_role("link", name="Annotate", exact=True).click()
        page.get_by_label("clinical note").fill("A note\nShe took aspirin.")
        page.get_by_role("button", name="Annotate").click()
        page.locator(".as-typed").get_by_role("link", name="aspirin").click()
        expect(page.locator("h1")).to_have_text("Aspirin")
        for path in ("/concepts/MESH:D000544/", "/concepts/", "/annotate/", "/names/"):
            page.goto(site["url"] + path)
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path


def test_a_librarian_pastes_narrows_and_combines(bare_shell, page):
    bare_shell.run("import", bare_shell.write("a.nbib", "".join(INDEXED)), "--until", "annotated")
    with serving(bare_shell, "--no-workers") as site:
        page.goto(site["setup_link"])
        choose_name_and_password(page, "admin")
        box, summary = page.get_by_label("Search the library"), page.locator(".summary")
        box.fill("1. exp Dementia/\n2. tau.ti.\n3. 1 or 2")
        page.keyboard.press("Enter")
        expect(page.locator(".strategy button")).to_have_text(["2", "3", "3"])
        expect(summary).to_contain_text("#1")

        page.get_by_role("checkbox", name="Review").check()
        expect(summary).to_contain_text("1 result of line 3")
        expect(summary).to_contain_text("#2")
        page.go_back()
        expect(page.get_by_role("checkbox", name="Review")).not_to_be_checked()
        bars = [page.locator(f".histogram [data-year='{n}']") for n in (2018, 2021)]
        bars[0].drag_to(bars[1])
        expect(page.get_by_label("Filters in use")).to_contain_text("2018–2021")
        expect(summary).to_contain_text("2 results")
        page.get_by_role("link", name="Remove Years").click()

        box.fill("#1 NOT #2 AND mic")
        expect(page.locator("#suggestions li").first).to_contain_text("Mice")
        page.keyboard.press("ArrowDown")
        page.keyboard.press("Enter")
        expect(box).to_have_value('#1 NOT #2 AND "Mice"[species:noexp]')
        page.keyboard.press("Enter")
        expect(page.locator(".results h2 mark")).to_have_text(["Tau", "mice"])

        page.get_by_role("link", name="Query builder").click()
        page.get_by_label("Field").first.select_option("Author")
        page.get_by_label("Terms").first.fill("Sample M")
        expect(page.locator("#built")).to_have_text("sample m[au]")
        page.keyboard.press("Enter")
        expect(summary).to_contain_text("2 results")
        page.set_viewport_size({"width": 360, "height": 700})
        for path in ("/builder/", "/help/", "/searches/", "/?q=exp+Dementia/%0A1+or+tau.ti."):
            page.goto(site["url"] + path)
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path


def test_from_a_new_account_to_a_digest_with_the_right_new_paper(shell, page, mail_server):
    shell.env["EMAIL_URL"] = mail_server.url
    shell.run("import", shell.write("first.xml", xml(*records(*FIRST))))
    liked = shell.json("recommend", "--like", 11, "--dislike", 1)["results"]
    assert [(each["pmid"], each["reasons"][0]["kind"]) for each in liked] == [("12", "liked")]
    with serving(shell) as site:
        page.goto(site["setup_link"])
        page.get_by_label("E-mail address").fill("reader@example.org")
        choose_name_and_password(page, "reader")
        page.get_by_label("What do you care about?").fill(ON_TAU)
        page.keyboard.press("Enter")
        papers = page.locator(".picks > li")
        expect(papers).to_have_count(5)
        page.wait_for_load_state()
        for key, left in [("j", 5), ("m", 4), ("x", 3), ("u", 4), ("s", 3), ("l", 2)]:
            page.keyboard.press(key)
            expect(papers).to_have_count(left)
        for key, left in [("n", 0), ("u", 2)]:
            page.keyboard.press(key)
            expect(papers).to_have_count(left)
        expect(papers.first.get_by_label("Why")).to_contain_text("Like ")

        page.get_by_role("link", name="e-mail digest").click()
        page.get_by_role("button", name="Mail me a link").click()
        page.goto(eventually(lambda: mail_server.links_to("reader@example.org"))[0])
        page.get_by_role("button", name="Confirm").click()
        shell.run("import", shell.write("later.xml", xml(*records(6, 22))))
        page.get_by_role("button", name="Send what is new now").click()
        [digest] = eventually(lambda: mail_server.messages[1:])
        text = digest.get_body("plain").get_content()
        assert digest["Subject"] == "litrec: 1 new paper"
        page.goto(re.search(r"http\S+/papers/\d+/", text)[0])
        expect(page.locator("h1")).to_have_text(TEXTS[6][0])
        page.get_by_role("button", name="Save").first.click()
        page.get_by_role("link", name="Saved papers").click()
        page.get_by_label("Your note").first.fill("For the journal club")
        page.keyboard.press("Tab")
        expect(page.locator("output").first).to_have_text("Saved.")
        assert shell.json("digests", "--now") == {"sent": 0, "nothing_new": 1, "failed": 0}

        page.set_viewport_size({"width": 360, "height": 700})
        for path in ("/", "/interests/1/", "/interests/1/edit/", "/lists/1/", "/similar/?ids=1"):
            page.goto(site["url"] + path)
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path


def test_two_reviewers_go_from_files_through_a_conflict_to_the_report(shell, page):
    rows = made_up(6, every=3)
    files = [
        shell.write("one.csv", unlabelled(rows[:4])),
        shell.write("two.csv", unlabelled(rows[3:])),
    ]

    def press(page, key):
        expect(page.locator("#desk")).to_have_attribute("aria-busy", "false")
        page.keyboard.press(key)

    def title_on(page):
        expect(page.locator("#desk")).to_have_attribute("aria-busy", "false")
        return page.locator("#card h2").inner_text()

    with serving(shell) as site:
        create_the_admin(page, site)
        account = "User.objects.create_user('second', password='phrase')"
        shell.python(f"from litrec.models import User; {account}")
        page.get_by_role("link", name="Reviews").click()
        page.get_by_role("link", name="New review").click()
        page.get_by_label("The question").fill(QUESTION)
        page.get_by_label("Inclusion criteria").fill("Trials of <aspirin>")
        page.get_by_label("Two people").check()
        page.get_by_label("Colleagues").fill("second")
        page.get_by_role("button", name="Start the review").click()
        page.get_by_label("Files").set_input_files([shell.folder / each for each in files])
        page.get_by_role("button", name="Upload", exact=True).click()
        page.get_by_role("link", name="Screen the 6 records").click()
        expect(page.get_by_text("Trials of <aspirin>")).to_be_visible()

        disputed, include = title_on(page), page.get_by_role("button", name="Include")
        place = include.bounding_box()
        include.dblclick()
        expect(page.locator("#saving")).to_contain_text("You have decided 1 ")
        press(page, "u")
        assert title_on(page) == disputed
        press(page, "n")
        page.keyboard.type("Worth a look")
        page.keyboard.press("Escape")
        press(page, "i")
        for _ in range(5):
            title_on(page)
            assert include.bounding_box() == place
            press(page, "i" if is_relevant(title_on(page)) else "1")
        assert title_on(page) == "Nothing is left for you to screen"

        other = page.context.browser.new_context().new_page()
        other.goto(page.url)
        other.get_by_label("Username").fill("second")
        other.get_by_label("Password").fill("phrase")
        other.keyboard.press("Enter")
        assert title_on(other) == disputed
        assert "Worth a look" not in other.content()
        # A decision made without a connection outlasts its page.
        other.context.set_offline(True)
        press(other, "e")
        expect(other.locator("#saving")).to_contain_text("Not saved yet")
        context = other.context
        other.close()
        context.set_offline(False)
        (other := context.new_page()).goto(page.url)
        for _ in range(5):
            press(other, "i" if is_relevant(title_on(other)) else "e")
        expect(other.locator("#saving")).to_contain_text("You have decided 6 ")

        page.get_by_role("link", name="Conflicts").click()
        page.evaluate("() => { window.confirm = () => true }")
        page.get_by_role("button", name="Lift the blind").click()
        expect(page.get_by_text("agree on 83% of 6")).to_be_visible()
        page.get_by_role("link", name="Resolve 1").click()
        assert title_on(page) == disputed
        expect(page.get_by_label("Decisions")).to_contain_text("second: Excluded")
        press(page, "i")
        assert title_on(page) == "No conflict or maybe is left"

        page.get_by_role("link", name="Report").click()
        diagram = page.get_by_alt_text(
            re.compile(r"identified \(n.=.7\).*sought for retrieval \(n.=.[23]\)")
        )
        expect(diagram).not_to_have_js_property("naturalWidth", 0)
        with page.expect_download() as download:
            page.get_by_role("link", name="CSV").click()
        first = Path(download.value.path()).read_text().splitlines()[1]
        assert disputed in first
        assert '"admin: Worth a look","","1","include"' in first

        page.set_viewport_size({"width": 360, "height": 700})
        for path in (
            "",
            "sources/",
            "screen/?stage=2",
            "records/",
            "duplicates/",
            "report/",
            "settings/",
        ):
            page.goto(f"{site['url']}/reviews/1/{path}")
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path


def test_from_two_groups_to_a_paper_that_names_only_their_members(shell, page):
    shell.run("import", shell.write("chemistry.jsonl", chemistry.records()), "--until", "annotated")
    answer = shell.json("compounds", "aryl bromide + boronic acid", "--limit", 1)
    assert (answer["total"], answer["results"][0]["matches"][0]["kind"]) == (4, "member")
    assert "Did you mean “aryl bromide”" in shell.run("compounds", "aryl bormide", status=1).stderr
    with serving(shell, "--no-workers") as site:
        page.goto(site["setup_link"])
        choose_name_and_password(page, "admin")
        page.get_by_role("link", name="Compounds", exact=True).click()
        page.get_by_label("Compounds, groups or a reaction").fill("aryl bromide + boronic acid")
        page.keyboard.press("Enter")
        expect(page.locator(".results > li")).to_have_count(4)
        page.get_by_label("THF").check()
        expect(page.locator(".results > li")).to_have_count(1)
        members = page.locator(".results mark.member")
        expect(members).to_have_text(["4-Bromoanisole", "phenylboronic acid"])
        expect(page.locator(".parts img, .scheme img")).to_have_count(5)
        page.wait_for_load_state("networkidle")
        assert page.evaluate("() => [...document.images].every(each => each.naturalWidth > 20)")

        page.get_by_role("link", name="4-methoxybiphenyl").click()
        expect(page.get_by_role("heading", name="Reported to be made from")).to_be_visible()
        page.set_viewport_size({"width": 360, "height": 700})
        for path in ("compound/?q=PhB(OH)2", "compounds/", "compounds/?q=ArBr&view=conditions"):
            page.goto(f"{site['url']}/{path}")
            assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, path
