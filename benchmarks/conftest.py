"""Runs each contender of a race, and ends with the ratios, worst first."""

import ctypes
import gc
import json
import os
import re
import time
from collections import defaultdict
from pathlib import Path

import matplotlib
import pytest

matplotlib.use("Agg")

import charts

_RESULTS = defaultdict(dict)


def pytest_addoption(parser):
    parser.addoption("--charts", type=Path, help="the folder in which to draw the charts")
    parser.addoption("--results", type=Path, help="a file for the times and peak memory, as JSON")


def _status_megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text()).group(1)) / 1024


def _first_call(call):
    """Its seconds, and on Linux the megabytes by which it raised the resident memory at its peak."""
    linux = Path("/proc/self/clear_refs").exists()
    gc.collect()
    if linux:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = _status_megabytes("VmRSS")
    start = time.perf_counter()
    call()
    return time.perf_counter() - start, _status_megabytes("VmHWM") - before if linux else float("nan")


@pytest.fixture
def race(benchmark, request):
    """race(name, contender, call) times a call. The contender called "fasthclust" is compared with the others."""

    def run(name, contender, call):
        first = []
        benchmark.group = name
        benchmark.pedantic(lambda: first.append(_first_call(call)) if not first else call(), rounds=1)
        seconds, megabytes = first[0]
        repeats = 0 if seconds > 3 else max(2, min(2000, int(0.5 / seconds)))
        seconds = min([seconds, *timeit.repeat(call, number=1, repeat=repeats)])
        benchmark.extra_info.update(best_seconds=seconds, peak_megabytes=megabytes)
        _RESULTS[name][contender] = {"seconds": seconds, "megabytes": megabytes}

    return run
