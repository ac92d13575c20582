"""The charts of docs/performance.md."""

from collections import defaultdict

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, NullLocator

matplotlib.use("Agg")

COLORS = {
    "fasthclust": "#0072B2",
    "fastcluster": "#E69F00",
    "fastcluster vector": "#D55E00",
    "BLAS route": "#CC79A7",
    "SciPy": "#009E73",
    "scikit-learn": "#999999",
}
TITLES = {
    "cities": "Cities, 2 features",
    "components": "Principal components, 50 features",
    "sentences": "Sentence embeddings, 384 features",
    "images": "Images, 784 features",
}


def _section(results, prefix):
    return {name.removeprefix(prefix): race for name, race in results.items() if name.startswith(prefix)}


def _dots(ax, races, measure):
    """One line for each race, with a dot for each contender."""
    for who, color in COLORS.items():
        values = [race[who][measure] if who in race else np.nan for race in races.values()]
        least = (1e-4, 1)[measure]
        ax.semilogx(np.maximum(values, least), range(len(races)), "o", ms=5, alpha=0.85, color=color, label=who)
    ax.set(yticks=range(len(races)), yticklabels=list(races), ylim=(len(races) - 0.5, -0.5))
    ax.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    ax.tick_params(labelbottom=True, labelsize="small")
    ax.grid(color="0.92")
    ax.spines[["top", "right"]].set_visible(False)


def _headline(races):
    sections = {title: section for table, title in TITLES.items() if (section := _section(races, f"{table}: "))}
    figure = Figure(figsize=(10, 0.8 + 3 * len(sections)), layout="constrained")
    rows = figure.subplots(len(sections), 2, sharex="col", sharey="row", squeeze=False)
    for panels, (title, section) in zip(rows, sections.items(), strict=True):
        for measure, label in enumerate(("seconds", "peak extra MB")):
            _dots(panels[measure], section, measure)
            panels[measure].set_title(f"{title}: {label}", fontsize="medium")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    figure.suptitle("15,000 observations (further left is better)")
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
            ax.loglog(n, np.maximum(values, 1e-4), "o-" if label.startswith("cities") else "s--", ms=4, label=label)
    for ax, label in zip(panels, ("Seconds", "Peak extra memory (MB)"), strict=True):
        ax.set(xlabel="Observations", ylabel=label, xticks=sorted({p[0] for curve in curves.values() for p in curve}))
        ax.xaxis.set(major_formatter="{x:,.0f}", minor_locator=NullLocator())
        ax.spines[["top", "right"]].set_visible(False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def draw(results, folder):
    for name, chart in (("headline", _headline), ("scaling", _scaling)):
        if races := _section(results, f"{name}: "):
            chart(races).savefig(folder / f"{name}.png", dpi=100)
