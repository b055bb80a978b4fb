#!/usr/bin/env python3
"""Draws the means in the output of bench.sh as bars, from standard input to standard output."""

import re
import sys
from html import escape

LABEL_WIDTH, UNIT, ROW, TOP = 290, 300, 28, 40


def bar(index: int, title: str, ratio: float) -> str:
    top, width = TOP + index * ROW, ratio * UNIT
    color = "#2a7ab0" if ratio <= 1 else "#c0702a"
    return (
        f'<text x="{LABEL_WIDTH - 10}" y="{top + 14}" text-anchor="end">{escape(title)}</text>\n'
        f'<rect x="{LABEL_WIDTH}" y="{top}" width="{width:.1f}" height="{ROW - 8}" fill="{color}"/>\n'
        f'<text x="{LABEL_WIDTH + max(width, UNIT) + 8:.1f}" y="{top + 14}">{ratio:g}</text>\n'
    )


def main() -> None:
    found = re.findall(r"^# ([^\n]*)\n.*?^\w+: ([\d.]+)x", sys.stdin.read(), re.M | re.S)
    races = [(title, float(ratio)) for title, ratio in found]
    width = LABEL_WIDTH + UNIT * max(1, *(ratio for _, ratio in races)) + 70
    height, peer = TOP + ROW * len(races) + 4, LABEL_WIDTH + UNIT
    print(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" font-family="sans-serif" font-size="13">\n'
        f'<rect width="100%" height="100%" fill="white"/>\n'
        f'<text x="10" y="22" font-weight="bold">tc\'s time as a share of the peer\'s; shorter is better</text>\n'
        f'<text x="{peer}" y="22" text-anchor="middle">peer</text>\n'
        + "".join(bar(index, *race) for index, race in enumerate(races))
        + f'<line x1="{peer}" y1="28" x2="{peer}" y2="{height - 4}" stroke="black" stroke-dasharray="3"/>\n</svg>'
    )


if __name__ == "__main__":
    main()
