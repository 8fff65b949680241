import torch

from mindgloss.captioning.vocabulary import END, UNKNOWN


@torch.no_grad()
def plain_beam_search(network, feature, beam, max_words):
    """One picture and one caption at a time: the independent answer, and the benchmark's peer."""
    beams = [(0.0, [], False, network.start(feature[None]))]
    for _ in range(max_words):
        grown = [entry for entry in beams if entry[2]]
        for score, words, ended, state in beams:
            if not ended:
                log_probs, after = network.step(torch.tensor([words[-1] if words else END]), state)
                log_probs[0, [UNKNOWN] if words else [UNKNOWN, END]] = -torch.inf
                best = log_probs[0].topk(beam)
                for gain, word in zip(best.values.tolist(), best.indices.tolist(), strict=True):
                    grown.append((score + gain, words + [word] * (word != END), word == END, after))
        beams = sorted(grown, key=lambda entry: -entry[0])[:beam]
        if all(entry[2] for entry in beams):
            break
    return [entry[1] for entry in sorted(beams, key=lambda entry: not entry[2])]
