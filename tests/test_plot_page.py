"""The interactive page, in a real browser where there is one."""

import io
import re
import shutil

import numpy as np
import pandas as pd
import pytest
from figure_checks import close_figures, random_tree  # noqa: F401
from matplotlib.image import imread
from page_checks import Browser

import fasthclust as fh
from fasthclust.plot._page import content

HOSTILE = ["</script><script>window.hacked=1</script>", '<img src=x onerror="window.hacked=1">', "$$x^2$$", "@left {0}"]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver")
    opened = Browser(tmp_path_factory.mktemp("pages"))
    yield opened
    opened.driver.quit()


@pytest.fixture
def page(browser):
    yield browser
    assert browser.complaints() == []
    assert browser.network_requests() == []


@pytest.fixture
def result():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(600, 12)).round(3), [f"gene{i}" for i in range(600)], list("abcdefghijkl"))
    table.iloc[:200] += 3
    samples = pd.DataFrame({"kind": ["tumour", "normal"] * 6, "dose": np.arange(12) + 0.5}, table.columns)
    return fh.plot.heatmap(table, col_annotations=samples, col_split=samples["kind"], col_bars=samples["dose"], row_k=2)


def test_a_heatmap_can_be_searched_hovered_and_zoomed(page, result):
    page.open(result)
    assert page.texts("names 0") == []
    assert page.texts("names 1") == list(result.data.columns)
    assert page.texts("titles 1") == ["normal", "tumour"]

    page.type("search", "GENE123\n")
    page.wait(lambda: "gene123" in page.texts("names 0"))
    row = result.data.index.get_loc("gene123")
    column = result.data.columns.get_loc("e")
    tip = page.hover("cells 1", column + 0.5, -row - 0.5)
    assert re.findall(r"(\w+):\s+(\S+)", tip)[:5] == [
        ("row", "gene123"),
        ("column", "e"),
        ("value", str(result.data.loc["gene123", "e"])),
        ("kind", "tumour"),
        ("dose", "4.5"),
    ]

    page.click("reset")
    page.wait(lambda: page.texts("names 0") == ["gene123"])
    page.scroll("cells 1", 6, -300, -1500)
    page.wait(lambda: np.ptp(page.limits("cells 1", "y")) < 400)
    assert page.limits("tree 0", "y") == page.limits("cells 1", "y")
    assert page.limits("cells 1", "x") == [0, 12]  # the columns are wide enough already
    before = page.limits("cells 1", "y")
    page.drag("cells 1", 6, -300, 40)
    page.wait(lambda: page.limits("tree 0", "y")[0] > before[0])


def test_zooming_reveals_names_and_stops_at_a_readable_size(page):
    page.open(fh.plot.dendrogram(random_tree(3000), annotations={"group": np.arange(3000) % 3}))
    for _ in range(7):
        page.scroll("names 0", 1500, 0.5, -500)
    assert 20 < len(page.texts("names 0")) < 40
    assert page.limits("tree 0", "x") == page.limits("strips 0", "x") == pytest.approx([1486, 1514], abs=6)


def test_cells_have_the_colours_of_the_printed_figure(page):
    result = fh.plot.heatmap([[1, -2, 0.5], [np.nan, 2, -1], [0, 0.1, 9]], limits=(-2, 2))
    page.open(result)
    shot = imread(io.BytesIO(page.driver.get_screenshot_as_png()))
    expected = result.axes["heatmap"].images[0].to_rgba(result.data)
    for row, column in np.ndindex(3, 3):
        x, y = page.pixel("cells 1", column + 0.5, -row - 0.5)
        np.testing.assert_allclose(shot[y, x, :3], expected[row, column, :3], atol=0.01)


@pytest.mark.parametrize("kind", ["heatmap", "top", "bottom", "left", "right"])
def test_a_click_on_a_branch_selects_its_members(page, kind):
    tree = fh.Tree([[0, 3, 1, 2], [1, 2, 2, 2], [4, 5, 5, 4]], list("abcd"))
    table = pd.DataFrame(np.arange(8).reshape(4, 2), list("abcd"))
    page.open(
        fh.plot.heatmap(table, row_tree=tree) if kind == "heatmap" else fh.plot.dendrogram(tree, orientation=kind)
    )
    page.tap("tree 0", *((3.2, 2) if kind in ("top", "bottom") else (2, -3.2)))
    page.wait(lambda: page.model("members", "value") == "b\nc")
    page.click("copy")
    page.wait(lambda: page.model("status", "text") == "Copied.")
    assert page.clipboard() == page.download() == "b\nc\n"


