"""From a table or a tree to a saved figure."""

import io

import matplotlib.pyplot as plt
import pandas as pd
import seaborn
from racing import Race, as_test
from scipy.cluster import hierarchy
from tables import expression

import fasthclust as fh


def table(n, d):
    return pd.DataFrame(expression(n, d))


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
    return fh.plot.heatmap(table(n, d), scale="rows", method="ward.D2")


def as_page(result):
    result.save(io.BytesIO(), format="html")


test_page = as_test([Race("page of 20000 x 500", (drawn, 20_000, 500), {"fasthclust": as_page})])
test_figures = as_test(
    Race(f"{name} to {kind}", recipe, {who: saved(kind, draw) for who, draw in ways.items()})
    for name, kind, recipe, ways in (
        ("heatmap 40 x 12", "png", (table, 40, 12), HEATMAPS),
        ("heatmap 4000 x 40", "png", (table, 4000, 40), HEATMAPS),
        ("heatmap 2000 x 40", "pdf", (table, 2000, 40), HEATMAPS),
        ("dendrogram of 30", "png", (trees, 30), DENDROGRAMS),
        ("dendrogram of 2000", "png", (trees, 2000), DENDROGRAMS),
        ("tanglegram of 200", "png", (trees, 200), TANGLEGRAMS),
    )
)
