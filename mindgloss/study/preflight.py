"""What the pipeline's first stage refuses, so that no fault waits behind hours of work."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from mindgloss.brain.decoders.plugin import check_decoder
from mindgloss.captioning.plugin import check_captioner
from mindgloss.core.errors import InputError
from mindgloss.core.schema import read_params
from mindgloss.study.lock import Lock, read_lock
from mindgloss.study.missing import all_read_before, missing_data, raw_paths
from mindgloss.study.settings import Settings, load_settings
from mindgloss.study.stamps import value_at
from mindgloss.study.watching import people_read, watch
from mindgloss.words.gensim_build import require_gensim
from mindgloss.words.sentences import check_encoder_name


@contextmanager
def _naming(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as fault:
        raise InputError(f"params.yaml: {key}: {fault}") from None


def check_models(settings: Settings, proven: Collection[str] = ()) -> None:
    """Refuse a model that cannot run. The dotted keys in `proven` may be passed over."""
    for name, backbone in settings.backbones.items():
        if (key := f"backbones.{name}") not in proven:
            from mindgloss.vision.backbones import check_backbone

            with _naming(key):
                check_backbone(backbone)
    if any(f"words.word2vec.{name}" not in proven for name in settings.words.word2vec):
        require_gensim()
    for name, model in settings.zeroshot.models.items():
        if (key := f"zeroshot.models.{name}") not in proven:
            from mindgloss.zeroshot.registry import check_model

            with _naming(key):
                check_model(model)
    for name, encoder in settings.texts.encoders.items():
        if encoder.model:
            with _naming(f"texts.encoders.{name}"):
                check_encoder_name(encoder.model)
    for name, captioner in settings.caption.models.items():
        with _naming(f"caption.models.{name}"):
            check_captioner(captioner)
    for name, decoder in settings.brain.decoders.items():
        with _naming(f"brain.decoders.{name}"):
            check_decoder(decoder)


def watch_raw_data(settings: Settings, root: Path) -> None:
    """Make every folder that the params name fit for DVC to watch."""
    people = people_read(read_params(root / "params.yaml"))
    for path in raw_paths(settings):
        watch(root, path, people)


def _proven_keys(params: dict, lock: Lock) -> set[str]:
    """The keys with whose present values a stage has run. Checking them would only load PyTorch."""
    used = [stage.get("params", {}).get("params.yaml", {}) for stage in lock.values()]
    return {key for each in used for key, value in each.items() if value == value_at(params, key)}


def check_before_running(root: Path) -> None:
    """Refuse bad params, and missing data that a stage has yet to read."""
    settings, lock = load_settings(root / "params.yaml"), read_lock(root)
    missing = missing_data(settings, root)
    if missing and not all_read_before(settings, root, lock):
        raise InputError("\n".join(missing))
    watch_raw_data(settings, root)
    check_models(settings, _proven_keys(read_params(root / "params.yaml"), lock))
