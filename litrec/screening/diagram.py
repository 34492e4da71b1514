"""Drawing the flow diagram, in the layout of PRISMA 2020 (Page et al. 2021)."""

import io
import os
import textwrap
import threading
import warnings
from collections.abc import Mapping
from typing import Any

from django.conf import settings

from litrec.screening.flow import Flow

FORMATS = {"svg": "image/svg+xml", "png": "image/png"}
# In points.
LINE, PADDING, GAP, WIDTH, LEFT, RIGHT, BAND = 13, 9, 24, 235, 36, 305, 22
LETTERS_A_LINE = 42
# Matplotlib's settings are the whole process's.
drawing = threading.Lock()

Box = list[str]


def n(label: str, number: int) -> str:
    return f"{label} (n\u00a0=\u00a0{number:,})"


def if_any(label: str, number: int) -> Box:
    return [n(label, number)] if number else []


def listed(counts: Mapping[str, int]) -> Box:
    return [f"– {n(label, number)}" for label, number in counts.items()]


def boxes_of(flow: Flow) -> list[tuple[Box, Box]]:
    """Each row's box in the main column, and the one for what leaves it."""
    reasons = flow.excluded_by_reason
    return [
        (
            [n("Records identified", flow.identified), *listed(flow.sources)],
            [
                "Records removed before screening:",
                "– " + n("Duplicate records removed", flow.duplicates),
                *if_any("– Records not screened", flow.unscreened),
            ],
        ),
        (
            [n("Records screened", flow.screened)],
            [
                n("Records excluded", flow.excluded),
                *if_any("– of these, in bulk", flow.excluded_in_bulk),
                *if_any("Awaiting a final decision", flow.undecided),
            ],
        ),
        (
            [n("Reports sought for retrieval", flow.sought)],
            [
                n("Reports not retrieved", flow.not_retrieved),
                *if_any("Reports not yet assessed", flow.not_assessed),
            ],
        ),
        (
            [n("Reports assessed for eligibility", flow.assessed)],
            [
                n("Reports excluded", sum(reasons.values())),
                *listed(reasons),
                *if_any("Awaiting a final decision", flow.undecided_in_full),
            ],
        ),
        ([n("Reports of included studies", flow.included)], []),
    ]


def wrapped(box: Box) -> Box:
    return [
        part
        for line in box
        for part in textwrap.wrap(line, LETTERS_A_LINE, subsequent_indent="   ")
    ]


def draw_on(axes: Any, rows: list[tuple[Box, Box]]) -> float:
    """Returns the height used."""
    from matplotlib.patches import Rectangle

    def arrow(start: tuple[float, float], end: tuple[float, float]) -> None:
        axes.annotate(
            "",
            end,
            start,
            arrowprops={"arrowstyle": "-|>", "color": "black", "shrinkA": 0, "shrinkB": 0},
        )

    across = RIGHT + WIDTH - LEFT
    axes.add_patch(Rectangle((LEFT, 4), across, BAND, color="#ffd966"))
    axes.text(
        LEFT + across / 2,
        4 + BAND / 2,
        "Identification of studies",
        ha="center",
        va="center",
        weight="bold",
    )
    top, edges = BAND + 14.0, list[tuple[float, float]]()
    for row in rows:
        height = max(2, *map(len, row)) * LINE + 2 * PADDING
        height = max(height, 84 if not edges else 60 if not row[1] else 0)
        for left, lines in zip((LEFT, RIGHT), row, strict=True):
            if lines:
                axes.add_patch(Rectangle((left, top), WIDTH, height, fill=False))
            first = top + (height - (len(lines) - 1) * LINE) / 2
            for number, line in enumerate(lines):
                axes.text(
                    left + PADDING, first + number * LINE, line, va="center", parse_math=False
                )
        if row[1]:
            arrow((LEFT + WIDTH, top + height / 2), (RIGHT, top + height / 2))
            arrow((LEFT + WIDTH / 2, top + height), (LEFT + WIDTH / 2, top + height + GAP))
        edges.append((top, top + height))
        top += height + GAP
    for label, first, last in [("Identification", 0, 0), ("Screening", 1, 3), ("Included", 4, 4)]:
        start, end = edges[first][0], edges[last][1]
        axes.add_patch(Rectangle((4, start), BAND, end - start, color="#c6dcf2"))
        axes.text(
            4 + BAND / 2,
            (start + end) / 2,
            label,
            rotation=90,
            ha="center",
            va="center",
            weight="bold",
        )
    return top - GAP + 4


def drawn(flow: Flow, file_format: str) -> bytes:
    os.environ.setdefault("MPLCONFIGDIR", str(settings.DATA_DIR / "fonts"))
    import matplotlib
    from matplotlib.figure import Figure

    # The SVG keeps its words as text, so that an author can edit them.
    style: Any = {"font.size": 9, "svg.fonttype": "none"}
    with drawing, matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure, content, width = Figure(), io.BytesIO(), RIGHT + WIDTH + 4
        axes = figure.add_axes((0, 0, 1, 1))
        height = draw_on(axes, [(wrapped(main), wrapped(side)) for main, side in boxes_of(flow)])
        axes.set(xlim=(0, width), ylim=(height, 0))
        axes.set_axis_off()
        figure.set_size_inches(width / 72, height / 72)
        figure.savefig(content, format=file_format, dpi=300)
    return content.getvalue()
