"""From a table or a tree to a saved figure."""

import io

import matplotlib.pyplot as plt
import pandas as pd
import seaborn
from r_data import genes
from racing import Race, as_test
from scipy.cluster import hierarchy
from tables import expression

import fasthclust as fh


def table(n, d):
    return pd.DataFrame(genes(n, d))


def trees(n):
    return [fh.hclust(table(n, 20), method) for method in ("complete", "average")]


def saved(kind, draw):
    def run(data):
        draw(data).figure.savefig(io.BytesIO(), format=kind, dpi=150)
        plt.close("all")

    return run


def scipy_dendrogram(pair):
    hierarchy.dendrogram(pair[0].Z)
    return plt.gca()


HEATMAPS = {"fasthclust": fh.plot.heatmap, "seaborn": lambda x: seaborn.clustermap(x, method="complete")}
DENDROGRAMS = {"fasthclust": lambda pair: fh.plot.dendrogram(pair[0]), "SciPy": scipy_dendrogram}
TANGLEGRAMS = {"fasthclust": lambda pair: fh.plot.tanglegram(*pair)}


def drawn(n, d):
    """Simulated, as no packaged table of expression is this large."""
    return fh.plot.heatmap(pd.DataFrame(expression(n, d)), scale="rows", method="ward.D2")


def as_page(result):
    result.save(io.BytesIO(), format="html")


test_page = as_test([Race("page of 20000 x 500", (drawn, 20_000, 500), {"fasthclust": as_page})])
test_figures = as_test(
    Race(f"{name} to {kind}", recipe, {who: saved(kind, draw) for who, draw in ways.items()})
    for name, kind, recipe, ways in (
        ("heatmap 40 x 12", "png", (table, 40, 12), HEATMAPS),
        ("heatmap 5000 x 64", "png", (table, 5000, 64), HEATMAPS),
        ("heatmap 1000 x 64", "pdf", (table, 1000, 64), HEATMAPS),
        ("dendrogram of 30", "png", (trees, 30), DENDROGRAMS),
        ("dendrogram of 1000", "pdf", (trees, 1000), DENDROGRAMS),
        ("dendrogram of 5000", "png", (trees, 5000), DENDROGRAMS),
        ("tanglegram of 200", "png", (trees, 200), TANGLEGRAMS),
    )
)
