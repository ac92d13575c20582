"""Living in somebody else's program: threads, forks, signals, progress and memory limits."""

import io
import os
import subprocess
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
import threadpoolctl
from naive import assert_same_tree
from numpy.testing import assert_array_equal
from scipy.cluster.hierarchy import linkage as scipy_linkage

import fasthclust as fh
from fasthclust import _control, _core

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process controls")
threaded = pytest.mark.skipif(_core.default_threads() < 2, reason="needs two cores")
with_openmp = pytest.mark.skipif(not _core.has_openmp, reason="needs OpenMP")
unsanitized = pytest.mark.skipif("san.so" in os.environ.get("LD_PRELOAD", ""), reason="a sanitizer maps terabytes")


def run(code, **environment):
    prelude = "import os, numpy as np\nrng = np.random.default_rng(0)\n"
    command = [sys.executable, "-c", prelude + textwrap.dedent(code)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=200, env={**os.environ, **environment})
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def points(n, features):
    return np.random.default_rng(0).normal(size=(n, features))


class Stop(Exception):
    pass


def test_importing_loads_nothing_heavy():
    heavy = "{'scipy', 'matplotlib', 'pandas', 'narwhals', 'tqdm', 'joblib', 'sklearn'}"
    assert (
        run(f"import sys, fasthclust as fh; fh.linkage(np.eye(3)[:, :2]); print({heavy} & set(sys.modules))") == "set()"
    )


def test_concurrent_calls_give_what_lone_calls_give():
    x = points(2500, 12)
    methods = ["single", "complete", "average", "ward", "centroid"] * 2
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda method: fh.linkage(x, method), methods))
    for method, Z in zip(methods, together, strict=True):
        assert_array_equal(Z, fh.linkage(x, method))


def test_other_python_threads_run_during_a_call():
    started, answered = threading.Event(), threading.Event()

    def progress(share):
        started.set()
        if answered.is_set() and share < 1:
            raise Stop

    bystander = threading.Thread(target=lambda: started.wait() and answered.set())
    bystander.start()
    with pytest.raises(Stop):
        fh.linkage(points(100_000, 40), "single", "cityblock", progress=progress)
    bystander.join()


@linux_only
@pytest.mark.parametrize(
    "parent",
    [
        "import fasthclust; fasthclust.linkage(x, 'ward', threads=2)",
        # Another user of the same OpenMP runtime leaves a pool of threads behind, which the child does not inherit.
        """
        import ctypes
        gomp = ctypes.CDLL("libgomp.so.1")
        gomp.GOMP_parallel(ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: None), None, 2, 0)
        """,
    ],
)
def test_a_forked_child_can_cluster(parent):
    child = """
        if os.fork() == 0:
            import signal, fasthclust
            signal.alarm(100)
            os._exit(int(fasthclust.linkage(x, "ward", threads=2)[-1, 3] != len(x)))
        print(os.wait()[1])
        """
    assert run("x = rng.normal(size=(5000, 3))\n" + textwrap.dedent(parent) + "\n" + textwrap.dedent(child)) == "0"


@linux_only
@unsanitized
@pytest.mark.parametrize(
    ("shape", "method", "metric"),
    [
        ((600_000, 8), "ward", "euclidean"),
        ((200_000, 2), "average", "euclidean"),
        ((100_000, 64), "ward", "euclidean"),
        ((100_000, 64), "centroid", "euclidean"),
        ((100_000, 64), "single", "cityblock"),
        ((8_000, 3_000), "complete", "canberra"),
    ],
)
def test_ctrl_c_stops_a_call_and_frees_its_memory(shape, method, metric):
    growth = run(f"""
        import signal, fasthclust as fh
        def resident():
            return int(open("/proc/self/statm").read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        def press_ctrl_c(share):
            assert share < 1
            signal.setitimer(signal.ITIMER_REAL, signal.getitimer(signal.ITIMER_REAL)[0] or 0.2)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        x = rng.normal(size={shape})
        fh.linkage(x[:500], "{method}", "{metric}")
        before = resident()
        try:
            fh.linkage(x, "{method}", "{metric}", progress=press_ctrl_c)
        except KeyboardInterrupt:
            print(resident() - before)
        """)
    assert int(growth) < 48 << 20


def test_a_progress_callable_gets_rising_shares_that_end_at_one():
    shares = []
    fh.linkage(points(20_000, 60), "ward", progress=shares.append, threads=1)
    assert shares == sorted(shares)
    assert 0 <= shares[0] < shares[-1] == 1


