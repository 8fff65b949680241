"""Scenes composed of the drawings, with generated captions."""

from typing import NamedTuple

import numpy as np
from PIL import Image

from mindgloss.datasets.demo.drawings import SIDE, paste

_NAMES = "dog cat horse rabbit turtle rooster bicycle tractor guitar banana rocket sailboat".split()
THINGS = dict(zip(_NAMES, "🐕🐈🐎🐇🐢🐓🚲🚜🎸🍌🚀⛵", strict=True))
PLACES = {  # the sky, the ground, and a drawing in the distance
    "on the grass": ("#bfe3ff", "#5fae4a", "🌳"),
    "in the snow": ("#c9d3de", "#ffffff", "🗻"),
    "in the desert": ("#ffd9a0", "#d9a441", "🌵"),
    "at night": ("#141b41", "#33384f", "🌙"),
}
SENTENCES = ("a {} {}", "there is a {} {}", "a drawing of a {} {}", "a cartoon {} {}", "a picture of a {} {}")


class Scene(NamedTuple):
    thing: str
    place: str
    x: float  # of the thing, from 0 at the left

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Scene":
        return cls(str(rng.choice(list(THINGS))), str(rng.choice(list(PLACES))), rng.uniform(0.35, 0.65))

    def picture(self, rng: np.random.Generator) -> Image.Image:
        sky, ground, distant = PLACES[self.place]
        canvas = Image.new("RGB", (SIDE, SIDE), sky)
        canvas.paste(ground, (0, round(SIDE * rng.uniform(0.4, 0.55)), SIDE, SIDE))
        paste(canvas, distant, 0.28, 0.22 if self.x > 0.5 else 0.78, 0.27, rng)
        paste(canvas, THINGS[self.thing], rng.uniform(0.5, 0.68), self.x, 0.6, rng)
        return canvas

    def captions(self) -> list[str]:
        return [sentence.format(self.thing, self.place) for sentence in SENTENCES]
