"""Behind a proxy that ends TLS, behind one for downloads, and with nothing to fetch."""

import re
import ssl

import pytest
import requests
import trustme

from tests.litrec.people.steps import PASSWORD
from tests.litrec.serving import eventually, joined, serving, status
from tests.mail import free_port
from tests.samples import PAPERS, vocabulary_file, xml

RECORD_CONNECTIONS = """
import os, sys
def note(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo"):
        place = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open(os.path.dirname(__file__) + "/connections", "a") as log:
            print(place, file=log)
sys.addaudithook(note)
"""


def through_proxy(shell, url):
    shell.env = {name: value for name, value in shell.env.items() if "proxy" not in name.lower()}
    shell.env |= {"HTTP_PROXY": url, "HTTPS_PROXY": url}


def test_the_deployment_check_is_clean_behind_tls(bare_shell):
    bare_shell.env["LITREC_BASE_URL"] = "https://litrec.example.org"
    assert "no issues" in bare_shell.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_behind_a_proxy_that_ends_tls(bare_shell):
    public, port = "https://litrec.example.org", free_port()
    bare_shell.env["LITREC_BASE_URL"] = public

    def ask(path, form=None, **headers):
        usual = {"Host": "litrec.example.org", "X-Forwarded-Proto": "https", "Origin": public}
        token = "a" * 32
        return requests.request(
            "POST" if form else "GET",
            f"http://127.0.0.1:{port}{path}",
            data=form and form | {"csrfmiddlewaretoken": token},
            cookies={"litrec_csrf": token},
            headers=usual | {name.replace("_", "-"): value for name, value in headers.items()},
            allow_redirects=False,
        )

    with serving(bare_shell, "--no-workers", port=port) as site:
        form = {"username": "admin", "password1": PASSWORD, "password2": PASSWORD}
        made = ask(site["setup_link"].removeprefix(public), form)
        assert [cookie.secure for cookie in made.cookies] == [True, True]
        assert "max-age" in made.headers["Strict-Transport-Security"]
        assert ask("/x", X_Forwarded_Proto="http").headers["Location"] == f"{public}/x"
        assert ask("/health", Host="192.0.2.1", X_Forwarded_Proto="http").ok
        guess = {"username": "admin", "password": "wrong"}
        # What a client itself claims comes first in the header, and is not believed.
        senders = [*(f"198.51.100.{n}, 192.0.2.1" for n in range(6)), "192.0.2.2"]
        answers = [ask("/sign-in/", guess, X_Forwarded_For=each).status_code for each in senders]
        assert answers == [200] * 5 + [429, 200]


def test_downloads_go_through_the_proxy(bare_shell, web_server):
    web_server.answer = vocabulary_file
    through_proxy(bare_shell, web_server.url)
    bare_shell.env |= {"LITREC_DOWNLOADS": "", "LITREC_ENCODER": "some/model"}
    bare_shell.env |= {"HF_ENDPOINT": "http://127.0.0.1:1/hub", "HF_HOME": "hub-cache"}
    assert "MeSH could not" not in bare_shell.run("setup", status=1).stderr
    asked = " ".join(path for path, _ in web_server.requests)
    assert "http://127.0.0.1:1/desc" in asked
    assert re.search(r"http://127.0.0.1:1/hub/\S*some/model", asked)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_downloads_trust_the_institutions_authority(shell, web_server, variable):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    web_server.socket = context.wrap_socket(web_server.socket, server_side=True)
    web_server.answer = vocabulary_file
    shell.env = {
        name: value for name, value in shell.env.items() if not re.search("SSL|_CA_", name)
    }
    shell.env |= {
        "LITREC_DOWNLOADS": "",
        "LITREC_MESH_URL": (url := web_server.url.replace(":", "s:", 1)),
    }
    shell.env |= {"LITREC_HGNC_URL": f"{url}/hgnc", "LITREC_HPO_URL": f"{url}/hp.obo"}
    assert "its certificate is not trusted" in shell.run("setup", status=1).stderr
    shell.env[variable] = shell.write("authority.pem", authority.cert_pem.bytes().decode())
    assert "Ready" in shell.run("setup").stdout


def test_with_its_models_at_hand_litrec_calls_nobody(shell, web_server):
    through_proxy(shell, web_server.url)  # For libraries that connect from native code.
    shell.write("sitecustomize.py", RECORD_CONNECTIONS)
    shell.env |= {"PYTHONPATH": str(shell.folder), "HOME": str(home := shell.folder / "home")}
    (connections := shell.folder / "connections").touch()
    with serving(shell, shell.write("papers.xml", xml(*PAPERS))) as site:
        admin = joined(site["setup_link"])
        eventually(lambda: status(admin, site)["index"]["vectors"] == 6)
        assert all(
            admin.get(site["url"] + path).ok for path in ("/?q=tau", "/papers/1/", "/status/")
        )
    assert web_server.requests == []
    # Waitress looks up its default address for listening.
    assert set(connections.read_text().split()) <= {"127.0.0.1", "0.0.0.0"}
    assert not home.exists()


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("DATABASE_URL", "mysql://u:hush@127.0.0.1/x", "DATABASE_URL must look like"),
        ("DATABASE_URL", "postgres://u:hush#1@127.0.0.1/x", "percent-encoded"),
        ("DATABASE_URL", "postgres://u:hush@127.0.0.1:1/x", "the database cannot be used"),
        ("DATABASE_URL", "postgres://u:hush@127.0.0.1:1", "the database's name"),
        ("LITREC_TRUSTED_PROXY", "127.0.0.0/8", "one IP address"),
        ("EMAIL_URL", "smtp://", "must name the mail server"),
        ("REDIS_URL", "hush@127.0.0.1", "REDIS_URL must look like"),
        ("EMAIL_URL", "imap://u:hush@127.0.0.1", "EMAIL_URL must look like"),
    ],
)
def test_a_wrong_address_is_named_without_its_password(bare_shell, name, value, message):
    bare_shell.env[name] = value
    said = bare_shell.run("status", status=1).stderr
    assert message in said
    assert "hush" not in said