@pytest.mark.parametrize(("side", "axis", "sign"), [("top", 1, -1), ("bottom", 1, 1), ("left", 0, -1), ("right", 0, 1)])
def test_the_root_lies_on_its_side_and_leaves_hang(page, side, axis, sign):
    page.open(fh.plot.dendrogram(fh.Tree([[0, 1, 1, 2], [2, 3, 5, 3]]), orientation=side, hang=0.1))
    root, fork = (page.pixel("tree 0", *((1, height) if axis else (height, -1)))[axis] for height in (5, 1))
    names = page.pixel("names 0", *((1, 0.5) if axis else (0.5, -1)))[axis]
    assert sign * root > sign * fork > sign * names
    ends = page.model("tree 0", f"renderers[0].data_source.data.{'xy'[axis]}0")
    assert sorted(set(np.round(ends, 6))) == [0.6, 1, 4.6, 5]


def test_tables_side_by_side_share_their_rows(page):
    first = pd.DataFrame([[1.0, 2], [9, 7], [1, 3]], list("xyz"), ["a", "b"])
    second = pd.DataFrame({"m": [30, 20, 10]}, list("zyx"))
    result = fh.plot.heatmaps({"one": first, "two": second}, each={"two": {"cell_text": second > 25}}, row_boxes=True)
    page.open(result)
    tip = " ".join(page.hover("cells 2", 0.5, -list(result["two"].data.index).index("z") - 0.5).split())
    assert "two: 30 (*)" in tip
    assert "row annotation: median 2" in tip


def test_labels_stay_text_also_in_a_notebook(page):
    table = pd.DataFrame(np.arange(16.0).reshape(4, 4) ** 2, HOSTILE, HOSTILE)
    sheet = pd.DataFrame(dict.fromkeys(HOSTILE, HOSTILE), HOSTILE)
    text = {"title": HOSTILE[0] + HOSTILE[1], "value_label": HOSTILE[1]}
    result = fh.plot.heatmap(table, col_annotations=sheet, col_split=HOSTILE, row_tree=False, **text)
    page.open(result, in_notebook=True)
    assert page.texts("names 0") == HOSTILE
    for row, name in enumerate(HOSTILE):
        assert f"row: {name}" in " ".join(page.hover("cells 1", 0.5, -row - 0.5).split())
    page.type("search", HOSTILE[1] + "\n")
    page.wait(lambda: HOSTILE[1] in page.model("found", "text"))
    assert page.driver.execute_script("return window.hacked") is None
    assert page.count("img") == 0


@pytest.mark.parametrize("values", ["normal", "counts", "sparse"])
@pytest.mark.parametrize("most", [767, 65535])
def test_stored_values_stay_close(values, most):
    noise = np.random.default_rng(0).normal(size=300_000)
    table = {"normal": noise, "counts": np.floor(np.exp(5 + 2.5 * noise)), "sparse": np.maximum(noise - 1, 0)}[values]
    table[7] = np.nan
    levels, codes, is_exact = content.quantized(table, most)
    stored = np.r_[levels, np.nan][codes]
    scale = np.nanmedian(np.abs(table[table != 0]))
    np.testing.assert_allclose(
        stored, table, rtol=0 if is_exact else 8 / most, atol=0 if is_exact else 12 * scale / most
    )
    assert is_exact == (values != "normal" and most == 65535)


def test_a_table_that_is_too_large_is_refused_with_what_would_fit(result, tmp_path, monkeypatch):
    monkeypatch.setattr(content, "MOST_CELLS", 1200)
    with pytest.raises(ValueError, match="would fit with 100 rows"):
        result.save(tmp_path / "page.html")
    assert not list(tmp_path.iterdir())


def test_what_a_page_cannot_do_is_refused(result, tmp_path):
    with pytest.raises(ValueError, match="dpi does not apply"):
        result.save(tmp_path / "page.html", dpi=300)
    for name, value in {"truncate": 3, "orientation": "circular"}.items():
        with pytest.raises(ValueError, match=f"without {name}"):
            fh.plot.dendrogram(random_tree(6), **{name: value}).save(tmp_path / "page.html")
    with pytest.raises(ValueError, match="interactive page"):
        fh.plot.tanglegram(random_tree(4), random_tree(4)).save(tmp_path / "page.html")
