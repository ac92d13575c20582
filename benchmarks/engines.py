"""What a Dask cluster on this machine costs beside as many threads: time, traffic and the driver's share.

usage: python engines.py [ROWS] [WORKERS]
"""

import sys
import time
from collections import Counter

import numpy as np
from dask.sizeof import sizeof
from distributed import Client, LocalCluster
from real import sentences

import fasthclust as fh
from fasthclust._engines.dask import DaskEngine


def count_traffic(totals):
    scan, send = DaskEngine.scan, DaskEngine._send

    def counted_scan(self, *arguments):
        start, busy = time.perf_counter(), time.thread_time()
        answer = scan(self, *arguments)
        totals["seconds in scans"] += time.perf_counter() - start
        totals["of which the driver works"] += time.thread_time() - busy
        totals["MB to the driver"] += sizeof(answer) / 1e6
        totals["round trips"] += 1
        return answer

    def counted_send(self, data, *arguments):
        totals["MB from the driver"] += sizeof(data) / 1e6
        totals["messages from the driver"] += 1
        return send(self, data, *arguments)

    DaskEngine.scan, DaskEngine._send = counted_scan, counted_send


def between_workers(client):
    return sum(client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values()) / 1e6


def timed(x, method, metric, **arguments):
    start = time.perf_counter()
    return fh.linkage(x, method, metric, progress=False, **arguments), time.perf_counter() - start


def main(rows=100_000, workers=2):
    x, workers, totals = sentences(int(rows)), int(workers), Counter()
    count_traffic(totals)
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=workers, threads_per_worker=1, **options) as cluster, Client(cluster) as client:
        # The last run sends every batch, as a table a hundred times as long would.
        usual = DaskEngine.least_products
        for method, metric, least in (
            ("average", "cosine", usual),
            ("ward", "euclidean", usual),
            ("ward", "euclidean", 0),
        ):
            DaskEngine.least_products = least
            totals.clear()
            before = between_workers(client)
            expected, local = timed(x, method, metric, threads=workers)
            Z, remote = timed(x, method, metric, threads=workers, engine=client)
            assert np.array_equal(Z, expected)
            totals["MB from workers"] = between_workers(client) - before
            print(f"{method}: {local:.2f} s on threads, {remote:.2f} s on workers")
            for name, value in totals.items():
                print(f"  {name}: {value:.4g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
