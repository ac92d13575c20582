"""RNA-seq quality control: do the samples cluster by condition, whatever the scaling and the linkage?

Without arguments it runs on simulated counts.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from pydeseq2.dds import DeseqDataSet
from study import chosen_column, command_line, read_study, require_complete, save

import fasthclust as fh


def simulate() -> tuple[pd.DataFrame, pd.Series]:
    """Negative binomial counts for six tumours and six normal samples. One tumour is mostly normal tissue."""
    random = np.random.default_rng(1)
    purity = np.array([1, 1, 0.9, 0.9, 0.8, 0.3, 0, 0, 0, 0, 0, 0])
    change = random.normal(0, 1, (600, 1)) * (random.random((600, 1)) < 0.25)
    mean = random.lognormal(5, 1.5, (600, 1)) * np.exp(change * purity) * random.uniform(0.5, 2, 12)
    names = [f"{kind}_{number}" for kind in ("tumour", "normal") for number in range(1, 7)]
    size = 1 / (0.05 + 3 / mean)
    counts = pd.DataFrame(random.negative_binomial(size, size / (size + mean)), columns=names).rename(
        index="gene{}".format
    )
    return counts, pd.Series(["tumour"] * 6 + ["normal"] * 6, names, name="simulated condition")


def stabilize(counts: pd.DataFrame) -> pd.DataFrame:
    """DESeq2's variance-stabilising transformation of the genes with at least 10 reads."""
    if not (counts.ge(0) & counts.mod(1).eq(0)).all(axis=None):
        sys.exit("The table must hold raw counts: whole numbers from 0, without thousands separators.")
    counts = counts[counts.sum(axis=1) >= 10].astype(int)
    by_sample = counts.T.set_axis(map(str, range(len(counts))), axis=1)
    study = DeseqDataSet(counts=by_sample, metadata=by_sample[[]], design="~1", quiet=True, n_cpus=1)
    study.vst()
    return pd.DataFrame(study.layers["vst_counts"].T, counts.index, counts.columns)


args = command_line(__doc__, "the condition").parse_args()
if args.tables or args.samples:
    (counts,), sheet = read_study(args)
    condition = chosen_column(sheet, args.column)
else:
    counts, condition = simulate()
expression = stabilize(require_complete(counts))

methods, trees = ("complete", "average", "single"), {}
figure, axes = plt.subplots(2, 3, figsize=(11, 6), dpi=100, width_ratios=[2, 2, 3])
figure.subplots_adjust(0.01, 0.01, 0.99, 0.94, wspace=0.05, hspace=0.2)
for row, scaling in zip(axes, ("unscaled", "scaled"), strict=True):
    distances = fh.dist(expression, of="columns", scale=scaling == "scaled")
    fit = fh.silhouette(distances, condition)
    strays = ", ".join(fit.widths.index[fit.widths < 0]) or "none"
    print(f"{scaling}: mean silhouette width {fit.mean:.2f}; closer to another condition: {strays}")
    for ax, method in zip(row, methods, strict=True):
        tree = trees[scaling, method] = fh.hclust(distances, method)
        fh.plot.dendrogram(tree, color_by=condition, title=f"{method}, {scaling}", legend=ax is row[-1], ax=ax)
        parts = condition.groupby(tree.cut(k=condition.nunique()))
        mixes = [" + ".join(f"{n} {name}" for name, n in part.value_counts().items()) for _, part in parts]
        print(f"  {method} linkage splits them into {' | '.join(mixes)}")
save(figure, args, "rnaseq_linkages")

pair = trees["unscaled", "complete"], trees["scaled", "complete"]
print(f"Cophenetic correlation of the two complete trees: {fh.cophenetic_correlation(*pair):.2f}")
save(fh.plot.tanglegram(*pair, names=("unscaled", "scaled"), color_by=condition).figure, args, "rnaseq_tanglegram")
