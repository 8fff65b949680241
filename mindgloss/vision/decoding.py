"""From a picture's bytes to the pixels that a network sees."""

import io
import struct
import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps

from mindgloss.core.errors import InputError, blaming

MAX_PIXELS = 150_000_000
FAULTS = (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError)
# Pillow warns of large pictures, which have a limit here, and of broken EXIF, which ImageNet holds.
warnings.filterwarnings("ignore", module="PIL")


@dataclass(frozen=True)
class Preprocessing:
    """As the weights were validated: scale the short side to size / crop, then cut the middle."""

    size: int
    crop: float
    interpolation: str
    mean: tuple[float, ...]
    std: tuple[float, ...]
    squash: bool = False  # scale both sides to size / crop


def open_picture(data: bytes, where: str) -> Image.Image:
    """Upright 8-bit RGB, with anything transparent laid on white."""
    with blaming(f"{where}: not a whole picture", *FAULTS):
        try:
            picture: Image.Image = Image.open(io.BytesIO(data))
        except Image.UnidentifiedImageError:
            raise InputError(f"{where}: {'not a picture' if data else 'the file is empty'}") from None
        except Image.DecompressionBombError:
            raise InputError(f"{where}: past the limit of {MAX_PIXELS:,} pixels") from None
        if picture.width * picture.height > MAX_PIXELS:
            raise InputError(f"{where}: past the limit of {MAX_PIXELS:,} pixels")
        with suppress(struct.error, TypeError):  # from rewriting broken EXIF, once the picture is turned
            ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):  # Pillow would clip 16 bits to white
            picture = Image.fromarray((np.asarray(picture) / 257).round().clip(0, 255).astype(np.uint8))
        elif picture.mode == "F" and np.asarray(picture).max() <= 1:
            picture = picture.point(lambda value: value * 255 + 0.5)
        if picture.has_transparency_data:
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        return picture if picture.mode == "RGB" else picture.convert("RGB")


def to_pixels(picture: Image.Image, steps: Preprocessing) -> np.ndarray:
    """(size, size, 3) bytes. Only the part that the crop keeps is resampled."""
    short = int(steps.size / steps.crop)
    scaled = [short if steps.squash else int(short * side / min(picture.size)) for side in picture.size]
    left, top = (round((side - steps.size) / 2) for side in scaled)
    x, y = picture.width / scaled[0], picture.height / scaled[1]
    right, bottom = min((left + steps.size) * x, picture.width), min((top + steps.size) * y, picture.height)
    filter = Image.Resampling[steps.interpolation.upper()]
    return np.asarray(picture.resize((steps.size, steps.size), filter, (left * x, top * y, right, bottom)))
