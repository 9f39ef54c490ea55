"""Error against time, on logarithmic axes, as SVG."""

import math
from collections.abc import Iterator, Mapping, Sequence

Curves = Mapping[str, Sequence[tuple[float, float]]]
"""Seconds and errors, by the renderer's name."""

COLUMNS = 3
WIDTH, HEIGHT = 230, 150
LEFT, TOP, BOTTOM = 62, 30, 24
LEGEND = 30
# Okabe and Ito's, which colour-blind readers tell apart.
COLORS = ["#d55e00", "#0072b2", "#009e73", "#cc79a7"]


def _text(x: float, y: float, words: str, anchor: str = "middle", style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" {style}>{words}</text>'


class _Axis:
    def __init__(self, values: Sequence[float], length: float) -> None:
        self.low, self.high, self.length = (
            math.log10(min(values)) - 0.1,
            math.log10(max(values)) + 0.1,
            length,
        )

    def place(self, value: float) -> float:
        return self.length * (math.log10(value) - self.low) / (self.high - self.low)

    def ticks(self) -> list[float]:
        steps = (1, 3) if self.high - self.low < 2.5 else (1,)
        ticks = (
            step * 10.0**power
            for power in range(math.floor(self.low), math.ceil(self.high))
            for step in steps
        )
        return [tick for tick in ticks if 0 <= self.place(tick) <= self.length]


def _panel(title: str, curves: Curves, colors: Mapping[str, str]) -> Iterator[str]:
    yield _text(WIDTH / 2, -6, title, style='font-weight="bold"')
    yield f'<rect width="{WIDTH}" height="{HEIGHT}" fill="none" stroke="#999"/>'
    seconds, errors = zip(*(point for curve in curves.values() for point in curve), strict=True)
    across, up = _Axis(seconds, WIDTH), _Axis(errors, HEIGHT)
    for tick in across.ticks():
        yield f'<path d="M{across.place(tick):.0f} 0v{HEIGHT}" stroke="#e4e4e4"/>'
        yield _text(across.place(tick), HEIGHT + 14, f"{tick:g} s")
    for tick in up.ticks():
        yield f'<path d="M0 {HEIGHT - up.place(tick):.0f}h{WIDTH}" stroke="#e4e4e4"/>'
        yield _text(-5, HEIGHT - up.place(tick) + 4, f"{tick:f}".rstrip("0").rstrip("."), "end")
    for name, curve in curves.items():
        points = [(f"{across.place(x):.1f}", f"{HEIGHT - up.place(y):.1f}") for x, y in curve]
        line = " ".join(map(",".join, points))
        yield f'<polyline points="{line}" fill="none" stroke="{colors[name]}" stroke-width="2"/>'
        yield from (f'<circle cx="{x}" cy="{y}" r="3" fill="{colors[name]}"/>' for x, y in points)


def error_against_time(panels: Mapping[str, Curves], names: Sequence[str]) -> str:
    """`panels` is by title. `names` are those of all the renderers."""
    colors, cell = dict(zip(names, COLORS, strict=True)), (LEFT + WIDTH, TOP + HEIGHT + BOTTOM)
    width, height = COLUMNS * cell[0] + 16, LEGEND + math.ceil(len(panels) / COLUMNS) * cell[1]
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    parts.append(_text(LEFT, 20, "Relative MSE against time; lower is better", "start"))
    for i, name in enumerate(names):
        parts.append(
            _text(
                width / 2 + 100 * i,
                20,
                f"&#9679; {name}",
                "start",
                f'fill="{colors[name]}" font-weight="bold"',
            )
        )
    for i, (title, curves) in enumerate(panels.items()):
        x, y = LEFT + i % COLUMNS * cell[0], LEGEND + TOP + i // COLUMNS * cell[1]
        parts += [f'<g transform="translate({x} {y})">', *_panel(title, curves, colors), "</g>"]
    font = 'font-family="sans-serif" font-size="12"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" {font}>'
    return "\n".join([head, *parts, "</svg>\n"])
