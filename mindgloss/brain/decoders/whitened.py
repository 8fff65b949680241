"""Our decoder.

1. A plain encoding model tells each voxel's signal from its noise, on held-out runs.
2. The best voxels are weighted by their signal, and the noise that they share is whitened.
3. Ridge maps them to the features, whose strongest axes are damped. Few or similar stimuli leave
   signal among the noise, so plain ridge on the same voxels is taken where inner folds prefer it.
4. With `kind: encoder`, the inner folds also identify through the plain encoding model. Unless that
   is clearly worse, the full one identifies, and step 3 only serves captions and nouns.
"""

import numpy as np

from mindgloss.brain.decoders.layers import Layers, on_raw
from mindgloss.brain.decoders.linear import NO_DAMPING, RidgePath, Trial, best_setting, standardised
from mindgloss.brain.decoders.params import WhitenedParams
from mindgloss.brain.decoders.training import InnerFold, Part, Training
from mindgloss.brain.encoders.noise import Identifier, best_voxels, fit_whitening
from mindgloss.core.arrays import batches, evenly_spaced
from mindgloss.core.decomposition import Decomposition
from mindgloss.core.scaling import Scaler

DAMPINGS = np.array([1, 3, 10, np.inf], np.float32)
LEAST_SIGNAL = 0.01  # the share of variance that even the worst voxel is taken to carry


def explained(errors: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The share of each voxel's variance that is explained; -1 for a constant one."""
    variance = y.var(0)
    return 1 - np.divide(errors, variance, out=np.full_like(errors, 2), where=variance > 0)


class SignalAndNoise:
    """Steps 1 and 2, on a part of the standardised training responses (trials, voxels)."""

    def __init__(self, responses: np.ndarray, part: Part, most: int) -> None:
        encoder, rows = part.encoder, part.rows
        sample = evenly_spaced(responses, at_most=1024)[rows]
        # Voxels that nothing predicts would always vote for the greatest penalty.
        self.penalty = int(explained(encoder.errors(sample), sample).clip(0).sum(1).argmax())
        self.columns = np.arange(responses.shape[1])
        if len(self.columns) > most:
            parts = (responses[rows, batch] for batch in batches(len(self.columns)))
            signal = np.hstack([explained(encoder.errors(y, [self.penalty])[0], y) for y in parts])
            self.columns = best_voxels(signal, most)
            responses = responses.take(self.columns, axis=1)
        self.responses = responses[rows]
        self.noise = encoder.residuals(self.responses, self.penalty)
        signal = explained((self.noise**2).mean(0), self.responses)
        self.whitening = fit_whitening(self.noise, signal.clip(LEAST_SIGNAL))
        self._part = part

    def whitened_path(self) -> RidgePath:
        """Ridge from the weighted and whitened voxels."""
        return RidgePath(Decomposition(self.whitening(self.responses)), self._part)

    def plain_path(self) -> RidgePath:
        """Ridge from the same voxels as they are."""
        return RidgePath(Decomposition(self.responses), self._part)

    def loss_through_encoder(self, held_out: np.ndarray, fold: InnerFold) -> np.ndarray:
        """Each held-out trial's loss if it is compared with the encoder's predictions."""
        weights = fold.encoder.weights(self.responses, fold.encoder.alphas[self.penalty])
        measured = held_out - self.responses.mean(0)
        return fold.loss(fit_whitening(self.noise).similarity(measured, fold.encoder_rows @ weights))


def fair_losses(trials: list[Trial]) -> np.ndarray:
    """Step 3's loss on each held-out trial, at the setting that the other inner folds choose.

    At the setting that all choose, the best of many would be compared with an encoder that had one try.
    """
    if not trials:
        return np.zeros(0)
    losses = np.array([trial.loss.sum(-1).ravel() for trial in trials])
    others = losses.sum(0) - losses if len(losses) > 1 else losses
    pairs = zip(trials, others.argmin(1), strict=True)
    return np.concatenate([trial.loss.reshape(losses.shape[1], -1)[best] for trial, best in pairs])


def is_clearly_worse(losses: np.ndarray, rival: np.ndarray) -> bool:
    """Whether `losses` exceed the `rival`'s by more than two standard errors."""
    excess = losses - rival
    return bool(excess.mean() > 2 * excess.std() / len(excess) ** 0.5)


def fit_whitened(
    responses: np.ndarray, training: Training, params: WhitenedParams, pools: np.ndarray
) -> tuple[Layers, Identifier | None]:
    """The map to features, and the encoder that identifies if there is one. pools: (voxels,)."""
    y, scaler = standardised(responses, training.runs)
    whitened, plain, by_encoder = [], [], []
    for fold in training.inner_folds:
        inner = SignalAndNoise(y, fold, params.voxels)
        held_out = y[fold.held_out][:, inner.columns]
        whitened.append(inner.whitened_path().tried(inner.whitening(held_out), fold, DAMPINGS))
        plain.append(inner.plain_path().tried(held_out, fold, NO_DAMPING))
        if params.kind == "encoder":
            by_encoder.append(inner.loss_through_encoder(held_out, fold))

    whole = SignalAndNoise(y, training.whole, params.voxels)
    columns, whitening = whole.columns, whole.whitening
    mean, scale = scaler.mean[columns], scaler.scale[columns]
    if fair_losses(plain).sum() < fair_losses(whitened).sum():
        path, trials, dampings = whole.plain_path(), plain, NO_DAMPING
        first = on_raw(path.inputs.basis, 0.0, Scaler(mean, scale))
    else:
        path, trials, dampings = whole.whitened_path(), whitened, DAMPINGS
        first = on_raw(whitening.damped(path.inputs.basis.T).T, 0.0, Scaler(mean, scale * whitening.scale))
    layers = Layers(columns, [first, *path.layers(best_setting(trials, dampings), training.mean)])
    if not by_encoder or is_clearly_worse(np.concatenate(by_encoder), fair_losses(trials)):
        return layers, None
    encoder = training.banded.fit(responses[:, columns], pools[columns])
    return layers, Identifier.of(training.banded, encoder, responses, columns)