@pytest.mark.parametrize(
    ("terminal", "progress", "shown"),
    [(True, None, True), (False, None, False), (True, False, False), (False, True, True)],
)
def test_a_bar_shows_in_a_terminal_and_not_in_a_log(monkeypatch, terminal, progress, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_control, "_QUIET_SECONDS", 0)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    fh.linkage(points(12_000, 60), "ward", progress=progress, threads=1)
    assert ("Clustering" in stream.getvalue()) == shown


def closed_stream():
    with io.StringIO() as stream:
        return stream


@pytest.mark.parametrize("stream", [None, SimpleNamespace(write=len, flush=list), closed_stream()])
def test_a_stderr_that_cannot_say_if_it_is_a_terminal_gets_no_bar(monkeypatch, stream):
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_control, "_QUIET_SECONDS", -1)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    assert fh.linkage([[0], [1], [5]], "single", lambda a, b: abs(a - b).sum())[:, 2].tolist() == [1, 4]


def blas_settings():
    return {library["num_threads"] for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas"}


@threaded
def test_blas_gets_its_threads_back_after_limits_that_overlap():
    with threadpoolctl.threadpool_limits(2, "blas"):
        first, second = _control.blas_threads(1), _control.blas_threads(2)
        first.__enter__()
        second.__enter__()
        assert blas_settings() == {1}
        first.__exit__(None, None, None)
        second.__exit__(None, None, None)
        assert blas_settings() == {2}


@threaded
@with_openmp
def test_threadpoolctl_limits_the_threads():
    with threadpoolctl.threadpool_limits(1, "openmp"):
        assert _core.default_threads() == 1
    assert _core.default_threads() > 1


@threaded
@with_openmp
def test_threadpoolctl_limits_the_first_call_of_a_process():
    output = run("""
        import fasthclust, threadpoolctl
        with threadpoolctl.threadpool_limits(1):
            from fasthclust import _core
            print(_core.default_threads())
        """)
    assert output == "1"


@threaded
@linux_only
def test_the_environment_and_the_affinity_limit_the_threads():
    ask = "from fasthclust import _core; {}; print(_core.default_threads())"
    assert run(ask.format("pass"), OMP_NUM_THREADS="1") == "1"
    assert run(ask.format("pass"), OMP_THREAD_LIMIT="1") == "1"
    assert run(ask.format("os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])")) == "1"


def cores_of_new_threads(threads, **environment):
    """How many cores each thread of a job may run on, once they have all had time to start."""
    code = f"""
        import time, fasthclust as fh
        before = set(os.listdir("/proc/self/task"))
        def look(share):
            time.sleep(0.3)
            print(*(len(os.sched_getaffinity(int(task))) for task in set(os.listdir("/proc/self/task")) - before))
            raise SystemExit
        fh.linkage(rng.normal(size=(60_000, 40)), "single", "cityblock", threads={threads}, progress=look)
        """
    return list(map(int, run(code, **environment).split()))


@linux_only
@unsanitized
def test_the_thread_limit_of_openmp_holds_against_the_argument():
    assert len(cores_of_new_threads(4, OMP_THREAD_LIMIT="2")) == 2


@threaded
@linux_only
@unsanitized
def test_binding_does_not_put_our_threads_on_one_core():
    assert cores_of_new_threads(3, OMP_PROC_BIND="true") == [len(os.sched_getaffinity(0))] * 3


@pytest.mark.parametrize(
    "work",
    [
        "fh.linkage(x, 'single', 'cityblock')",
        "fh.linkage(x, 'single', 'cityblock', progress=lambda share: time.sleep(0.001))",
        "[fh.linkage(x[:60], 'average') for _ in range(10**7)]",
    ],
)
def test_python_exits_cleanly_while_a_daemon_thread_clusters(work):
    output = run(f"""
        import threading, time, fasthclust as fh
        class Lingers:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        import sys
        sys.lingers = Lingers()
        x = rng.normal(size=(60_000, 40))
        fh.linkage(x[:9])
        threading.Thread(target=lambda: {work}, daemon=True).start()
        time.sleep(0.1)
        print("done")
        """)
    assert output == "done"


NO_ROOM = {
    "addresses for a few": "limit(resource.RLIMIT_AS, mapped + (700 << 20))",
    "addresses for none": "limit(resource.RLIMIT_AS, mapped + (60 << 20))",
    # The limit does not apply to root, which therefore turns into the user "nobody".
    "a few processes": "os.getuid() or os.setuid(65534); limit(resource.RLIMIT_NPROC, 8)",
    "no processes": "os.getuid() or os.setuid(65534); limit(resource.RLIMIT_NPROC, 1)",
}


@linux_only
@unsanitized
@pytest.mark.parametrize("room", NO_ROOM)
def test_without_room_for_threads_a_call_works_and_can_be_stopped(room):
    output = run(f"""
        import resource, fasthclust as fh
        def limit(what, most):
            resource.setrlimit(what, (most, most))
        def stop(share):
            raise TimeoutError(share)
        x, large = rng.normal(size=(3000, 3)), rng.normal(size=(60_000, 20))
        expected = fh.linkage(x, "ward", threads=1)
        mapped = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        {NO_ROOM[room]}
        print(np.array_equal(fh.linkage(x, "ward", threads=64), expected))
        try:
            fh.linkage(large, "single", "cityblock", threads=64, progress=stop)
        except TimeoutError as error:
            print(error.args[0] < 1)
        """)
    assert output.split() == ["True", "True"]


@linux_only
@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"memory.max": "max", "memory.high": "max"}, 1024_000),
        ({"memory.max": "9000", "memory.high": "max"}, 9000 - 5000 + 123),
        ({"memory.max": "9000", "memory.high": "7000"}, 7000 - 5000 + 123),
        ({"memory.max": "max", "../memory.high": "600"}, 600),
    ],
)
def test_available_memory_follows_the_control_groups(tmp_path, files, expected):
    group = tmp_path / "sys/fs/cgroup/jobs/one"
    group.mkdir(parents=True)
    (tmp_path / "proc/self").mkdir(parents=True)
    (tmp_path / "proc/self/cgroup").write_text("0::/jobs/one\n")
    (tmp_path / "proc/meminfo").write_text("MemTotal: 2000 kB\nMemAvailable: 1000 kB\n")
    statistics = "anon 4000\ninactive_file 100\nactive_file 20\nslab_reclaimable 3\nslab_unreclaimable 50\n"
    for name, text in {"memory.current": "5000", "memory.stat": statistics, **files}.items():
        (group / name).write_text(text)
    assert _core.available_memory(str(tmp_path)) == expected


