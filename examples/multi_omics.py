"""Multi-omics: three ways to cluster several tables of the same samples at once, against the known subtype.

Without arguments it runs on simulated expression, mutation and copy-number tables.
"""

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.decomposition import NMF, PCA, FactorAnalysis
from sklearn.metrics import adjusted_rand_score
from study import chosen_column, command_line, read_study, require_complete, save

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


def side_by_side(blocks: list[np.ndarray]) -> np.ndarray:
    """Each block centred and divided by its own first singular value, so that none dominates."""
    centered = [block - block.mean(axis=0) for block in blocks]
    return np.hstack([block / np.linalg.norm(block, 2) for block in centered])


def factor_count(features: np.ndarray) -> int:
    """Horn's parallel analysis (1965, Psychometrika 30:179): the leading components that beat shuffled features."""
    random = np.random.default_rng(0)
    shuffled = [np.linalg.svd(random.permuted(features, axis=0), compute_uv=False) for _ in range(40)]
    is_real = np.linalg.svd(features, compute_uv=False) > np.quantile(shuffled, 0.95, axis=0)
    return max(1, int(np.cumprod(is_real).sum()))


def latent_factors(blocks: list[np.ndarray], k: int, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """k-means on a Gaussian factor model with a noise variance for each feature: iCluster without its lasso."""
    features = side_by_side(blocks)
    model = FactorAnalysis(count or factor_count(features), svd_method="lapack")
    factors = model.fit_transform(features)
    # All factors have one variance, so the weak would drown the strong. The features that they predict do not.
    return factors, KMeans(k, n_init=10, random_state=0).fit_predict(factors @ model.components_)


def multiple_factor_analysis(blocks: list[np.ndarray], k: int, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """k-means on the principal components of the blocks."""
    features = side_by_side(blocks)
    factors = PCA(count or factor_count(features), svd_solver="full").fit_transform(features)
    return factors, KMeans(k, n_init=10, random_state=0).fit_predict(factors)


parser = command_line(__doc__, "the known subtype")
parser.add_argument("-k", type=int, help="the number of clusters; by default, that of the subtypes")
parser.add_argument("--factors", type=int, help="the number of factors for k-means; by default, by parallel analysis")
args = parser.parse_args()
if args.tables or args.samples:
    tables, sheet = read_study(args, several=True)
    subtype = chosen_column(sheet, args.column)
else:
    tables, subtype = simulate()
blocks = [require_complete(table)[table.nunique(axis=1).to_numpy() > 1].to_numpy().T for table in tables]
k, known = args.k or max(subtype.nunique(), 2), subtype.notna()

for name, title, (factors, codes) in (
    ("nmf", "Joint NMF", joint_nmf(blocks, k)),
    ("latent", "Gaussian latent factors", latent_factors(blocks, k, args.factors)),
    ("mfa", "Multiple factor analysis", multiple_factor_analysis(blocks, k, args.factors)),
):
    clusters = pd.Series(codes + 1, subtype.index, name="cluster")
    agreement = adjusted_rand_score(subtype[known], clusters[known])
    print(f"\n{title}: adjusted Rand index {agreement:.2f}, from {factors.shape[1]} factors")
    print(pd.crosstab(subtype, clusters))
    heatmap = fh.plot.heatmap(
        pd.DataFrame(factors.T, columns=subtype.index).rename(index=lambda row: f"factor {row + 1}"),
        row_tree=False,
        col_groups=clusters,
        col_annotations=pd.concat([clusters, subtype], axis=1),
        col_labels=False,
        title=title,
        value_label="score",
        size=(6, max(1, 0.14 * factors.shape[1])),
    )
    save(heatmap.figure, args, f"omics_{name}")
