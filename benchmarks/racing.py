"""A race is one input and several ways to do the same work on it. One contender is called "fasthclust"."""

import ctypes
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import pytest

OURS = "fasthclust"


@dataclass(frozen=True)
class Race:
    name: str
    recipe: tuple  # a function and its arguments, which make the input
    contenders: dict[str, Callable]


@lru_cache(maxsize=1)
def _input(recipe):
    return recipe[0](*recipe[1:])


def _megabytes(field):
    return int(re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text()).group(1)) / 1024


def first_call(call, data):
    """Its seconds, and on Linux the megabytes by which it raised the resident memory at its peak."""
    linux = sys.platform == "linux"
    if linux:
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
        before = _megabytes("VmRSS")
    start = time.perf_counter()
    call(data)
    return time.perf_counter() - start, _megabytes("VmHWM") - before if linux else float("nan")


def as_test(races):
    """A pytest function that times each contender: the best of two slow calls, or of at least four."""
    entries = [pytest.param(race, who, id=f"{race.name} - {who}") for race in races for who in race.contenders]

    @pytest.mark.parametrize(("race", "who"), entries)
    def test(benchmark, record_property, race, who):
        call, data = race.contenders[who], _input(race.recipe)
        seconds, megabytes = first_call(call, data)
        benchmark.group = race.name
        benchmark.extra_info["peak_megabytes"] = megabytes
        least_rounds = 1 if seconds > 1.5 else 3
        benchmark.pedantic(call, (data,), rounds=max(least_rounds, min(500, int(0.15 / seconds))))
        record_property("race", (race.name, who, min(seconds, benchmark.stats["min"]), megabytes))

    return test
