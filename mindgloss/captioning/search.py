"""Captions from a language model, for many pictures at once."""

import torch
from torch import Tensor

from mindgloss.captioning.networks import Nic
from mindgloss.captioning.vocabulary import END, UNKNOWN


def _allowed(log_probs: Tensor, step: int) -> Tensor:
    log_probs[:, UNKNOWN] = -torch.inf
    if step == 0:
        log_probs[:, END] = -torch.inf
    return log_probs


@torch.no_grad()
def beam_search(network: Nic, features: Tensor, beam: int, max_words: int) -> list[list[list[int]]]:
    """Each picture's `beam` most probable captions, best first. An ended caption keeps its place in the beam.

    Captions that never end come after those that do.
    """
    pictures, device = len(features), features.device
    state = tuple(part.repeat_interleave(beam, 0) for part in network.start(features))
    scores = torch.full((pictures, beam), -torch.inf, device=device)
    scores[:, 0] = 0
    words = torch.full((pictures * beam, 1), END, device=device)
    first_row = torch.arange(pictures, device=device)[:, None] * beam
    live = scores.flatten().isfinite()
    for step in range(max_words):
        rows = live.nonzero()[:, 0]
        if not len(rows):
            break
        log_probs, stepped = network.step(words[rows, -1], tuple(part[rows] for part in state))
        best = _allowed(log_probs, step).topk(min(beam, log_probs.shape[1]))
        gains = torch.full((pictures * beam, beam), -torch.inf, device=device)
        gains[:, 0] = 0  # an ended caption goes on with END, at no cost
        nexts = torch.full_like(gains, END, dtype=torch.long)
        gains[rows, : best.values.shape[1]], nexts[rows, : best.values.shape[1]] = best
        scores, choice = (scores.view(-1, 1) + gains).view(pictures, -1).topk(beam)
        parent = (first_row + choice // beam).flatten()
        words = torch.cat([words[parent], nexts.view(pictures, -1).gather(1, choice).view(-1, 1)], 1)
        state = tuple(
            old.to(new.dtype).index_copy(0, rows, new)[parent] for old, new in zip(state, stepped, strict=True)
        )
        live = (words[:, -1] != END) & scores.flatten().isfinite()
    order = live.view(pictures, beam).int().argsort(stable=True)
    found = zip(words[(first_row + order)].tolist(), scores.gather(1, order).isfinite().tolist(), strict=True)
    return [[[w for w in row if w != END] for row, real in zip(*one, strict=True) if real] for one in found]


@torch.no_grad()
def sample(network: Nic, features: Tensor, count: int, max_words: int, temperature: float) -> Tensor:
    """(pictures, count, max_words) word numbers, END after the end.

    All pictures share one table of random numbers, so a picture's captions do not depend on the others.
    """
    device = features.device
    draws = torch.quasirandom.SobolEngine(max_words, scramble=True, seed=0).draw(count).to(device)
    state = tuple(part.repeat_interleave(count, 0) for part in network.start(features))
    words = torch.full((len(features) * count, max_words + 1), END, device=device)
    rows = torch.arange(len(words), device=device)
    for step in range(max_words):
        log_probs, state = network.step(words[rows, step], state)
        cumulative = (_allowed(log_probs, step) / temperature).softmax(-1).cumsum(-1)
        chosen = torch.searchsorted(cumulative, draws[rows % count, step, None] * cumulative[:, -1:])[:, 0]
        words[rows, step + 1] = chosen
        rows, state = rows[chosen != END], tuple(part[chosen != END] for part in state)
        if not len(rows):
            break
    return words[:, 1:].view(len(features), count, max_words)
