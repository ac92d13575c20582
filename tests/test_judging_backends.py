"""Replicates on threads, local processes and a Dask cluster."""

import os

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_info

import fasthclust as fh

X = np.random.default_rng(0).normal(size=(30, 120))
# Even without a dashboard the scheduler serves HTTP, by default on a fixed port of every interface.
PRIVATE = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


def results(**options):
    return [
        fh.gap_statistic(X, max_k=3, replicates=6, seed=5, **options).table["gap"],
        fh.prediction_strength(X, max_k=3, replicates=6, seed=5, **options).splits,
        fh.bootstrap(X, replicates=40, seed=5, **options).counts,
        fh.consensus(X, max_k=3, replicates=120, seed=5, **options).matrix(3),
        fh.significance(X, replicates=40, seed=5, **options).p,
    ]


def ward(on_call=None):
    """A clusterer that counts how often this process serialises it. Being local, it is pickled by value."""

    def restore():
        def cluster(x, k):
            if on_call is not None:
                on_call()
            return fh.hclust(x, "ward.D2").cut(k=k)

        return cluster

    class Counted:
        sent = 0

        def __call__(self, x, k):
            return fh.hclust(x, "ward.D2").cut(k=k)

        def __reduce__(self):
            Counted.sent += 1
            return restore, ()

    return Counted()


def killer(marker):
    """Ends the first worker process that calls it, which is the one that was handed the data."""

    def kill_once():
        try:
            marker.touch(exist_ok=False)
        except FileExistsError:
            return
        os._exit(1)

    return kill_once


def splits(clusterer, replicates=12):
    return fh.prediction_strength(X, clusterer, max_k=3, replicates=replicates).splits


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **PRIVATE) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize(("backend", "n_jobs"), [("threading", 3), ("loky", 2)])
def test_a_seed_gives_one_result_on_local_backends(backend, n_jobs):
    with joblib.parallel_config(backend):
        found = results(n_jobs=n_jobs, threads=2)
    np.testing.assert_equal(found, results(threads=1))


def test_a_killed_local_worker_loses_nothing(tmp_path):
    with joblib.parallel_config("loky", n_jobs=2):
        found = splits(ward(killer(tmp_path / "killed")))
    assert (tmp_path / "killed").exists()
    np.testing.assert_equal(found, splits("ward.D2"))


def test_a_seed_gives_one_result_on_dask(client):
    shares = []
    with joblib.parallel_config("dask"):
        found = results(progress=shares.append)
    np.testing.assert_equal(found, results())
    assert 0 < shares[0] < shares[-1] == 1


def test_dask_gets_the_data_once_and_uses_both_workers(client, tmp_path):
    few, many = ward(), ward(lambda: (tmp_path / str(os.getpid())).touch())
    with joblib.parallel_config("dask"):
        splits(few, 2)
        splits(many, 60)
    # Dask may serialise an argument more than once to send it once.
    assert 1 <= many.sent == few.sent <= 3
    assert {int(path.name) for path in tmp_path.iterdir()} == set(client.run(os.getpid).values())


def test_a_dask_cluster_of_one_thread_gives_the_same_result():
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, protocol="tcp://", **PRIVATE) as cluster,
        Client(cluster, set_as_default=False) as alone,
        alone.as_current(),
        joblib.parallel_config("dask", client=alone),
    ):
        found = fh.bootstrap(X, replicates=10).counts
    np.testing.assert_equal(found, fh.bootstrap(X, replicates=10).counts)


@pytest.mark.parametrize("function", [fh.gap_statistic, fh.prediction_strength, fh.choose_k, fh.consensus])
def test_threads_reach_the_libraries_that_a_clusterer_uses(function):
    seen = set()

    def halves(x, k):
        seen.update(library["num_threads"] for library in threadpool_info())
        return np.arange(len(x)) % k

    function(X, halves, max_k=2, replicates=2, threads=1)
    assert seen == {1}


def test_a_killed_dask_worker_loses_nothing(client, tmp_path):
    with joblib.parallel_config("dask"):
        found = splits(ward(killer(tmp_path / "killed")))
    assert (tmp_path / "killed").exists()
    np.testing.assert_equal(found, splits("ward.D2"))


def test_progress_shows_a_bar_and_can_stop_the_work(capsys):
    fh.bootstrap(X, replicates=10, progress=True)
    assert "Bootstrap: 100%" in capsys.readouterr().err

    def stop(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fh.choose_k(X, progress=stop)
