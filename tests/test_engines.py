"""Dask and PyTorch give the built-in engine's answers, bit for bit."""

import os
import signal
import sys
import time
from itertools import cycle
from pydoc_data.topics import topics

import dask.array
import numpy as np
import pytest
from distributed import Client, LocalCluster
from search_samples import TABLES, assert_same_answers, few_factors, steps_for, traced, two_batches
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer

import fasthclust as fh
from fasthclust._engines import opened
from fasthclust._engines.dask import DaskEngine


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


@pytest.mark.parametrize(("table", "rule"), list(zip(TABLES, cycle(["ward.D", "single", "average"]))))
def test_pytorch_gives_the_same_candidates(table, rule, device):
    assert_same_lists(table(np.random.default_rng(1), 400, 37), rule, device)


def test_pytorch_multiplies_many_features_exactly(device):
    assert_same_lists(np.random.default_rng(2).choice([-1.0, 1.0], (300, 2500), p=[0.4, 0.6]), "average", device)


@pytest.mark.parametrize(("table", "rule"), [(few_factors, "single"), (two_batches, "ward.D")])
def test_dask_gives_the_same_candidates(table, rule, client):
    assert_same_lists(table(np.random.default_rng(1), 400, 37), rule, client)


@pytest.fixture(scope="module")
def embeddings():
    """Latent semantic analysis of the lines of Python's language reference, some of which repeat."""
    lines = [line for text in topics.values() for line in text.splitlines() if len(line.split()) > 6]
    x = TruncatedSVD(48, random_state=0).fit_transform(TfidfVectorizer().fit_transform(lines)).astype(np.float32)
    x = x[np.linalg.norm(x, axis=1) > 1e-3]
    assert 1500 < len(np.unique(x, axis=0)) < len(x) > 3000
    return x


@pytest.fixture
def scans(monkeypatch):
    """Sends smaller batches than usual to the engines, and lists the size of each."""
    from fasthclust import _engines

    sizes, engine_for = [], _engines._engine_for

    def eager(given):
        engine = engine_for(given)
        engine.least_products, scan = 3e7, engine.scan

        def counted(key, table, queries, width, report):
            sizes.append(len(queries or table))
            return scan(key, table, queries, width, report)

        engine.scan = counted
        return engine

    monkeypatch.setattr(_engines, "_engine_for", eager)
    return sizes


