import re

from django.test import Client

PASSWORD = "long enough phrase"


def join(url, username, client=None, **fields):
    form = {"username": username, "password1": PASSWORD, "password2": PASSWORD, **fields}
    return (client or Client()).post(url, form)


def sign_in(name, password=PASSWORD, address="192.0.2.1", client=None):
    form = {"username": name, "password": password}
    return (client or Client()).post("/sign-in/", form, REMOTE_ADDR=address)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def is_signed_in(client):
    return client.get("/account/").status_code == 200


def shown_links(response):
    return re.findall(r'<code class="secret">(.*?)</code>', response.text)
