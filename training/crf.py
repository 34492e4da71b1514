"""A linear-chain CRF for each type, over tags of which some are unknown."""

import torch
from torch import Tensor
from torch.nn import functional as F

from biotext.tagger.scheme import BEGIN, END, INSIDE, TAGS
from training.network import UNKNOWN

IMPOSSIBLE = -1e4
# A tag continues an entity exactly if the one before it left one open.
FORBIDDEN = IMPOSSIBLE * torch.tensor(
    [[(one in (BEGIN, INSIDE)) != (two in (INSIDE, END)) for two in TAGS] for one in TAGS]
)


def log_partition(scores: Tensor, transitions: Tensor) -> Tensor:
    """Summed over texts and types. Steps are joined in pairs, which suits a GPU."""
    steps = scores[..., None, :] + transitions + FORBIDDEN.to(scores.device)
    while len(steps) > 1:
        even = len(steps) // 2 * 2
        joined = (steps[0:even:2, ..., None] + steps[1:even:2, ..., None, :, :]).logsumexp(-2)
        steps = torch.cat([joined, steps[even:]])
    return steps.flatten(-2).logsumexp(-1).sum()


def loss(scores: Tensor, transitions: Tensor, tags: Tensor) -> Tensor:
    """For each piece, of all the paths that agree with the known tags."""
    agrees = F.one_hot(tags.clamp(min=0), len(TAGS)).bool() | (tags == UNKNOWN)[..., None]
    agreeing = log_partition(scores.masked_fill(~agrees, IMPOSSIBLE), transitions)
    return (log_partition(scores, transitions) - agreeing) / tags[..., 0].numel()


def marginals(scores: Tensor, transitions: Tensor) -> Tensor:
    with torch.enable_grad():
        scores = scores.detach().requires_grad_()
        return torch.autograd.grad(log_partition(scores, transitions.detach()), scores)[0]
