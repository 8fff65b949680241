"""Small copies of some of a set's pictures, so that the report can be made where the pictures are absent."""

import io

import pandas as pd
from PIL import ImageOps

from mindgloss.core.progress import track
from mindgloss.vision.decoding import open_picture
from mindgloss.vision.sources import Source

PREVIEWS = 500
SIDE = 176


def previews(source: Source, index: pd.DataFrame) -> pd.DataFrame:
    """Chosen by content hash: at random, but the same every time."""
    ids, files = index.sort_values("hash").head(PREVIEWS).sort_index()["id"], []
    for id in track(ids, "Making previews"):
        picture = ImageOps.fit(open_picture(source.read(id), source.where(id)), (SIDE, SIDE))
        picture.save(file := io.BytesIO(), "JPEG", quality=80)
        files.append(file.getvalue())
    return pd.DataFrame({"id": ids, "jpeg": files})