def test_a_job_that_cannot_fit_says_its_size_and_what_would():
    with pytest.raises(MemoryError, match=r"needs up to \d+\.\d+ GiB.*single linkage"):
        fh.linkage(points(2_000_000, 3), "complete", "cityblock")


@linux_only
@unsanitized
def test_a_memory_cap_changes_how_distances_are_kept_but_not_the_tree():
    output = run(
        """
        import resource, fasthclust as fh
        x = rng.normal(size=(9000, 60)).round(1)
        free = fh.linkage(x, "average", "cityblock", threads=1)
        mapped = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (450 << 20),) * 2)
        print(np.array_equal(fh.linkage(x, "average", "cityblock", threads=1), free))
        print(fh.linkage(rng.normal(size=(300_000, 3)), "ward", threads=1)[-1, 3])
        try:
            fh.linkage(rng.normal(size=(25_000, 60)), "average", "cityblock")
        except MemoryError:
            print("refused")
        """
    )
    assert output.split() == ["True", "300000.0", "refused"]


@pytest.mark.parametrize("method", ["single", "average", "ward", "centroid"])
def test_a_read_only_float32_file_is_clustered_in_place(tmp_path, method):
    d = fh.pdist(points(900, 5)).astype(np.float32)
    d.tofile(tmp_path / "d.bin")
    mapped = np.memmap(tmp_path / "d.bin", np.float32, mode="r")
    assert_same_tree(fh.linkage(mapped, method), scipy_linkage(d.astype(float), method))


def test_an_array_that_arrives_misaligned_is_read_safely():
    """Dask unpickles arrays in place. The sanitizer is what notices a misaligned read."""
    x = points(30, 3)
    members = np.frombuffer(b"\0" + np.full(30, 2.0).tobytes(), offset=1)
    source = _core.stored(fh.pdist(x), len(x))
    assert_array_equal(*(_core.linkage(source, "ward", True, sizes, 1, None) for sizes in (members, members.copy())))
