"""Scenes composed of the drawings, with generated captions."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from mindgloss.datasets.demo.drawings import SIDE, paste

_NAMES = "dog cat horse rabbit turtle rooster bicycle tractor guitar banana rocket sailboat".split()
THINGS = dict(zip(_NAMES, "🐕🐈🐎🐇🐢🐓🚲🚜🎸🍌🚀⛵", strict=True))
EXTRAS = dict(
    zip(
        "ball pizza balloon cake clock key strawberry pineapple".split(),
        "⚽🍕🎈🎂⏰🔑🍓🍍",
        strict=True,
    )
)
PLACES = {  # the sky, the ground, and a drawing in the distance
    "on the grass": ("#bfe3ff", "#5fae4a", "🌳"),
    "in the snow": ("#c9d3de", "#ffffff", "🗻"),
    "in the desert": ("#ffd9a0", "#d9a441", "🌵"),
    "at night": ("#141b41", "#33384f", "🌙"),
}
SENTENCES = (
    "a {} with a {} {}",
    "there is a {} and a {} {}",
    "a {} next to a {} {}",
    "a cartoon {} with a {} {}",
)


class Scene(NamedTuple):
    thing: str
    extra: str
    place: str

    @classmethod
    def random(cls, rng: np.random.Generator) -> Scene:
        return cls(*(str(rng.choice(list(choices))) for choices in (THINGS, EXTRAS, PLACES)))

    def picture(self, rng: np.random.Generator) -> Image.Image:
        sky, ground, distant = PLACES[self.place]
        canvas = Image.new("RGB", (SIDE, SIDE), sky)
        canvas.paste(ground, (0, round(SIDE * rng.uniform(0.4, 0.55)), SIDE, SIDE))
        side = rng.choice([-1, 1])
        paste(canvas, distant, 0.24, 0.5 + 0.25 * side, 0.22, rng)
        paste(canvas, THINGS[self.thing], rng.uniform(0.48, 0.56), 0.5 + 0.16 * side, 0.63, rng)
        paste(
            canvas,
            EXTRAS[self.extra],
            rng.uniform(0.32, 0.38),
            0.5 - 0.25 * side,
            rng.uniform(0.3, 0.5),
            rng,
        )
        return canvas

    def captions(self) -> list[str]:
        return [sentence.format(*self) for sentence in SENTENCES]
