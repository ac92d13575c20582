"""Writes docs/api.md from the docstrings of the installed package: `python docs/make_api.py`."""

import inspect
import textwrap
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import fasthclust as fh

HEADER = """# API reference

`python docs/make_api.py` writes this page from the docstrings. `fasthclust.hierarchy` and `fasthclust.fastcluster` keep
the signatures of their originals: see [From SciPy](from-scipy.md) and [From fastcluster](from-sklearn.md).
"""
LEFT_OUT = {("Dendrogram", "set"), ("Tree", "nodes")}  # matplotlib adds the first, and the second is the core's.


def signature(function: Callable[..., Any]) -> str:
    bare = [
        parameter.replace(annotation=parameter.empty)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.name not in ("self", "cls")
    ]
    return str(inspect.Signature(bare))


def entry(level: int, name: str, item: Any) -> str:
    call = (
        textwrap.fill(name + signature(item), 116, subsequent_indent="    ") + "\n\n"
        if inspect.isfunction(item)
        else ""
    )
    return f"{'#' * level} `{name}`\n\n```text\n{call}{inspect.cleandoc(item.__doc__)}\n```\n"


def entries(prefix: str, name: str, item: Any) -> list[str]:
    members = vars(item).items() if inspect.isclass(item) else ()
    return [entry(2, prefix + name, item)] + [
        entry(3, f"{name}.{key}", getattr(member, "__func__", member))
        for key, member in members
        if not key.startswith("_")
        and (inspect.isfunction(member) or isinstance(member, property | cached_property | classmethod))
        and member.__doc__
        and (name, key) not in LEFT_OUT
    ]


def reference() -> str:
    parts = [HEADER]
    for prefix, module in (("fh.", fh), ("fh.plot.", fh.plot), ("fh.sklearn.", fh.sklearn)):
        for name in module.__all__:
            parts += entries(prefix, name, getattr(module, name))
    return "\n".join(parts)


if __name__ == "__main__":
    Path(__file__).with_name("api.md").write_text(reference(), encoding="utf-8")
