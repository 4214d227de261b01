"""Pictures side by side."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from inference.frames.images import Picture, square

GAP = 4


def sheet(
    rows: Sequence[Sequence[Picture]], titles: Sequence[str] = (), side: int = 192
) -> Picture:
    top, step = 24 * bool(titles), side + GAP
    page = Image.new("RGB", (step * max(map(len, rows)) - GAP, top + step * len(rows) - GAP))
    for column, title in enumerate(titles):
        ImageDraw.Draw(page).text((column * step + 4, 4), title, font_size=14)
    for row, pictures in enumerate(rows):
        for column, picture in enumerate(pictures):
            page.paste(Image.fromarray(square(picture, side)), (column * step, top + row * step))
    return np.array(page)
