import pytest
import torch

from mindgloss.core.devices import devices
from mindgloss.core.errors import InputError


@pytest.fixture
def card(monkeypatch):
    def pretend(available, capability):
        monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda card: capability)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda card: "Tesla V100")
        monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])

    return pretend


def test_a_card_that_the_build_supports_is_used(card):
    card(True, (7, 5))
    assert devices() == [torch.device("cuda", 0)]


@pytest.mark.parametrize(
    ("available", "capability", "cause"), [(False, (9, 0), "its driver"), (True, (7, 0), "V100 is too old")]
)
def test_a_card_that_cannot_be_used_is_named_with_the_way_out(card, available, capability, cause):
    card(available, capability)
    with pytest.raises(InputError, match=f"{cause}.*CUDA_VISIBLE_DEVICES"):
        devices()
