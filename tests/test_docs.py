"""The examples in the manual and in the docstrings run, and the API reference is up to date."""

import doctest
import importlib
import pkgutil
import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import fasthclust

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)
NEEDS_PYTORCH = "fasthclust._engines.torch"  # It has no examples, and the test extra leaves PyTorch out.
MODULES = [
    importlib.import_module(found.name)
    for found in pkgutil.walk_packages(fasthclust.__path__, "fasthclust.")
    if found.name != NEEDS_PYTORCH
]
DOCTESTS = {test.name: test for module in MODULES for test in doctest.DocTestFinder().find(module) if test.examples}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    plt.close("all")


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", [name for name in PAGES if BLOCK.search(text_of(name))])
def test_the_code_on_a_page_runs(name):
    namespace = {}
    for block in BLOCK.findall(text_of(name)):
        exec(compile(block, name, "exec"), namespace)
    assert any(getattr(value, "__name__", "").startswith("fasthclust") for value in namespace.values())


@pytest.mark.parametrize("name", DOCTESTS)
def test_a_docstring_shows_what_really_happens(name):
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(DOCTESTS[name]).failed == 0


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_files(name):
    targets = re.findall(r"\]\((?!http)([^)#\s]+)[^)]*\)", text_of(name))
    assert [target for target in targets if not (PAGES[name].parent / target).exists()] == []


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_to_headings(name):
    links = re.findall(r"\]\((?!http)([^)#\s]*)#([^)]+)\)", text_of(name))
    assert [link for link in links if link[1] not in anchors_of(PAGES[name].parent / (link[0] or name))] == []


def test_the_api_reference_matches_the_docstrings():
    assert text_of("api.md") == runpy.run_path(str(ROOT / "docs" / "make_api.py"))["reference"]()
