import pytest
import torch

from mindgloss.core import training
from mindgloss.core.errors import InputError
from mindgloss.core.schedule import Schedule
from mindgloss.core.schema import read_params, validated


class Killed(Exception):
    pass


def fit(schedule, checkpoint=None, kill_at=None, scores=None):
    torch.manual_seed(0)
    x, model = torch.randn(20, 3), torch.nn.Sequential(torch.nn.Dropout(0.2), torch.nn.Linear(3, 1))
    steps = []

    def loss(rows):
        steps.append(rows)
        if len(steps) == kill_at:
            raise Killed
        return (model(x[rows]) - x[rows, :1]).square().mean()

    validate = iter(scores).__next__ if scores else lambda: -float((model(x) - x[:, :1]).square().mean())
    history = training.train(model, loss, 20, schedule, validate, checkpoint)
    return model[1].weight.tolist(), history, len(steps)


@pytest.mark.parametrize("optimiser", ["adam", "sgd"])
def test_resumes_to_the_same_result(tmp_path, monkeypatch, optimiser):
    monkeypatch.setattr(training, "CHECKPOINT_SECONDS", 0)
    schedule = Schedule(optimiser=optimiser, lr=0.05, epochs=6, batch=5, anneal=True)
    with pytest.raises(Killed):
        fit(schedule, tmp_path / "c.safetensors", kill_at=15)
    *resumed, steps = fit(schedule, tmp_path / "c.safetensors")
    assert steps == 12 and resumed == list(fit(schedule)[:2])


def test_keeps_the_best_epoch_and_stops():
    weights, history, _ = fit(Schedule(epochs=9, patience=2), scores=[1, 3, 2, 2, 9])
    assert len(history) == 4 and weights == fit(Schedule(epochs=2), scores=[1, 2])[0]


def test_divergence_is_told():
    with pytest.raises(InputError, match="diverged"):
        fit(Schedule(optimiser="sgd", lr=1e9, batch=2))


def test_params_are_typed(tmp_path):
    (tmp_path / "params.yaml").write_text("lr: 1e-5\n")
    assert validated(Schedule, read_params(tmp_path / "params.yaml"), "x").lr == 1e-5
    with pytest.raises(InputError, match=r"x.batch: .*greater than 0; x.epocs: unknown key"):
        validated(Schedule, {"epocs": 3, "batch": -1}, "x")
