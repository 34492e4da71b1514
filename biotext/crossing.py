"""Mentions may nest, but a page cannot show two that cross."""

from biotext.annotation import TOPIC
from biotext.entities import Found

# Of two that cross, the lesser gives way. All other types come first.
LESSER = {"Phenotype": 1, TOPIC: 2}
LONGEST_GROWN = 120


def uncrossed(found: list[Found]) -> list[Found]:
    """In order. A phenotype grows to hold what it crosses; anything else that gives way goes."""
    kept: list[Found] = []
    for group in overlapping(found):
        if len(group) == 1 or all(each[:2] == group[0][:2] for each in group):
            kept += group
            continue
        chosen: list[Found] = []
        for each in sorted(group, key=lambda each: LESSER.get(each.type, 0)):
            if fitted := fit(each, chosen):
                chosen.append(fitted)
        kept += in_order(chosen)
    return kept


def in_order(found: list[Found]) -> list[Found]:
    return sorted(dict.fromkeys(found), key=lambda each: (each.start, -each.end))


def overlapping(found: list[Found]) -> list[list[Found]]:
    groups: list[list[Found]] = []
    end = 0
    for each in in_order(found):
        if each.start >= end:
            groups.append([])
        groups[-1].append(each)
        end = max(end, each.end)
    return groups


def fit(mention: Found, others: list[Found]) -> Found | None:
    start, end = mention[:2]
    while crossed := [
        each
        for each in others
        if each.start < start < each.end < end or start < each.start < end < each.end
    ]:
        start, end = min(start, crossed[0].start), max(end, crossed[0].end)
        if mention.type != "Phenotype" or end - start > LONGEST_GROWN:
            return None
    return Found(start, end, *mention[2:])
