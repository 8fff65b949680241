"""Full-size JPEGs for the benchmarks of extraction."""

from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_images


def write_pictures(folder: Path, count: int) -> list[Path]:
    """Crops of two photographs, at ImageNet's usual 500 x 375."""
    rng, photos = np.random.default_rng(0), load_sample_images().images
    for n in range(count):
        left, top = rng.integers(200, size=2)
        Image.fromarray(photos[n % 2][top:, left:]).resize((500, 375)).save(folder / f"{n:04d}.jpg", quality=92)
    return sorted(folder.glob("*.jpg"))
