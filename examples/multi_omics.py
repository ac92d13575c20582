"""Multi-omics: three ways to cluster several tables of the same samples at once, against the known subtype.

Without arguments it runs on simulated expression, mutation and copy-number tables.
"""

import numpy as np
import pandas as pd
from reader import chosen_column, command_line, read_study, require_complete, save
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, PCA, FactorAnalysis
from sklearn.metrics import adjusted_rand_score

import fasthclust as fh


def simulate() -> tuple[list[pd.DataFrame], pd.Series]:
    random = np.random.default_rng(3)
    codes = random.integers(3, size=90)
    subtype = pd.Series(np.array(["A", "B", "C"])[codes], name="simulated subtype").rename(index="tumour{}".format)
    expression = random.normal(8, 1, (300, 90)) + random.normal(0, 0.35, (300, 3))[:, codes]
    mutations = random.random((100, 90)) < random.beta(1, 6, (100, 3))[:, codes]
    copies = random.normal(0, 0.3, (50, 90)) + random.normal(0, 0.12, (50, 3))[:, codes]
    return [
        pd.DataFrame(values, columns=subtype.index, dtype=float) for values in (expression, mutations, copies)
    ], subtype


def joint_nmf(blocks: list[np.ndarray], k: int) -> tuple[np.ndarray, np.ndarray]:
    """Features start at 0 and each block gets the same norm. A sample goes to its dominant factor."""
    shifted = [block - block.min(axis=0) for block in blocks]
    model = NMF(k, init="nndsvda", max_iter=5000, random_state=0)
    factors = model.fit_transform(np.hstack([block / np.linalg.norm(block) for block in shifted]))
    # The size of a factor is arbitrary until its loadings have a fixed length.
    factors *= np.linalg.norm(model.components_, axis=1)
    return factors / factors.max(), factors.argmax(axis=1)


def latent_factors(blocks: list[np.ndarray], k: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """k-means on Gaussian factors with a noise variance for each feature: iCluster without its lasso."""
    factors = FactorAnalysis(count, svd_method="lapack").fit_transform(np.hstack(blocks))
    return factors, KMeans(k, n_init=10, random_state=0).fit_predict(factors)


def multiple_factor_analysis(blocks: list[np.ndarray], k: int, count: int) -> tuple[np.ndarray, np.ndarray]:
    """k-means on the principal components of the blocks, each divided by its own first singular value."""
    centered = [block - block.mean(axis=0) for block in blocks]
    factors = PCA(count, svd_solver="full").fit_transform(
        np.hstack([block / np.linalg.norm(block, 2) for block in centered])
    )
    return factors, KMeans(k, n_init=10, random_state=0).fit_predict(factors)


parser = command_line(__doc__, "the known subtype")
parser.add_argument("-k", type=int, help="the number of clusters; by default, that of the subtypes")
parser.add_argument("--factors", type=int, help="the number of factors for k-means; by default k - 1, as in iCluster")
args = parser.parse_args()
if args.tables or args.samples:
    tables, sheet = read_study(args, several=True)
    subtype = chosen_column(sheet, args.column)
else:
    tables, subtype = simulate()
blocks = [require_complete(table)[table.nunique(axis=1).to_numpy() > 1].to_numpy().T for table in tables]
k, known = args.k or max(subtype.nunique(), 2), subtype.notna()
count = args.factors or k - 1  # the centres of k clusters span k - 1 dimensions

for name, title, (factors, codes) in (
    ("nmf", "Joint NMF", joint_nmf(blocks, k)),
    ("latent", "Gaussian latent factors", latent_factors(blocks, k, count)),
    ("mfa", "Multiple factor analysis", multiple_factor_analysis(blocks, k, count)),
):
    clusters = pd.Series(codes + 1, subtype.index, name="cluster")
    print(f"\n{title}: adjusted Rand index {adjusted_rand_score(subtype[known], clusters[known]):.2f}")
    print(pd.crosstab(subtype, clusters))
    heatmap = fh.plot.heatmap(
        pd.DataFrame(factors.T, columns=subtype.index).rename(index=lambda row: f"factor {row + 1}"),
        row_tree=False,
        col_groups=clusters,
        col_annotations=pd.concat([clusters, subtype], axis=1),
        col_labels=False,
        title=title,
        value_label="score",
        size=(6, 1),
    )
    save(heatmap.figure, args, f"omics_{name}")
