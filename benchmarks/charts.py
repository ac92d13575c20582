"""The charts of docs/performance.md."""

from collections import defaultdict

import matplotlib
import numpy as np
from matplotlib.figure import Figure

matplotlib.use("Agg")

COLORS = {"fasthclust": "#0072B2", "fastcluster": "#E69F00", "SciPy": "#009E73", "scikit-learn": "#999999"}


def _section(results, prefix):
    return {name.removeprefix(prefix): race for name, race in results.items() if name.startswith(prefix)}


def _headline(races):
    figure = Figure(figsize=(10, 10), layout="constrained")
    tables = {"blobs": "40 clusters", "expression": "No clean clusters"}
    for panels, (table, title) in zip(figure.subplots(2, 2, sharex="col", sharey="row"), tables.items(), strict=True):
        section = _section(races, f"{table}: ")
        for column, (ax, label) in enumerate(zip(panels, ("seconds", "peak extra memory (MB)"), strict=True)):
            for offset, (who, color) in enumerate(COLORS.items()):
                values = [race[who][column] if who in race else np.nan for race in section.values()]
                ax.barh(np.arange(len(section)) + 0.21 * (offset - 1.5), values, 0.2, color=color, label=who)
            ax.set_title(f"{title}: {label}", fontsize="medium")
            ax.tick_params(labelbottom=True)
            ax.spines[["top", "right"]].set_visible(False)
        panels[0].set(yticks=range(len(section)), yticklabels=list(section), ylim=(len(section) - 0.5, -0.5))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False)
    figure.suptitle("15,000 observations in 50 features (shorter is better)")
    return figure


def _scaling(races):
    curves = defaultdict(list)
    for name, race in races.items():
        label, _, n = name.rpartition(", n=")
        curves[label].append((int(n), *race["fasthclust"]))
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    panels = figure.subplots(1, 2)
    for label, points in curves.items():
        n, *measures = np.array(points).T
        for ax, values in zip(panels, measures, strict=True):
            ax.loglog(n, np.maximum(values, 1e-4), "o-" if label.endswith(" 2 features") else "s--", ms=4, label=label)
    for ax, label in zip(panels, ("Seconds", "Peak extra memory (MB)"), strict=True):
        ax.set(xlabel="Observations", ylabel=label)
        ax.spines[["top", "right"]].set_visible(False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def draw(results, folder):
    for name, chart in (("headline", _headline), ("scaling", _scaling)):
        if races := _section(results, f"{name}: "):
            chart(races).savefig(folder / f"{name}.png", dpi=100)
