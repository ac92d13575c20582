"""The hierarchical clustering of ``sklearn.cluster``: change the import, and keep the rest."""

from fasthclust.sklearn._estimators import AgglomerativeClustering, FeatureAgglomeration
from fasthclust.sklearn._trees import ward_tree

__all__ = ["AgglomerativeClustering", "FeatureAgglomeration", "ward_tree"]
