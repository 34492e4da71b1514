"""Made-up records for a review on aspirin. The texts are test data, not findings."""

import csv
import io
import random

QUESTION = "Does aspirin prevent a second myocardial infarction?"
RELEVANT = "aspirin infarction randomised placebo mortality coronary platelet bleeding".split()
OTHERS = "maize soil gulls cliffs retina hip fracture insurance anxiety school leaves rats".split()
FILLER = "study results group level effect analysis method sample increase change".split()


def made_up(count, every=10):
    """Each with its number at the start of its title. One in `every` is relevant."""
    chance = random.Random(count)

    def row(number):
        topic = RELEVANT if (is_relevant := number % every == every - 1) else OTHERS
        words = chance.sample(topic, 4) + chance.sample(FILLER, 4)
        return {
            "pmid": 1000 + number,
            "title": f"{number} {' '.join(words[:3])}",
            "abstract": " ".join(chance.choices(words, k=30)),
            "label_included": int(is_relevant),
        }

    return list(map(row, range(count)))


def as_csv(rows):
    file = io.StringIO()
    writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def unlabelled(rows):
    return as_csv([{k: v for k, v in row.items() if k != "label_included"} for row in rows])


def is_relevant(title):
    return title.split()[1] in RELEVANT
