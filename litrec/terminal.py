"""Each stage's progress on standard error: bars in a terminal, a line now and then in a log."""

import sys
import time
from types import TracebackType
from typing import Any

from corpus.progress import Progress, in_words
from ingest.models import Import

SECONDS_BETWEEN_LINES = 5


class Display:
    def __init__(self, with_bars: bool = True) -> None:
        self.bars: Any = None
        self.rows: dict[str, Any] = {}
        self.last_text: dict[str, str] = {}
        self.last_line = time.monotonic()
        if with_bars and sys.stderr.isatty():
            from rich import console, progress

            self.bars = progress.Progress(
                progress.TextColumn("{task.description:9}"),
                progress.BarColumn(),
                progress.TextColumn("{task.fields[text]}", markup=False),
                console=console.Console(stderr=True),
                redirect_stdout=False,
            )

    def __enter__(self) -> Display:
        if self.bars:
            self.bars.start()
        return self

    def __exit__(
        self, *failure: type[BaseException] | BaseException | TracebackType | None
    ) -> None:
        if self.bars:
            self.bars.stop()

    def show(self, stage: str, share: float, text: str, seconds_left: int | None) -> None:
        if seconds_left is not None and share < 1:
            text += f", about {in_words(seconds_left)} left"
        if self.bars:
            if stage not in self.rows:
                self.rows[stage] = self.bars.add_task(stage, total=1, text="")
            self.bars.update(self.rows[stage], completed=share, text=text)
            return
        is_due = share >= 1 or time.monotonic() - self.last_line > SECONDS_BETWEEN_LINES
        if is_due and text != self.last_text.get(stage):
            print(f"{stage}: {text}", file=sys.stderr, flush=True)
            self.last_text[stage], self.last_line = text, time.monotonic()

    def show_import(self, job: Import) -> None:
        share = 1 if job.is_finished else min(0.999, job.size_done / max(job.size, 1))
        self.show(
            "stored", share, f"{job.read:,} records read ({int(100 * share)}%)", job.seconds_left
        )

    def show_stages(self, progress: Progress, how_many: int = 2) -> None:
        for each in progress.stages[:how_many]:
            if each.total and (each.done or self.bars):
                text = f"{each.done:,} of {each.total:,} papers"
                self.show(each.stage, each.done / each.total, text, each.seconds_left)
