"""What each part of the design gives: F1 on the held-out papers after a short training."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from biotext.tagger.scheme import BEGIN, END, INSIDE, TAGS, TYPES
from training import fit
from training.network import UNKNOWN
from training.stream import Stream
from training.workshop import Workshop

IMPOSSIBLE = -1e4
# A tag continues an entity exactly if the one before it left one open.
FORBIDDEN = IMPOSSIBLE * torch.tensor(
    [[(one in (BEGIN, INSIDE)) != (two in (INSIDE, END)) for two in TAGS] for one in TAGS]
)


class Crf(nn.Module):
    """A linear chain for each type, over tags of which some are unknown."""

    def __init__(self) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(len(TYPES), len(TAGS), len(TAGS)))

    def log_partition(self, scores: Tensor) -> Tensor:
        transitions, paths = self.transitions + FORBIDDEN, scores[0]
        for step in scores[1:]:
            paths = (paths[..., None] + transitions).logsumexp(-2) + step
        return paths.logsumexp(-1).sum()

    def loss(self, scores: Tensor, tags: Tensor) -> Tensor:
        agrees = F.one_hot(tags.clamp(min=0), len(TAGS)).bool() | (tags == UNKNOWN)[..., None]
        return self.log_partition(scores) - self.log_partition(
            scores.masked_fill(~agrees, IMPOSSIBLE)
        )

    def chances(self, scores: Tensor) -> Tensor:
        with torch.enable_grad():
            scores = scores.detach().requires_grad_()
            return torch.autograd.grad(self.log_partition(scores), scores)[0]


def trial(workshop: Workshop, design: str) -> None:
    stream = Stream(workshop.dataset, uses_vocabularies=design != "no vocabularies")
    output = Crf() if design == "CRF" else fit.EachTag()
    if design == "plain":
        network = workshop.draft(stream)
    else:
        network = workshop.pretrained(stream) if design == "pretrained" else fit.untrained(stream)
        fit.teach(network, stream, output)
    figures = stream.held_out_f1(network, output.chances).items()
    print(f"{design}: " + ", ".join(f"{corpus} {f1:.1f}" for corpus, f1 in figures), flush=True)


if __name__ == "__main__":
    workshop = Workshop(__doc__)
    for design in ("plain", "pretrained", "CRF", "no vocabularies"):
        trial(workshop, design)
