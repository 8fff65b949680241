"""Ridge's residuals on a group of rows had it been left out, in closed form.

With H the hat matrix and r = (I - H) y the fitted residuals, the held-out residuals of the rows g
are inv(I - H[g, g]) r[g]. H = 1 / samples + u diag(1 - shrinkage) u'.
"""

from typing import NamedTuple

import numpy as np

from mindgloss.core.arrays import Array, inverses, library_of, on_device

BUNDLE = 128  # rows: short groups are joined up to this, so that one product serves several


class Correction(NamedTuple):
    """Turns the fitted residuals of some rows into held-out ones, for each penalty."""

    rows: slice
    matrices: Array  # (penalties, size, size)
    span: Array | None  # (rows, size), for a group with more rows than the fit has dimensions

    def apply(self, fitted: Array, penalty: int) -> Array:
        """`fitted` is (rows, targets), and so is the result."""
        if self.span is None:
            return self.matrices[penalty] @ fitted
        return fitted + self.span @ (self.matrices[penalty] @ (self.span.T @ fitted))


def corrections(u: np.ndarray, shrinkage: np.ndarray, sizes: np.ndarray, device: str | None) -> list[Correction]:
    """The corrections of groups of these `sizes`, whose rows lie one after another in `u`.

    u: (samples, rank). shrinkage: (penalties, rank), the share of a component that is not fitted.
    """
    found = []
    start = 0
    for bundle in _bundles(sizes):
        rows = slice(start, start + sum(bundle))
        start = rows.stop
        if rows.stop - rows.start > max(BUNDLE, u.shape[1] + 1):
            found.append(_of_long_group(u, shrinkage, rows, device))
        else:
            found.append(_of_short_groups(u, shrinkage, rows, bundle, device))
    return found


def _bundles(sizes: np.ndarray) -> list[list[int]]:
    bundles: list[list[int]] = []
    for size in sizes.tolist():
        if bundles and sum(bundles[-1]) + size <= BUNDLE:
            bundles[-1].append(size)
        else:
            bundles.append([size])
    return bundles


def _of_short_groups(
    u: np.ndarray, shrinkage: np.ndarray, rows: slice, sizes: list[int], device: str | None
) -> Correction:
    """inv(I - H[g, g]) for each group, along the diagonal of one matrix."""
    samples, rank = u.shape
    total = rows.stop - rows.start
    matrices = on_device(np.zeros((len(shrinkage), total, total), u.dtype), device)
    xp, roots = library_of(device), on_device(np.sqrt(shrinkage), device)
    start = 0
    for size in sizes:
        group = slice(start, start + size)
        start += size
        part = on_device(u[rows][group], device)
        # A matrix times its own transpose costs half of another product.
        scaled = (part * root for root in roots)
        blocks = xp.stack([own @ own.T for own in scaled])
        if rank < samples - 1:  # some directions are fitted by no penalty
            blocks += on_device(np.eye(size) - 1 / samples, device, u.dtype) - part @ part.T
        matrices[:, group, group] = inverses(blocks)
    return Correction(rows, matrices, None)


def _of_long_group(u: np.ndarray, shrinkage: np.ndarray, rows: slice, device: str | None) -> Correction:
    """The same by Woodbury's identity, in a time that is linear in the group's length.

    H[g, g] = W S W' for the span W and a diagonal S, and inv(I - W S W') = I + W inv(I - S W'W) S W'.
    """
    intercept = np.full((rows.stop - rows.start, 1), len(u) ** -0.5)
    span = np.hstack([u[rows], intercept])
    overlap = span.T @ span
    matrices = []
    for share in shrinkage:
        fitted = np.append(1 - share.astype(np.float64), 1)
        identity = np.eye(len(fitted))
        matrices.append(np.linalg.solve(identity - fitted[:, None] * overlap, np.diag(fitted)))
    return Correction(rows, on_device(np.stack(matrices), device, u.dtype), on_device(span, device, u.dtype))
