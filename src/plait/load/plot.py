"""Line charts as SVG elements."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from math import floor, log10
from xml.etree.ElementTree import Element, SubElement

from plait.load.summary import figure

_WIDTH, _HEIGHT = 520, 230
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 496, 10, 202


def add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    """Text and attributes are escaped when the tree is written. `kind` stands for `class`."""
    names = {"class" if name == "kind" else name: str(v) for name, v in attributes.items()}
    child = SubElement(parent, tag, names)
    child.text = text
    return child


def plot(
    parent: Element, title: str, times: Sequence[float], lines: Mapping[str, Sequence[float | None]]
) -> None:
    """A line breaks where a value is None. A chart with no value at all is left out."""
    values = [value for line in lines.values() for value in line if value is not None]
    if not values:
        return
    frame = add(parent, "figure")
    caption = add(frame, "figcaption", title)
    svg = add(frame, "svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img")
    add(svg, "title", title)
    levels = _ticks(max(values) or 1)

    def x(seconds: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * seconds / times[-1], 1)

    def y(value: float) -> float:
        return round(_BOTTOM - (_BOTTOM - _TOP) * value / levels[-1], 1)

    for level in levels:
        add(svg, "line", x1=_LEFT, x2=_RIGHT, y1=y(level), y2=y(level))
        add(svg, "text", figure(level), x=_LEFT - 8, y=y(level) + 4, kind="level")
    unit, scale = (
        ("h", 3600) if times[-1] > 18_000 else ("min", 60) if times[-1] > 300 else ("s", 1)
    )
    for tick in _ticks(times[-1] / scale):
        if tick * scale <= times[-1]:
            add(svg, "text", f"{tick:g} {unit}", x=x(tick * scale), y=_HEIGHT - 8, kind="time")
    for number, (name, line) in enumerate(lines.items()):
        if name:
            add(caption, "span", name, kind=f"line{number}")
        points = [None if v is None else f"{x(t)},{y(v)}" for t, v in zip(times, line, strict=True)]
        # The step of no length makes a point that stands alone visible.
        runs = (f"M{' '.join(map(str, run))}h0" for shown, run in groupby(points, bool) if shown)
        add(svg, "path", d="".join(runs), kind=f"line{number}")


def _ticks(top: float) -> list[float]:
    """Round numbers, from zero to the first that is not below `top`."""
    power = 10.0 ** floor(log10(top / 6))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor * 6.2 >= top)
    return [step * number for number in range(8) if step * (number - 1) < top]
