"""Random replicates, run through joblib."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np

from fasthclust._control import Progress, Reporter, blas_threads

Seed: TypeAlias = int | np.random.Generator | None
Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_ATTEMPTS = 3


def random_source(seed: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise ValueError(f"seed must be None, a whole number from 0 or a NumPy Generator, not {seed!r}.") from error


@dataclass(frozen=True)
class Workers:
    """Where replicates run: joblib's number of jobs, and the threads of each."""

    n_jobs: int | None
    threads: int | None

    def __post_init__(self) -> None:
        if self.n_jobs is not None and (not hasattr(self.n_jobs, "__index__") or self.n_jobs == 0):
            raise ValueError(f"n_jobs must be None, a number of workers, or -1 for all cores, not {self.n_jobs!r}.")

    def run(
        self,
        job: Callable[[Task, np.random.Generator], Result],
        tasks: Sequence[Task],
        random: np.random.Generator,
        progress: Progress = False,
        description: str = "",
    ) -> list[Result]:
        """`job(task, generator)` for each task, on joblib's active backend. The job is what holds the data.

        Each task has a random stream of its own, so the results do not depend on where or how often it runs.
        """
        import joblib

        entropy = random.integers(2**63, size=2).tolist()
        backend = joblib.parallel.get_active_backend()[0]
        return_as = "generator" if backend.supports_return_generator else "list"
        results: list[Result] = []
        with Reporter(progress, description) as report, blas_threads(self.threads):
            shared = _share(job, backend)
            for attempt in range(1, _MOST_ATTEMPTS + 1):
                # Local processes map arrays above this size from one file, and do not get them with each task.
                parallel = joblib.Parallel(self.n_jobs, return_as=return_as, max_nbytes="16K")
                left = range(len(results), len(tasks))
                calls = (joblib.delayed(_run)(shared, tasks[i], [*entropy, i], self.threads) for i in left)
                try:
                    for result in parallel(calls):
                        results.append(result)
                        report(len(results) / len(tasks))
                    break
                except BrokenExecutor:  # A local worker died. Dask repeats lost tasks by itself.
                    if attempt == _MOST_ATTEMPTS:
                        raise
        return results


def _run(
    job: Callable[[Task, np.random.Generator], Result], task: Task, entropy: list[int], threads: int | None
) -> Result:
    with blas_threads(threads):  # again, since this may be another process
        return job(task, np.random.default_rng(entropy))


def _share(job: Any, backend: Any) -> Any:
    """On Dask, a future of the job, which is sent once.

    joblib would scatter the job, and scattered data dies with its worker. The scheduler keeps a task's arguments,
    so it can make this future again.
    """
    # With one thread in the whole cluster, joblib runs the tasks here.
    if type(backend).__name__ != "DaskDistributedBackend" or backend.effective_n_jobs(-1) <= 1:
        return job
    import dask
    from distributed import fire_and_forget

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
        future = backend.client.submit(_identity, job, pure=False)
    # Tasks go to the workers that hold their data, so each fetches it now.
    for worker in backend.client.nthreads():
        fetch = backend.client.submit(id, future, workers=[worker], allow_other_workers=True, pure=False)
        fire_and_forget(fetch)
    return future


def _identity(job: Any) -> Any:
    return job
