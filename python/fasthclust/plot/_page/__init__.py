"""Draws the model as an interactive page. Bokeh is loaded only when one is made."""

from __future__ import annotations

import html
from importlib.util import find_spec

from fasthclust.plot._model.board import Board
from fasthclust.plot._model.scene import Scene
from fasthclust.plot._page.content import content_of

_NOTEBOOK_HEIGHT = 720


class Page:
    """An interactive figure. `html` is a whole document that needs no network."""

    def __init__(self, document: str) -> None:
        self.html = document

    def __repr__(self) -> str:
        return f"<Interactive page of {len(self.html) / 1e6:.1f} MB>"

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {_NOTEBOOK_HEIGHT}px; border: 0"
        return f'<iframe srcdoc="{html.escape(self.html)}" style="{style}" allow="clipboard-write"></iframe>'


def make_page(model: Board | Scene, title: str | None, has_legends: bool) -> Page:
    if find_spec("bokeh") is None:
        raise ImportError('An interactive page needs Bokeh: pip install "fasthclust[html]".')
    content = content_of(model)
    from fasthclust.plot._page.layout import document

    return Page(document(content, model.keys if has_legends else [], title))
