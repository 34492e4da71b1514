import pytest
from hypothesis import given
from hypothesis import strategies as st

from litrec.feeds.sentences import MOST_LINES, topics_in


@pytest.mark.parametrize(
    ("typed", "topics"),
    [
        ("Please keep me up to date on TREM2", ["TREM2"]),
        ("I work on prions and would like to keep up with the field", ["prions"]),
        ("I’m interested in learning disabilities", ["learning disabilities"]),
        ("I care about palliative care", ["palliative care"]),
        ("We are interested in S. aureus infections. Thanks!", ["S. aureus infections"]),
        (
            "My lab studies sleep; gut microbiome\nshift work",
            ["sleep", "gut microbiome", "shift work"],
        ),
    ],
)
def test_talk_about_a_topic_is_left_out(typed, topics):
    assert [each.text for each in topics_in(typed)] == topics


@pytest.mark.parametrize(
    "typed",
    [
        "care of the elderly",
        "learning in octopuses",
        "ME in children",
        "iodine and I-131",
        "papers",
    ],
)
def test_a_topic_made_of_everyday_words_stays_whole(typed):
    assert topics_in(typed) == [(typed, [])]


def test_what_is_ruled_out_is_no_part_of_the_topic():
    assert topics_in("tau PET, but not in mice or rats") == [("tau PET", ["in mice", "rats"])]


@given(st.lists(st.sampled_from([*"I on tau not but ; . , ( and except \n é".split(" "), " "])))
def test_any_text_gives_a_few_topics_that_are_not_blank(pieces):
    topics = topics_in(" ".join(pieces))
    assert len(topics) <= MOST_LINES
    assert all(each.text.strip() and all(each.unwanted) for each in topics)
