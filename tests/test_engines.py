"""Dask and PyTorch give the built-in engine's answers, bit for bit."""

import numpy as np
import pytest
from distributed import Client, LocalCluster
from search_samples import TABLES, assert_same_answers, few_factors, steps_for, traced, two_batches

from fasthclust._engines import opened


def local_cluster(workers, processes):
    # Even without a dashboard the scheduler serves HTTP, by default on a fixed port of every interface.
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    return LocalCluster(n_workers=workers, threads_per_worker=1, processes=processes, protocol="tcp", **options)


@pytest.fixture(scope="module")
def client():
    with local_cluster(2, processes=True) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.fixture
def device():
    pytest.importorskip("torch")
    return "cpu"


def assert_same_lists(x, rule, engine):
    steps = steps_for(len(x), rule)
    with opened(engine) as ready:
        ready.least_products = 0
        assert_same_answers(traced(x, rule, steps, ready), traced(x, rule, steps))


@pytest.mark.parametrize("rule", ["single", "average", "ward.D"])
@pytest.mark.parametrize("table", TABLES)
def test_pytorch_gives_the_same_candidates(table, rule, device):
    assert_same_lists(table(np.random.default_rng(1), 400, 37), rule, device)


def test_pytorch_multiplies_many_features_exactly(device):
    assert_same_lists(np.random.default_rng(2).choice([-1.0, 1.0], (300, 2500), p=[0.4, 0.6]), "average", device)


@pytest.mark.parametrize(
    ("table", "rule"), [(few_factors, "ward.D"), (few_factors, "single"), (two_batches, "average")]
)
def test_dask_gives_the_same_candidates(table, rule, client):
    assert_same_lists(table(np.random.default_rng(1), 400, 37), rule, client)
