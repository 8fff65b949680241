"""What can be found wrong in seconds, without decoding a picture or a scan."""

from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import cache, partial
from itertools import islice
from pathlib import Path

from mindgloss.brain.splits import make_folds
from mindgloss.core.errors import InputError, listed
from mindgloss.core.plugins import plugins_of
from mindgloss.core.stimuli import pictures_of
from mindgloss.datasets.coco import read_caption_set
from mindgloss.datasets.picture_sets import labelled
from mindgloss.datasets.studies import planned_trials
from mindgloss.study.missing import missing_data
from mindgloss.study.optional import check_lists
from mindgloss.study.pin import require_pin
from mindgloss.study.preflight import check_models, watch_raw_data
from mindgloss.study.settings import BrainStudy, Settings, load_settings
from mindgloss.vision.sources import Source
from mindgloss.words.dictionary import WNID
from mindgloss.words.texts import text_index

MOST_PICTURES = 300_000  # a larger set takes too long to list


class _Unknowable(Exception):
    """The data is missing, which is told apart, or too large to look at quickly."""


class _Inspection:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.pictures = cache(self._pictures)

    def _pictures(self, name: str) -> dict[str, str]:
        """Each id's label."""
        params = self.settings.pictures[name]
        if params.layout != "plain" or not params.path.exists():
            raise _Unknowable
        labels = dict(islice(labelled(Source(params.path), params), MOST_PICTURES))
        if len(labels) == MOST_PICTURES:
            raise _Unknowable
        if not labels:
            raise InputError(f"{params.path}: holds no picture")
        return labels

    def classes(self) -> None:
        seen, unseen = (
            set(self.pictures(n).values()) for n in (self.settings.zeroshot.seen, self.settings.zeroshot.unseen)
        )
        if odd := sorted(label for label in seen | unseen if not WNID.fullmatch(label)):
            raise InputError(f"zeroshot: pictures must lie in folders named by wnid, not in {listed(map(repr, odd))}")
        if both := sorted(seen & unseen):
            raise InputError(f"{len(both)} classes are both seen and unseen: {listed(both, len(both))}")

    def captions(self, name: str) -> None:
        if self.settings.caption.datasets[name].path.exists():
            read_caption_set(self.settings.caption.datasets[name], self.pictures(name))

    def recording(self, name: str, recording: BrainStudy) -> None:
        trials = planned_trials(recording.read) if recording.read.path.exists() else None
        if trials is None:
            raise _Unknowable
        make_folds(trials, recording.split)
        if name in self.settings.texts.recordings:
            text_index(trials, f"texts.recordings.{name}")
        else:
            pictures_of(trials["stimulus"].unique(), list(self.pictures(recording.pictures)))

    def checks(self) -> Iterator[Callable[[], object]]:
        settings = self.settings
        yield partial(require_pin, Path())
        yield partial(check_lists, Path("params.yaml").read_text("utf-8"))
        yield partial(check_models, settings)
        yield partial(watch_raw_data, settings, Path())
        yield from (partial(self.pictures, name) for name in settings.pictures)
        if settings.zeroshot.models:
            yield self.classes
        yield from (partial(self.captions, name) for name in settings.caption.datasets)
        yield from (partial(self.recording, *each) for each in settings.brain.studies.items())


def problems(root: Path) -> list[str]:
    """What `mindgloss check` prints: a line for each fault in the study `root`."""
    settings = load_settings(root / "params.yaml")
    found = missing_data(settings, root)
    with plugins_of(root), chdir(root):
        for check in _Inspection(settings).checks():
            try:
                check()
            except InputError as fault:
                found.append(str(fault))
            except _Unknowable:
                continue
    return list(dict.fromkeys(found))
