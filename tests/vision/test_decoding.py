import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision import transforms

from mindgloss.core.errors import InputError
from mindgloss.vision.decoding import Preprocessing, open_picture, to_pixels
from tests.helpers import encoded, photo


def pixels(data):
    return np.asarray(open_picture(data, "x.jpg"), int)


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("L", "JPEG"), ("P", "PNG"), ("P", "GIF"), ("RGB", "WEBP"), ("RGB", "BMP")],
)
def test_each_form_gives_its_rgb_twin(mode, format):
    picture = photo().convert(mode)
    assert np.abs(pixels(encoded(picture, format, quality=98)) - np.asarray(picture.convert("RGB"))).mean() < 2.5


@pytest.mark.parametrize("format", ["PNG", "TIFF"])
def test_a_16_bit_ramp_is_not_white(format):
    ramp = np.tile(np.arange(256, dtype=np.uint16), (4, 1))
    np.testing.assert_array_equal(pixels(encoded(Image.fromarray(ramp * 257), format))[..., 0], ramp)


def test_exif_orientation_is_applied():
    (exif := Image.Exif())[0x0112] = 6
    np.testing.assert_array_equal(pixels(encoded(photo().rotate(90, expand=True), exif=exif)), photo())


def test_what_lies_under_transparency_does_not_count():
    a, b = np.array(photo().convert("RGBA")), np.array(photo().convert("RGBA"))
    a[:20], b[:20] = (255, 0, 0, 0), (0, 9, 200, 0)
    np.testing.assert_array_equal(pixels(encoded(Image.fromarray(a))), pixels(encoded(Image.fromarray(b))))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"<html>", "not a picture"),
        (lambda: encoded(photo(size=(300, 300)), "JPEG")[:2000], "not a whole picture"),
        (lambda: encoded(Image.new("1", (13_000, 13_000))), "limit"),
        (lambda: encoded(Image.new("1", (20_000, 20_000))), "limit"),
    ],
)
def test_bad_files_are_named(make, cause):
    with pytest.raises(InputError, match=f"x.jpg: .*{cause}"):
        pixels(make())


@given(st.integers(8, 500), st.integers(8, 500))
def test_resizing_equals_torchvisions(width, height):
    picture = Image.fromarray(np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8))
    theirs = transforms.CenterCrop(56)(transforms.Resize(64)(picture))
    assert np.abs(to_pixels(picture, Preprocessing(56, 0.875, "bilinear", (), ())) - np.asarray(theirs, int)).max() <= 2


RAMP = np.tile(np.arange(256), (4, 1))


def twelve_bit_tiff(values):
    """Pillow reads this depth but does not write it: two values fill three bytes."""
    bits = "".join(f"{value:012b}" for value in values.ravel())
    data = int(bits, 2).to_bytes(len(bits) // 8)
    height, width = values.shape
    tags = {256: width, 257: height, 258: 12, 259: 1, 262: 1, 273: 8, 278: height, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + struct.pack("<H", len(tags)) + entries + bytes(4)


def deep(white, dtype, format="TIFF", **options):
    return encoded(Image.fromarray((RAMP / 255 * white).astype(dtype)), format, **options)


DEEP = {
    "12 bits": lambda: twelve_bit_tiff(RAMP * 4095 // 255),
    "12 bits in 16": lambda: deep(4095, np.uint16, tiffinfo={281: 4095}),
    "zero is white": lambda: encoded(Image.fromarray(np.uint16(65535 - RAMP * 257)), "TIFF", tiffinfo={262: 0}),
    "10-bit PGM": lambda: b"P5 256 4 1023 " + (RAMP * 1023 // 255).astype(">u2").tobytes(),
    "16-bit JPEG 2000": lambda: deep(65535, np.uint16, "JPEG2000"),
    "bytes in 32 bits": lambda: deep(255.01, np.int32),
    "16 bits in 32": lambda: deep(65535, np.int32),
    "floats to 1": lambda: deep(1, np.float32),
    "floats to 255": lambda: deep(255, np.float32),
    "floats to 65535": lambda: deep(65535, np.float32),
}


@pytest.mark.parametrize("form", DEEP)
def test_a_deep_picture_gives_its_8_bit_twin(form):
    np.testing.assert_array_equal(pixels(DEEP[form]())[..., 0], RAMP)


@pytest.mark.parametrize("white", [-1, 1e6, np.nan])
def test_floats_without_a_known_white_are_refused(white):
    with pytest.raises(InputError, match="x.jpg: its values run from"):
        pixels(deep(white, np.float32))


def test_a_phones_heic_is_upright():
    (exif := Image.Exif())[0x0112] = 6
    data = encoded(photo().rotate(90, expand=True), "HEIF", quality=95, exif=exif.tobytes())
    assert np.abs(pixels(data) - np.asarray(photo())).mean() < 2.5
