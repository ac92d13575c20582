"""The batch screen and subtypes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import fasthclust as fh


@pytest.fixture
def study():
    random = np.random.default_rng(0)
    batch = np.repeat([0, 1, 2], 20)
    names = [f"s{i}" for i in range(60)]
    table = pd.DataFrame(random.normal(size=(60, 40)) + random.normal(size=(3, 40))[batch], names)
    samples = pd.DataFrame(
        {
            "sex": random.choice(["f", "m"], 60),
            "age": random.uniform(20, 80, 60),
            "date": pd.to_datetime("2024-01-01") + pd.to_timedelta(batch * 60 + np.arange(60) % 20, "D"),
            "quality": (batch == 1) * 2 + random.normal(size=60),
            "site": "one",
            "barcode": [f"b{i}" for i in range(60)],
        },
        names,
    )
    return table, pd.Series(batch + 1, names), samples


def by_pair(screen):
    return pd.DataFrame(screen.tests).set_index(["variable", "against"])


def test_the_batch_comes_first_and_what_cannot_be_tested_last(study):
    screen = fh.batch_screen(*study)
    table = pd.DataFrame(screen.table).set_index("variable")
    assert [*table.index[:2], *table.index[-2:]] == ["date", "quality", "site", "barcode"]
    assert table.loc["date", ["kind", "confounded_with"]].tolist() == ["date, by month", "quality"]
    assert table["score"].isna().sum() == 2
    assert table.loc[["sex", "age"], "cluster_q"].min() > 0.05
    assert len(screen.confounded["variable"]) == 1
    assert pd.DataFrame(screen.crosstabs["date"]).to_numpy().tolist() == [
        ["2024-01", 20, 0, 0],
        ["2024-03", 0, 20, 0],
        ["2024-04", 0, 0, 1],
        ["2024-05", 0, 0, 19],
    ]


def test_effects_and_p_values_are_scipys(study):
    _, clusters, samples = study
    samples.loc[["s1", "s30"], ["age", "sex"]] = None
    screen = fh.batch_screen(*study)
    tests = by_pair(screen)
    crossed = pd.crosstab(samples["sex"], clusters)
    kruskal = stats.kruskal(*(ages.dropna() for _, ages in samples["age"].groupby(clusters)))
    rho = stats.spearmanr(samples["quality"], screen.coordinates.points["PC1"]).statistic
    expected = [58, stats.contingency.association(crossed), stats.chi2_contingency(crossed).pvalue]
    assert tests.loc[("sex", "clusters"), ["n", "effect", "p"]].tolist() == pytest.approx(expected)
    assert tests.loc[("age", "clusters"), ["effect", "p"]].tolist() == pytest.approx(
        [(kruskal[0] / 57) ** 0.5, kruskal[1]]
    )
    assert tests.loc[("quality", "PC1"), "effect"] == pytest.approx(abs(rho))
    np.testing.assert_allclose(tests["q"].dropna(), stats.false_discovery_control(tests["p"].dropna()))


@pytest.mark.parametrize(("plates", "size", "first"), [(16, 8, 1), (40, 2, 1001)])
def test_numbered_plates_are_tested_as_categories(plates, size, first):
    plate = np.repeat(np.arange(plates), size)
    clusters = np.array([0, 1, 1, 0])[plate % 4]  # no trend with the number
    x = np.random.default_rng(0).normal(size=(len(plate), 5))
    screen = fh.batch_screen(x, clusters, {"plate": first + plate})
    assert screen.table["kind"][0] == "categorical or numeric"
    assert screen.table["cluster_effect"][0] == pytest.approx(1)
    assert screen.table["cluster_q"][0] < 0.01
    assert len(screen.crosstabs["plate"]["plate"]) == plates


def test_a_trend_in_whole_numbers_keeps_its_test_at_twice_the_p_value():
    random = np.random.default_rng(0)
    age, clusters = random.integers(20, 60, 200), np.arange(200) % 2
    age += 6 * clusters
    screen = fh.batch_screen(random.normal(size=(200, 3)), clusters, {"age": age})
    assert screen.tests["p"][0] == pytest.approx(2 * stats.kruskal(age[::2], age[1::2]).pvalue)


def test_a_small_table_gets_its_exact_p_value():
    x = np.random.default_rng(0).normal(size=(8, 3))
    screen = fh.batch_screen(x, [1] * 4 + [2] * 4, {"run": list("aaaabbbb")})
    assert screen.tests["p"][0] == pytest.approx(2 / 70, rel=0.25)


def test_a_large_sparse_table_gets_the_p_value_of_permutations():
    random = np.random.default_rng(1)
    clusters, donor = random.integers(12, size=400), random.geometric(0.02, 400).astype(str)
    screen = fh.batch_screen(random.normal(size=(400, 2)), clusters, {"donor": donor})
    counts = pd.crosstab(donor, clusters).to_numpy()
    assert counts.size > 1000
    simulated = stats.chi2_contingency(counts, correction=False, method=stats.MonteCarloMethod(rng=0))
    assert screen.tests["p"][0] == pytest.approx(simulated.pvalue, abs=0.02)


@pytest.mark.parametrize(
    "convert",
    [
        lambda samples: samples[::-1],
        lambda samples: samples.astype({"date": str}),
        lambda samples: samples.assign(date=samples["date"].dt.date).convert_dtypes(),
        lambda samples: samples.astype({"sex": "category"}),
        lambda samples: pl.from_pandas(samples[::-1].reset_index()),
    ],
)
def test_the_form_of_the_sample_table_does_not_matter(study, convert):
    table, clusters, samples = study
    found = by_pair(fh.batch_screen(fh.dist(table), clusters, convert(samples)))
    pd.testing.assert_frame_equal(found, by_pair(fh.batch_screen(*study)))


def test_missing_metadata_has_a_defined_result(study):
    table, clusters, samples = study
    ranking = fh.batch_screen(table, clusters, samples.assign(age=np.nan, note=None)).table
    assert set(ranking["variable"][ranking["n"] == 0]) == {"age", "note"}
    with pytest.raises(ValueError, match="lacks 's0'"):
        fh.batch_screen(table, clusters, samples[1:])


@pytest.mark.parametrize("clusters", [[1] * 60, range(60)])
def test_one_cluster_or_singletons_leave_the_coordinates_to_rank_by(study, clusters):
    ranking = fh.batch_screen(study[0], clusters, study[2]).table
    assert ranking["variable"][0] == "date"
    assert np.isnan(ranking["cluster_effect"]).all()


@pytest.mark.parametrize("missing", [0, 0.1])
def test_profiles_and_correlations_are_pandas(study, missing):
    table, clusters, _ = study
    table = table.mask(np.random.default_rng(0).random(table.shape) < missing)
    found = fh.subtypes(table.T, clusters[::-1], of="columns")
    profiles = table.groupby(clusters).mean().T
    correlations = profiles.apply(table.T.corrwith)
    assignment = found.assign(table.T)
    for name, cluster in clusters.items():
        correlations.loc[name, cluster] = table[clusters == cluster].drop(name).mean().corr(table.loc[name])
    np.testing.assert_allclose(found.profiles, profiles)
    np.testing.assert_allclose(assignment.correlations, correlations)
    np.testing.assert_allclose(found.table["homogeneity"], np.diag(correlations.groupby(clusters).mean()))
    assert assignment.subtype.to_dict() == clusters.to_dict()


def test_new_samples_are_matched_by_feature_and_weak_ones_stay_unassigned(study):
    table, clusters, _ = study
    found = fh.subtypes(table[1:], clusters)
    new = pd.DataFrame({"like": table.iloc[0], "noise": np.random.default_rng(1).normal(size=40), "flat": 0.1}).T
    assert found.assign(new.iloc[:, ::-1].assign(extra=9), threshold=0.4).subtype.tolist() == [1, None, None]
    with pytest.raises(ValueError, match="lacks 0"):
        found.assign(new.iloc[:, 1:])
    with pytest.raises(ValueError, match="40 features, but the data has 39"):
        found.assign(new.to_numpy()[:, 1:])


def test_centring_takes_out_what_all_samples_share(study):
    table, clusters, _ = study
    raised = table + 100 * np.arange(40)
    expected = fh.subtypes(table - table.mean(), clusters).assign(table - table.mean()).correlations
    np.testing.assert_allclose(fh.subtypes(raised, clusters, center=True).assign(raised).correlations, expected)


def test_one_cluster_a_singleton_and_the_unassigned_have_defined_profiles(study):
    table = study[0]
    assert fh.subtypes(table, [1] * 60).table["size"].tolist() == [60]
    found = fh.subtypes(table, [1] + [2] * 19 + [0] * 40, unassigned=0).table
    assert (found["size"].tolist(), np.isnan(found["homogeneity"]).tolist()) == ([1, 19], [True, False])
    with pytest.raises(ValueError, match="profile of 'a': it is constant"):
        fh.subtypes([[1, 1, 1], [1, 2, 3]], ["a", "b"])


@pytest.mark.parametrize("center", [False, True])
def test_arbitrary_groups_in_noise_are_neither_homogeneous_nor_confirmed(center):
    noise, groups = np.random.default_rng(0).normal(size=(40, 500)), np.repeat(list("ABCDE"), 8)
    found = fh.subtypes(noise, groups, center=center)
    assert found.table["homogeneity"].max() < 0.05
    assert (found.assign(noise[::-1], threshold=-1).subtype == groups[::-1]).mean() < 0.4


@pytest.mark.parametrize(
    ("options", "message"),
    [({"center": "no"}, "center must be"), ({"unassigned": "0"}, "can match no"), ({"unassigned": [0]}, "one value")],
)
def test_an_argument_that_could_have_no_effect_is_refused(study, options, message):
    with pytest.raises(ValueError, match=message):
        fh.subtypes(*study[:2], **options)
