"""Pretrain a language model, make teachers of it, and distil them into the student."""

import copy
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from biotext.tagger.scheme import SORT_BITS, TAGS
from training import crf
from training.network import FEATURES, UNKNOWN, LanguageModel, Student, Teacher, bits
from training.stream import Stream

PRETRAINING_STEPS, TEACHER_STEPS, STUDENT_STEPS = 3000, 1800, 7000
TEACHERS = 3
PREDICTED_WORDS = 16_000
# How often a corpus is seen, where not once: the one that labels most types, and the plain ones.
REPEATS = {"biored": 4, "anatem": 1, "species800": 1}
USUAL_REPEATS = 2


class Trainer:
    def __init__(self, stream: Stream, splits: list[str], share: float = 1.0) -> None:
        """`share` shortens every phase, for a trial."""
        self.stream, self.share = stream, share
        repeats = np.array([REPEATS.get(corpus, USUAL_REPEATS) for corpus in stream.corpora])
        self.labelled = stream.places(np.isin(stream.splits, splits) * repeats)
        self.everything = stream.places(np.isin(stream.splits, [*splits, "unlabelled"]))

    def optimise(
        self, name: str, rates: dict[nn.Module, float], steps: int, loss: Callable[[], Tensor]
    ) -> None:
        """A parameter takes the rate of the last module that holds it."""
        start, steps = time.monotonic(), max(2, round(steps * self.share))
        rate_of = {each: rate for part, rate in rates.items() for each in part.train().parameters()}
        groups = [
            {"params": [each for each in rate_of if rate_of[each] == rate], "lr": rate}
            for rate in dict.fromkeys(rates.values())
        ]
        optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min(20 * (step + 1) / steps, 1 - step / steps)
        )
        scaler = torch.amp.GradScaler(enabled=self.stream.device.type == "cuda")
        for _ in range(steps):
            optimiser.zero_grad()
            scaler.scale(last := loss()).backward()
            scaler.unscale_(optimiser)
            nn.utils.clip_grad_norm_(rate_of, 1.0)
            scaler.step(optimiser)
            scaler.update()
            schedule.step()
        print(f"{name}: loss {last.item():.4f}, {time.monotonic() - start:.0f} s", flush=True)

    def blank(self, kind: Callable[[int], nn.Module]) -> nn.Module:
        network = kind(len(self.stream.vectors)).to(self.stream.device)
        network.words.table.weight.data.copy_(self.stream.vectors)
        return network

    def pretrained(self) -> nn.Module:
        """It predicts the next and the last word, and the sorts of name that a word occurs in."""
        stream, teacher = self.stream, self.blank(Teacher)
        predict = nn.Sequential(
            nn.Dropout(0.1),
            nn.Linear(LanguageModel.width, FEATURES),
            nn.LayerNorm(FEATURES),
            nn.Linear(FEATURES, PREDICTED_WORDS),
        ).to(stream.device)
        classify = nn.Linear(FEATURES, SORT_BITS).to(stream.device)
        named = stream["in_names"].nonzero()[:, 0]

        def loss() -> Tensor:
            numbers = stream["stream"][stream.windows(self.everything, 256)]
            rows = stream["rows"][numbers]
            rows = rows * (rows < PREDICTED_WORDS)
            sample = named[torch.randint(len(named), (2048,), device=stream.device)]
            with stream.half_precision():
                ahead, back = teacher.language(stream.embed(teacher.words, numbers, 0.05), 0.1)
                guesses = predict(torch.cat([ahead[:-1], back[1:]])).flatten(0, 1)
                words = F.cross_entropy(guesses, torch.cat([rows[1:], rows[:-1]]).flatten())
                sorts = classify(stream.embed(teacher.words, sample, 0.5))
                truth = bits(stream["in_names"][sample], SORT_BITS)
                return words + 2 * F.binary_cross_entropy_with_logits(sorts, truth)

        rates = dict.fromkeys((teacher.words, teacher.language, predict, classify), 4e-3)
        self.optimise("language model", rates, PRETRAINING_STEPS, loss)
        return teacher

    def teacher(self, start: nn.Module, lower_rate: float = 5e-4) -> nn.Module:
        stream, teacher = self.stream, self.blank(Teacher)
        teacher.words.load_state_dict(start.words.state_dict())
        teacher.language.load_state_dict(start.language.state_dict())

        def loss() -> Tensor:
            windows = stream.windows(self.labelled, 96)
            scores = stream.scores(teacher, windows, noise=0.1)
            return crf.loss(scores, teacher.transitions, stream["tags"][windows])

        rates = {teacher: 2e-3, teacher.words: lower_rate, teacher.language: lower_rate}
        self.optimise("teacher", rates, TEACHER_STEPS, loss)
        return teacher

    def consensus(self, teachers: list[nn.Module], places: Tensor) -> Tensor:
        return sum(
            self.stream.chances(each, partial(crf.marginals, transitions=each.transitions), places)
            / len(teachers)
            for each in teachers
        )

    def lessons(self, teachers: list[nn.Module]) -> Tensor:
        """The teachers' chances for every piece, halfway to the true tag where that is known."""
        tags = self.stream["tags"]
        places = torch.arange(len(self.stream["stream"]), device=tags.device)
        chances = self.consensus(teachers, places)
        head = chances[: len(tags)]
        truth = F.one_hot(tags.clamp(min=0), len(TAGS))
        head[:] = torch.where((tags == UNKNOWN)[..., None], head, (head + truth) / 2)
        return chances

    def student(
        self, start: nn.Module, lessons: Tensor, kind=Student, steps=STUDENT_STEPS
    ) -> nn.Module:
        stream, student = self.stream, self.blank(kind)
        for part in ("letters", "filters", "table", "mix", "sorts"):
            setattr(student.words, part, copy.deepcopy(getattr(start.words, part)))

        def loss() -> Tensor:
            parts = [stream.windows(self.labelled, 64), stream.windows(self.everything, 256)]
            windows = torch.cat(parts, dim=1)
            logarithms = stream.scores(student, windows, noise=0.1).log_softmax(-1)
            return -(lessons[windows] * logarithms).sum() / windows.numel()

        self.optimise("student", {student: 3e-3, student.words: 1.5e-3}, steps, loss)
        return student

    def report_teachers(self, name: str, teachers: list[nn.Module]) -> None:
        self.stream.report(name, partial(self.consensus, teachers))

    def report_student(self, name: str, student: nn.Module) -> None:
        self.stream.report(name, partial(self.stream.chances, student, partial(F.softmax, dim=-1)))


def save(student: nn.Module, target: Path) -> None:
    weights = student.state_dict().items()
    np.savez_compressed(target, **{name: each.half().cpu().numpy() for name, each in weights})
