"""Colleagues, named by their usernames or addresses."""

import re

from django.db.models import Q

from corpus.errors import Refusal
from litrec.models import User

MOST = 200
# As a mail program writes an address.
WITH_A_NAME = re.compile(r'(?:^|(?<=[,;>]))\s?(?:"[^"]{0,100}")?[^,;<>]{0,100}<([^<>]{1,254})>')


def people_named(text: str) -> list[User]:
    names = list(dict.fromkeys(re.findall(r"[^\s,;\0]+", WITH_A_NAME.sub(r" \1 ", text))))
    if len(names) > MOST:
        raise Refusal(f"Name up to {MOST} people.")
    people = []
    for name in names:
        known = Q(username__iexact=name) | Q(email__iexact=name, email_confirmed=True)
        if not (person := User.objects.filter(known).first()):
            raise Refusal(f"No account has the username or the confirmed address “{name[:80]}”.")
        people.append(person)
    return list(dict.fromkeys(people))
