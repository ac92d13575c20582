"""A shorthand for each method of `linkage`."""

from __future__ import annotations

from typing import Any

from fasthclust._clustering.linkage import linkage
from fasthclust._input import FloatArray


def single(y: Any) -> FloatArray:
    """``linkage(y, "single")``: merges by the distance between the nearest members."""
    return linkage(y, "single")


def complete(y: Any) -> FloatArray:
    """``linkage(y, "complete")``: merges by the distance between the furthest members."""
    return linkage(y, "complete")


def average(y: Any) -> FloatArray:
    """``linkage(y, "average")``: merges by the mean distance between members (UPGMA)."""
    return linkage(y, "average")


def weighted(y: Any) -> FloatArray:
    """``linkage(y, "weighted")``: merges by the mean of the distances of a cluster's two parts (WPGMA)."""
    return linkage(y, "weighted")


def centroid(y: Any) -> FloatArray:
    """``linkage(y, "centroid")``: merges by the distance between the means (UPGMC)."""
    return linkage(y, "centroid")


def median(y: Any) -> FloatArray:
    """``linkage(y, "median")``: merges by the distance between the midpoints of the parts (WPGMC)."""
    return linkage(y, "median")


def ward(y: Any) -> FloatArray:
    """``linkage(y, "ward")``: merges by the growth in the sum of squares."""
    return linkage(y, "ward")
