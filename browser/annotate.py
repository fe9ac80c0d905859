"""Draw indexes on a screenshot. The page itself is not touched."""

from collections.abc import Mapping
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from plait.browser.snapshot import Box

_COLOURS = ("#c2185b", "#1565c0", "#2e7d32", "#d84315", "#6a1b9a", "#00695c")
_TAG_HEIGHT = 15


def annotate(png: bytes, boxes: Mapping[int, Box], page_height: int) -> bytes:
    """`page_height` is that of the screen in CSS pixels, which the boxes are given in."""
    image = Image.open(BytesIO(png)).convert("RGB")
    if image.height != page_height > 0:
        # Coordinates read off the picture are then those that a click takes.
        image = image.resize((round(image.width * page_height / image.height), page_height))
    draw = ImageDraw.Draw(image)
    font = ImageFont.load_default(12)
    for index, box in boxes.items():
        if box[0] < box[2] and box[1] < box[3]:
            draw.rectangle(box, outline=_COLOURS[index % len(_COLOURS)], width=2)
    tags: list[Box] = []
    for index, box in boxes.items():
        if box[3] <= 0 or box[1] >= image.height:
            continue
        width = draw.textlength(str(index), font) + 6
        tags.append(tag := _free_place(box, width, image.size, tags))
        draw.rectangle(tag, fill=_COLOURS[index % len(_COLOURS)])
        draw.text((tag[0] + 3, tag[1]), str(index), fill="white", font=font)
    out = BytesIO()
    image.save(out, "PNG", compress_level=3)
    return out.getvalue()


def _free_place(box: Box, width: float, size: tuple[int, int], taken: list[Box]) -> Box:
    """Beside the box, so that its text stays readable, and clear of the other tags."""
    left, top, right, bottom = box
    corners = [
        (left, top - _TAG_HEIGHT),
        (left - width, top),
        (right, top),
        (left, bottom),
        (left, top),
    ]
    if bottom - top < 2 * _TAG_HEIGHT:
        corners.insert(0, corners.pop(1))  # Above a line of text there is usually another.
    for x, y in corners:
        tag = (x, y, x + width, y + _TAG_HEIGHT)
        inside = x >= 0 and y >= 0 and tag[2] <= size[0] and tag[3] <= size[1]
        if inside and not any(_overlap(tag, other) for other in taken):
            break
    return tag


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
