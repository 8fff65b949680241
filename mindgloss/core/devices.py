"""Where networks run, and in which precision. Neither is a param, so neither makes a stage stale."""

from contextlib import AbstractContextManager

import torch

from mindgloss.core.errors import InputError


def devices() -> list[torch.device]:
    """Every visible GPU, or else the CPU. A card that cannot be used is an error, never passed over."""
    cards = [torch.device("cuda", i) for i in range(torch.cuda.device_count())]
    for card in cards:
        if fault := _why_unusable(card):
            raise InputError(
                f"{fault}. Install a build of PyTorch for an older CUDA than {torch.version.cuda} "
                '(pytorch.org/get-started), or set CUDA_VISIBLE_DEVICES="" to go on with the CPU'
            )
    return cards or [torch.device("cpu")]


def _why_unusable(card: torch.device) -> str | None:
    if not torch.cuda.is_available():
        return "there is a GPU, but its driver does not start with this build of PyTorch"
    major, minor = torch.cuda.get_device_capability(card)
    # Names such as sm_75 or sm_90a. AMD's builds have none of this form.
    built_for = [int(name[3:].rstrip("af")) for name in torch.cuda.get_arch_list() if name.startswith("sm_")]
    if 10 * major + minor < min(built_for, default=0):
        return f"{torch.cuda.get_device_name(card)} is too old a card for this build of PyTorch"
    return None


def exact_convolutions() -> AbstractContextManager[None]:
    """Within this, float32 on a card is float32. cuDNN's default, TF32, keeps only three digits."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 runs in hardware; emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()


def mixed_precision(device: torch.device, enabled: bool = True) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled and has_bfloat16(device))
