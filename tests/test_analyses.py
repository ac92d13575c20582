"""The analyses in examples/, on their own data and on a user's files."""

import re
import runpy
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from figure_checks import close_figures  # noqa: F401

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def run(monkeypatch, tmp_path, capsys):
    monkeypatch.syspath_prepend(EXAMPLES)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments), "--out", str(tmp_path / "figures")])
        runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
        printed = capsys.readouterr().out
        saved = re.findall(r"Saved (.*)", printed)
        assert saved
        assert all(Path(path).stat().st_size > 5000 for path in saved)
        return printed

    return run


@pytest.fixture
def files(tmp_path):
    """Counts for two clear groups, and a sample sheet in another order."""
    random = np.random.default_rng(0)
    group = np.arange(12) % 2
    mean = random.lognormal(5, 1, (120, 1)) * random.lognormal(0, 1, (120, 2))[:, group]
    names = [f"{number:03}" for number in range(12)]
    pd.DataFrame(random.negative_binomial(50, 50 / (50 + mean)), columns=names).to_csv(tmp_path / "table.csv")
    sheet = pd.DataFrame({"kind": np.array(["x", "y"])[group], "day": [f"13/0{g + 1}/2024" for g in group]}, names)
    sheet = sheet.assign(plate=7 + 2 * group, months=np.arange(12) + 20 * group + 1, event=1)
    sheet.sample(frac=1, random_state=0).to_csv(tmp_path / "sheet.tsv", sep="\t")
    return tmp_path / "table.csv", "--samples", tmp_path / "sheet.tsv"


@pytest.mark.parametrize(
    ("name", "finding"),
    [
        ("rnaseq_qc", r"closer to another condition: tumour_6\n"),
        ("tissues", r"\nWard +0\.87 "),
        ("tumour_subtypes", r"\nleukemia( +0)+ +6( +0)+\n"),
        ("batch_effects", r"confounded_with\n +date +date, by \w+ .* disease\n"),
        ("survival", r"2 subtypes; log-rank p = [\d.]+e-0\d in 295"),
        ("multi_omics", r"Multiple factor analysis: adjusted Rand index (1\.00|0\.9\d), from 2 factors"),
    ],
)
def test_an_analysis_finds_what_its_own_data_holds(run, name, finding):
    assert re.search(finding, run(name))


@pytest.mark.filterwarnings("ignore:The dispersion trend")
@pytest.mark.parametrize(
    ("name", "options", "finding"),
    [
        ("rnaseq_qc", "--column kind", r"single linkage splits them into 6 x \| 6 y"),
        ("tissues", "--column kind", r"\nPAM +1\.0 "),
        ("tumour_subtypes", "--column kind", r"\nx +6 +0\ny +0 +6"),
        ("batch_effects", "--column day --date-format %d/%m/%Y -k 2", r"2024-01-13 +6 +0\n2024-02-13 +0 +6"),
        ("batch_effects", "--column kind -k 2", r"x +6 +0\n +y +0 +6"),
        ("batch_effects", "--column plate -k 2", r"7 +6 +0\n +9 +0 +6"),
        ("survival", "--column months -k 2", r"log-rank p = 0\.000\d+ in 12"),
        ("multi_omics", "--column kind", r"Joint NMF: adjusted Rand index 1\.00"),
    ],
)
def test_an_analysis_takes_a_table_and_a_sample_sheet(run, files, name, options, finding):
    assert re.search(finding, run(name, *files, *options.split()))


def test_arbitrary_subtypes_of_noise_are_not_confirmed(run, tmp_path):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 20))).add_prefix("s")
    noise.to_csv(tmp_path / "noise.csv")
    pd.DataFrame({"kind": list("abcd") * 5}, noise.columns).to_csv(tmp_path / "labels.csv")
    printed = run("tumour_subtypes", tmp_path / "noise.csv", "--samples", tmp_path / "labels.csv")
    assert re.search(r"best profile +unassigned\n", printed)


def test_the_user_is_asked_for_what_is_ambiguous(run, files):
    with pytest.raises(SystemExit, match="--column: kind, day"):
        run("tissues", *files)
    with pytest.raises(SystemExit, match="not a date in the form %m/%d/%Y"):
        run("batch_effects", *files, "--column", "day", "--date-format", "%m/%d/%Y")
    with pytest.raises(SystemExit, match="with --event"):
        run("survival", *files, "--column", "months", "--event", "plate")
    with pytest.raises(SystemExit, match="and --samples"):
        run("tissues", files[0])