@pytest.fixture(params=["client", "device"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("method", "metric"), [("single", "cosine"), ("average", "cosine"), ("ward", "euclidean"), ("median", "euclidean")]
)
def test_every_engine_gives_the_same_linkage_matrix(method, metric, engine, embeddings, scans):
    Z = fh.linkage(embeddings, method, metric, engine=engine)
    assert scans
    np.testing.assert_array_equal(Z, fh.linkage(embeddings, method, metric))


def test_hclust_and_clusters_take_an_engine(engine, embeddings, scans):
    tree = fh.hclust(embeddings, "ward.D2")
    np.testing.assert_array_equal(fh.hclust(embeddings, "ward.D2", engine=engine).Z, tree.Z)
    scans.clear()
    np.testing.assert_array_equal(fh.clusters(embeddings, "ward.D2", h=0.3, engine=engine), tree.cut(h=0.3))
    assert scans


def test_dask_takes_a_dask_array_or_a_memory_map(client, embeddings, scans, tmp_path):
    np.save(tmp_path / "x.npy", embeddings)
    for data in (dask.array.from_array(embeddings, chunks=1000), np.load(tmp_path / "x.npy", mmap_mode="r")):
        np.testing.assert_array_equal(fh.linkage(data, "ward", engine=client), fh.linkage(embeddings, "ward"))


def test_a_tensor_is_a_table(device, embeddings):
    torch = sys.modules["torch"]
    tensor = torch.tensor(embeddings[:200], requires_grad=True)
    for given in (tensor, tensor.bfloat16()):
        expected = fh.hclust(given.detach().double().numpy()).Z
        np.testing.assert_array_equal(fh.hclust(given, engine=torch.device(device)).Z, expected)
        np.testing.assert_array_equal(fh.linkage(given, "complete"), fh.linkage(given.tolist(), "complete"))


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_an_interrupt_cancels_the_tasks_and_frees_the_workers(client, scans):
    def tasks_left():
        return sum(client.run(lambda dask_worker: len(dask_worker.state.tasks)).values())

    def interrupt(_):
        if any(client.processing().values()):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fh.linkage(np.random.default_rng(3).normal(size=(60_000, 64)), "ward", engine=client, progress=interrupt)
    eventually(lambda: tasks_left() == 0)


def test_a_worker_may_join_between_two_scans():
    x = few_factors(np.random.default_rng(1), 400, 37)
    steps = steps_for(len(x), "average")
    with local_cluster(1, processes=False) as cluster, Client(cluster, set_as_default=False) as client:
        with opened(client) as engine:
            engine.least_products, scan = 0, engine.scan

            def scan_and_grow(*arguments):
                answer = scan(*arguments)
                cluster.scale(3)
                client.wait_for_workers(3)
                return answer

            engine.scan = scan_and_grow
            assert_same_answers(traced(x, "average", steps, engine), traced(x, "average", steps))
        assert all(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_worker_may_be_killed_and_another_join(embeddings, scans, monkeypatch):
    """The only worker dies with its shards, while tasks are under way. Its nanny starts another."""
    collect, killed = DaskEngine._collect, []

    def kill_and_collect(self, *arguments):
        if not killed:
            killed.extend(client.run(os.getpid).values())
            os.kill(killed[-1], signal.SIGTERM if sys.platform == "win32" else signal.SIGKILL)
        return collect(self, *arguments)

    monkeypatch.setattr(DaskEngine, "_collect", kill_and_collect)
    with local_cluster(1, processes=True) as cluster, Client(cluster, set_as_default=False) as client:
        Z = fh.linkage(embeddings, "single", "cosine", engine=client)
    assert killed
    np.testing.assert_array_equal(Z, fh.linkage(embeddings, "single", "cosine"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"metric": "cityblock"}, "not Euclidean or angular"),
        ({"method": "ward.D", "metric": "euclidean"}, "this method on this metric"),
        ({"connectivity": "adjacent"}, "cannot go with connectivity"),
        ({"data": np.arange(6.0)}, "not Euclidean or angular"),
        ({"data": np.arange(20.0).reshape(10, 2)}, "so few features"),
    ],
)
def test_a_job_that_an_engine_cannot_serve_is_refused(arguments, message, client):
    with pytest.raises(ValueError, match=message):
        fh.hclust(**{"data": np.random.default_rng(4).normal(size=(10, 30)), **arguments}, engine=client)


def test_an_engine_that_cannot_work_is_refused(monkeypatch):
    with pytest.raises(TypeError, match="a Dask client, or a PyTorch device"):
        fh.linkage(None, engine=3)
    with (
        local_cluster(0, processes=False) as cluster,
        Client(cluster, set_as_default=False) as client,
        pytest.raises(ValueError, match="no workers"),
    ):
        fh.linkage(None, engine=client)
    with pytest.raises(ValueError, match="running"):
        fh.linkage(None, engine=client)
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "fasthclust._engines.torch", raising=False)
    with pytest.raises(ModuleNotFoundError, match=r"fasthclust\[torch\]"):
        fh.linkage(None, engine="cuda")


@pytest.mark.parametrize("name", ["cuda:99", "meta", "dask"])
def test_a_missing_device_is_refused(name, device):
    with pytest.raises(ValueError, match="not a device that PyTorch can use"):
        fh.linkage(None, engine=name)


def test_it_warns_if_ties_take_the_job_from_the_engine(client):
    x = np.eye(80)[np.transpose(np.triu_indices(80, 1))].sum(axis=1)
    with pytest.warns(UserWarning, match="without the engine, because so many distances tie"):
        Z = fh.linkage(x, engine=client)
    np.testing.assert_array_equal(Z, fh.linkage(x))
