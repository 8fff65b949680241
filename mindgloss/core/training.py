"""The one training loop. It resumes after a kill to the very same result."""

import json
import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from mindgloss.core.devices import mixed_precision
from mindgloss.core.errors import InputError
from mindgloss.core.progress import track
from mindgloss.core.schedule import Schedule
from mindgloss.core.stored import Arrays, save_arrays

History = list[dict[str, float]]  # epoch, loss and, where it was taken, validation
OPTIMISERS = {"adam": torch.optim.Adam, "adamw": torch.optim.AdamW, "sgd": torch.optim.SGD}
CHECKPOINT_SECONDS = 30.0


def train(
    model: nn.Module,
    loss: Callable[[Tensor], Tensor],
    rows: int,
    schedule: Schedule,
    validate: Callable[[], float] | None = None,
    checkpoint: Path | None = None,
    mixed: bool = False,
) -> History:
    """Minimise `loss(row numbers)`, leaving the model as it was when `validate()` was highest.

    `checkpoint` must be named after the data and the settings: whatever lies there is resumed.
    """
    optimiser = OPTIMISERS[schedule.optimiser](model.parameters(), schedule.lr, weight_decay=schedule.l2, fused=True)
    history, best = _resume(checkpoint, model, optimiser) if checkpoint and checkpoint.exists() else ([], {})
    save_at = time.monotonic() + CHECKPOINT_SECONDS
    for epoch in track(range(len(history) + 1, schedule.epochs + 1), "Training"):
        history.append({"epoch": epoch, "loss": _epoch(model, loss, rows, schedule, optimiser, epoch, mixed)})
        if validate and (epoch % schedule.validate_every == 0 or epoch == schedule.epochs):
            with torch.no_grad():
                history[-1]["validation"] = float(validate())
            if best_epoch(history) == epoch:
                best.clear()
                best.update({name: value.to("cpu", copy=True) for name, value in model.state_dict().items()})
            elif schedule.patience and epoch - best_epoch(history) >= schedule.patience * schedule.validate_every:
                break
        if checkpoint and epoch < schedule.epochs and (started := time.monotonic()) >= save_at:
            _save(checkpoint, model, optimiser, history, best)
            # A large model is saved less often, so that saving stays a small share of the time.
            save_at = time.monotonic() + CHECKPOINT_SECONDS * max(1.0, time.monotonic() - started)
    if best:
        model.load_state_dict(best)
    return history


def _epoch(
    model: nn.Module,
    loss: Callable[[Tensor], Tensor],
    rows: int,
    schedule: Schedule,
    optimiser: torch.optim.Optimizer,
    epoch: int,
    mixed: bool,
) -> float:
    torch.manual_seed(schedule.seed * 100_003 + epoch)  # so that no random state need be saved
    device = next(model.parameters()).device
    batches = torch.randperm(rows).split(schedule.batch)
    total = torch.zeros((), device=device)
    model.train()
    for step, batch in enumerate(track(batches, f"Epoch {epoch}") if len(batches) > 50 else batches):
        if schedule.anneal:
            done = (epoch - 1 + step / len(batches)) / schedule.epochs
            optimiser.param_groups[0]["lr"] = schedule.lr * (1 + math.cos(math.pi * done)) / 2
        with mixed_precision(device, mixed):
            value = loss(batch)
        value.backward()
        if schedule.clip:
            nn.utils.clip_grad_norm_(model.parameters(), schedule.clip)
        optimiser.step()
        optimiser.zero_grad()
        total += value.detach() * len(batch)
    model.eval()
    if not total.isfinite():
        raise InputError(f"training diverged in epoch {epoch}; lower lr (now {schedule.lr}) or set clip")
    return float(total) / rows


def best_epoch(history: History) -> int:
    """The epoch with the highest validation score, or the last if none was taken."""
    validated = [entry for entry in history if "validation" in entry]
    return int(max(validated, key=lambda entry: entry["validation"])["epoch"]) if validated else len(history)


def _save(
    path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, history: History, best: dict[str, Tensor]
) -> None:
    parts = {"model": model.state_dict(), "best": best, **optimiser.state_dict()["state"]}
    tensors = {f"{part}/{name}": value for part, values in parts.items() for name, value in values.items()}
    arrays = {name: value.cpu().numpy() for name, value in tensors.items()}
    save_arrays(arrays, path, {"history": json.dumps(history)})


def _resume(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> tuple[History, dict[str, Tensor]]:
    parts: dict[str, dict[str, Tensor]] = {}
    for key, value in load_file(path).items():
        part, name = key.split("/")
        parts.setdefault(part, {})[name] = value
    model.load_state_dict(parts.pop("model"))
    best = parts.pop("best", {})
    optimiser.load_state_dict(optimiser.state_dict() | {"state": {int(i): state for i, state in parts.items()}})
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()["history"]), best


def to_arrays(model: nn.Module) -> Arrays:
    """A network's weights and buffers, for storing."""
    return {name: value.cpu().numpy() for name, value in model.state_dict().items()}


def to_tensors(arrays: Arrays) -> dict[str, Tensor]:
    """The inverse of `to_arrays`, for `load_state_dict`."""
    return {name: torch.from_numpy(np.require(value, requirements="W")) for name, value in arrays.items()}
