"""Ends a run with every race's ratio, worst first, and draws the charts."""

from collections import defaultdict
from pathlib import Path

import charts
from racing import OURS


def pytest_addoption(parser):
    parser.addoption("--charts", type=Path, help="the folder in which to draw the charts")


def pytest_terminal_summary(terminalreporter, config):
    results = defaultdict(dict)
    for report in terminalreporter.stats.get("passed", []):
        name, who, seconds, megabytes = dict(report.user_properties)["race"]
        results[name][who] = (seconds, megabytes)

    lines = []
    for name, race in results.items():
        if OURS in race:
            seconds, megabytes = race[OURS]
            peers = sorted((*result, who) for who, result in race.items() if who != OURS)
            against = "".join(f"  {s / seconds:6.2f}x {who} ({s:.3g} s, {mb:.0f} MB)" for s, mb, who in peers)
            worst = peers[0][0] / seconds if peers else float("inf")
            lines.append((worst, f"{name:62} {seconds:9.3g} s {megabytes:6.0f} MB{against}"))
    terminalreporter.section("fasthclust's time and peak extra memory, and how much faster it is than each peer")
    for _, line in sorted(lines, key=lambda entry: entry[0]):
        terminalreporter.write_line(line)
    if folder := config.getoption("--charts"):
        charts.draw(results, folder)
