"""Writes a figure at its own size, with text that an editor can change."""

from __future__ import annotations

from typing import Any

import matplotlib
from matplotlib.figure import Figure

# Whole TrueType fonts in PDF and PostScript, and characters rather than outlines in SVG.
_SETTINGS: Any = {"pdf.fonttype": 42, "ps.fonttype": 42, "svg.fonttype": "none", "savefig.bbox": "standard"}
_DPI = 300


def save_figure(figure: Figure, path: Any, **options: Any) -> None:
    with matplotlib.rc_context(_SETTINGS):
        options.setdefault("dpi", _DPI)
        figure.savefig(path, **options)
