"""From a picture's bytes to the pixels that a network sees."""

import io
import struct
import warnings
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageOps
from PIL.ExifTags import Base as Tag
from pillow_heif import register_heif_opener

from mindgloss.core.errors import InputError, blaming

MAX_PIXELS = 150_000_000
OVERSHOOT = 0.1  # past black and white, as resampling leaves in a picture of floats
FAULTS = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError)
# Pillow warns of large pictures, which have a limit here, and of broken EXIF, which ImageNet holds.
warnings.filterwarnings("ignore", module="PIL")
register_heif_opener()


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
        if picture.mode.startswith(("I", "F")):  # Pillow would clip these to white
            picture = _to_8_bits(picture, where)
        if picture.has_transparency_data:
            picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
        return picture if picture.mode == "RGB" else picture.convert("RGB")


def _to_8_bits(picture: Image.Image, where: str) -> Image.Image:
    """A grey picture of more than 8 bits, scaled so that its white becomes 255."""
    values = np.asarray(picture, np.float32)
    tags = getattr(picture, "tag_v2", {})  # a TIFF's; other formats are stretched to 16 bits
    (bits, *_) = tags.get(Tag.BitsPerSample, [16])
    (stated_white, *_) = tags.get(Tag.MaxSampleValue, [0])
    if picture.mode == "F" or bits > 16:
        # Floats and 32-bit integers have no fixed white: take the first usual one that fits.
        whites = [1, 255, 65535]
    elif stated_white >= values.max() and stated_white > 255:  # 12 bits stored in 16, say
        whites = [stated_white]
    else:
        whites = [2**bits - 1]
    fitting = [white for white in whites if values.max() <= (1 + OVERSHOOT) * white]
    if not fitting or values.min() < -OVERSHOOT * fitting[0]:
        raise InputError(
            f"{where}: its values run from {values.min():g} to {values.max():g}, "
            "so black and white are unknown; save it with 8 or 16 unsigned bits"
        )
    grey = (values * (255 / fitting[0])).round().clip(0, 255).astype(np.uint8)
    zero_is_white = tags.get(Tag.PhotometricInterpretation) == 0
    return Image.fromarray(255 - grey if zero_is_white else grey)


def to_pixels(picture: Image.Image, steps: Preprocessing) -> np.ndarray:
    """(size, size, 3) bytes. Only the part that the crop keeps is resampled."""
    short = int(steps.size / steps.crop)
    scaled = [short if steps.squash else int(short * side / min(picture.size)) for side in picture.size]
    left, top = (_start_of_crop(side, steps.size) for side in scaled)
    filter = Image.Resampling[steps.interpolation.upper()]
    if short < steps.size:  # a crop above 1 leaves a black margin
        whole = picture.resize((scaled[0], scaled[1]), filter)
        return np.asarray(whole.crop((left, top, left + steps.size, top + steps.size)))
    x, y = picture.width / scaled[0], picture.height / scaled[1]
    right, bottom = min((left + steps.size) * x, picture.width), min((top + steps.size) * y, picture.height)
    return np.asarray(picture.resize((steps.size, steps.size), filter, (left * x, top * y, right, bottom)))


def _start_of_crop(side: int, size: int) -> int:
    """Where a centred crop starts, rounded as torchvision rounds it."""
    return round((side - size) / 2) if side >= size else -((size - side) // 2)
