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
