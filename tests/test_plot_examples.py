import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
from figure_checks import close_figures, text_faults  # noqa: F401

ROOT = Path(__file__).parent.parent


def run(script, folder, monkeypatch):
    monkeypatch.chdir(folder)
    monkeypatch.setattr("sys.argv", [script])
    runpy.run_path(str(ROOT / "examples" / script), run_name="__main__")
    return {path.name for path in folder.iterdir()}


def test_the_main_example_prints_both_cuts_and_saves_a_dendrogram(tmp_path, monkeypatch, capsys):
    assert run("quickstart.py", tmp_path, monkeypatch) == {"tissue_tree.png"}
    colon = [line.split()[1:] for line in capsys.readouterr().out.splitlines() if line.startswith("colon")]
    assert [sorted(set(counts)) for counts in colon] == [["0", "34"]] * 2
    assert len(colon[1]) == 7


def test_the_gallery_draws_the_figures_of_the_docs_with_clear_text(tmp_path, monkeypatch):
    manual = (ROOT / "docs" / "figures.md").read_text(encoding="utf-8")
    saved = run("gallery.py", tmp_path, monkeypatch)
    assert len(saved) == len(set(re.findall(r"\]\(figures/(?!r_|page)(\w+)", manual)))
    assert all(f"](figures/{name})" in manual for name in saved)
    assert [fault for number in plt.get_fignums() for fault in text_faults(plt.figure(number))] == []


def test_the_graph_examples_draw_the_pictures_of_their_page(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "graphs.md").read_text(encoding="utf-8")
    saved = run("graphs.py", tmp_path, monkeypatch)
    assert len(saved) == page.count("](figures/")
    assert all(f"](figures/{name})" in page for name in saved)
