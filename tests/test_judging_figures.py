"""The figures of silhouettes, choose_k, MDS and branch support."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from figure_checks import close_figures, legends, text_faults  # noqa: F401
from matplotlib.colors import to_hex

import fasthclust as fh


def study(n, groups=3, features=40):
    random = np.random.default_rng(0)
    codes = np.arange(n) % groups
    values = random.normal(size=(n, features)) + random.normal(size=(groups, features))[codes]
    table = pd.DataFrame(values).rename(index="$sample_{}$".format)
    return table, pd.Series(codes, table.index, name="group").map("type {}".format)


def test_silhouette_bars_fall_within_each_cluster():
    table, groups = study(12)
    result = fh.silhouette(table, groups)
    ax = fh.plot.silhouette(result)
    expected = pd.concat(widths.sort_values(ascending=False) for _, widths in result.widths.groupby(groups))
    np.testing.assert_allclose(np.concatenate([patch.get_data().values for patch in ax.patches]), expected)
    assert [label.get_text() for label in ax.get_yticklabels()] == list(expected.index)
    colors = legends(fh.plot.dendrogram(fh.hclust(table), color_by=groups))["group"]
    assert [to_hex(patch.get_facecolor()) for patch in ax.patches] == list(colors.values())


@pytest.mark.parametrize(("n", "groups"), [(5, 2), (60, 25), (200, 7), (5000, 2), (300, 100)])
def test_silhouette_text_stays_clear(n, groups):
    assert not text_faults(fh.plot.silhouette(fh.silhouette(*study(n, groups)), title="Widths").figure)


def test_several_silhouettes_are_refused():
    table, _ = study(12)
    with pytest.raises(ValueError, match="several clusterings"):
        fh.plot.silhouette(fh.silhouette(table, fh.hclust(table).cut(k=[2, 3])))


def test_choose_k_draws_each_curve_and_its_vote():
    result = fh.choose_k(study(36, features=8)[0], max_k=5, replicates=8)
    figure = fh.plot.choose_k(result)
    for ax, (name, vote) in zip(figure.axes, result.votes.items(), strict=True):
        np.testing.assert_array_equal(ax.lines[0].get_ydata().astype(float), result.table[name])
        assert [line.get_xdata()[0] for line in ax.lines if line.get_markersize() == 10] == [vote]
    assert not text_faults(figure)


def test_mds_colours_each_point_by_its_label():
    table, groups = study(30)
    result = fh.mds(table, 3)
    ax = fh.plot.mds(result, color_by=groups[::-1], components=(3, 1))
    (dots,) = ax.collections
    drawn = dict(zip(map(tuple, dots.get_offsets().tolist()), map(to_hex, dots.get_facecolors()), strict=True))
    assert [drawn[x, y] for x, y in result.points[["PC3", "PC1"]].to_numpy()] == list(groups.map(legends(ax)["group"]))
    assert not text_faults(ax.figure)
    with pytest.raises(ValueError, match="axes 1 to 3"):
        fh.plot.mds(result, components=(1, 4))


def test_mds_fits_given_axes_with_a_continuous_variable():
    table, _ = study(30)
    figure, axes = plt.subplots(1, 2, figsize=(9, 4))
    for ax in axes:
        assert fh.plot.mds(fh.mds(table), color_by=table[0], ax=ax) is ax
    assert not text_faults(figure)


def test_support_is_written_on_every_branch_but_the_root():
    result = fh.bootstrap(study(8)[0], replicates=100)
    ax = fh.plot.bootstrap(result)
    expected = [f"{100 * au:.0f}/{100 * bp:.0f}" for au, bp in zip(result.au, result.bp, strict=True)]
    assert sorted(text.get_text() for text in ax.texts if text.get_gid() == "node") == sorted(expected[:-1])
    assert not text_faults(ax.figure)


def test_a_level_that_would_colour_nothing_is_refused():
    with pytest.raises(ValueError, match="either by level"):
        fh.plot.bootstrap(fh.bootstrap(study(8)[0], replicates=10), level=0.9, k=2)


def test_consensus_draws_its_curves_beside_the_null():
    result = fh.consensus(study(24)[0], max_k=4, replicates=20, references=19)
    assert "not tested" in fh.plot.consensus(result, null=False).get_suptitle()
    figure = fh.plot.consensus(result)
    cdf, delta, pac = figure.axes
    assert figure.get_suptitle().startswith("3 clusters")
    np.testing.assert_array_equal([line.get_ydata() for line in cdf.lines], [result.cdf(k)["share"] for k in (2, 3, 4)])
    assert [text.get_text() for text in cdf.get_legend().get_texts()] == ["2", "3", "4"]
    drawn = [bars.lines[0].get_ydata().astype(float) for bars in (*delta.containers, *pac.containers)]
    np.testing.assert_array_equal(drawn, [result.table["delta_area"], result.table["pac"], result.null["null_pac"]])
    assert not text_faults(figure)


@pytest.mark.parametrize("read", [np.asarray, pd.DataFrame])
def test_the_consensus_matrix_has_its_clusters_on_the_diagonal(read):
    result = fh.consensus(read(study(12)[0]), max_k=3, replicates=40)
    np.testing.assert_array_equal(
        fh.plot.consensus_matrix(result, 3, legend=False).data, np.kron(np.eye(3), np.ones((4, 4)))
    )


def test_each_tested_split_has_its_p_value_and_a_star_if_it_is_significant():
    result = fh.significance(study(36)[0])
    ax = fh.plot.significance(result)
    texts = [text.get_text() for text in ax.texts if text.get_gid() == "node"]
    assert (len(texts), sum(text.endswith("*") for text in texts)) == (5, 2)
    assert f"{result.table['p'][-1]:.2g}" in texts
    assert not text_faults(ax.figure)
