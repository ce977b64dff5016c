"""Predicted against measured cycles, as SVG."""
import math
from html import escape

from measured import Cases

SIDE = 360
MARGIN = 64
LOWEST, HIGHEST = 3.3, 7.0  # powers of ten
COLOURS = {False: "#0072b2", True: "#d55e00"}
STYLE = ("<style>text{font:13px sans-serif;fill:#222} .grid{stroke:#ddd} .frame{fill:none;stroke:#222}"
         " circle{fill-opacity:.65}</style>")


def place(cycles: float) -> float:
    return round((math.log10(cycles) - LOWEST) / (HIGHEST - LOWEST) * SIDE, 1)


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:g}" y="{y:g}" text-anchor="{anchor}">{escape(words)}</text>'


def panel(title: str, cases: Cases) -> list[str]:
    band = round(math.log10(1.2) / (HIGHEST - LOWEST) * SIDE, 1)
    parts = [text(SIDE / 2, -10, title), text(SIDE / 2, SIDE + 38, "measured cycles"),
             f'<g transform="rotate(-90)">{text(-SIDE / 2, -46, "predicted cycles")}</g>',
             f'<path d="M0 {SIDE}v{-band}L{SIDE - band} 0H{SIDE}v{band}L{band} {SIDE}z" fill="#e4e4e4"/>']
    for power, label in enumerate(("10 k", "100 k", "1 M", "10 M"), start=4):
        at = place(10 ** power)
        parts += [f'<path class="grid" d="M{at} 0v{SIDE}M0 {SIDE - at:g}h{SIDE}"/>',
                  text(at, SIDE + 18, label), text(-6, SIDE - at + 4, label, "end")]
    parts.append(f'<path class="frame" d="M0 {SIDE}V0H{SIDE}V{SIDE}zL{SIDE} 0"/>')
    for name, points in cases.items():
        parts += [f'<circle cx="{place(point.real_cycles)}" cy="{SIDE - place(point.cycles):g}" r="3.5" '
                  f'fill="{COLOURS[point.spills]}"><title>{escape(name)} at {escape(point.real["budget"])}: '
                  f'{point.error:+.0%}</title></circle>' for point in points]
    for row, (spills, label) in enumerate(((False, "no spills"), (True, "ptxas spills"))):
        parts += [f'<circle cx="16" cy="{18 + 18 * row}" r="3.5" fill="{COLOURS[spills]}"/>',
                  text(26, 22 + 18 * row, label, "start")]
    return parts + [text(SIDE - 8, SIDE - 10, "the band is a factor of 1.2", "end")]


def scatter_plot(results: dict[str, Cases]) -> str:
    pitch = SIDE + MARGIN + 24
    lines = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{pitch * len(results)}" height="{SIDE + 80}">', STYLE,
             '<rect width="100%" height="100%" fill="#fff"/>']
    for column, (title, cases) in enumerate(results.items()):
        lines += [f'<g transform="translate({MARGIN + pitch * column} 30)">', *panel(title, cases), "</g>"]
    return "\n".join([*lines, "</svg>\n"])
