"""The `fasthclust` command, against SciPy and against its own promises about files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from figure_checks import close_figures  # noqa: F401
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import zscore

import fasthclust as fh
from fasthclust._cli import main


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Genes by samples in three groups, as a file in the working folder."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    values = 3 * random.normal(size=(20, 3))[:, np.arange(12) % 3] + random.normal(size=(20, 12))
    table = pd.DataFrame(values, [f"g{i}" for i in range(20)], [f"{i:03}" for i in range(12)])
    table.to_csv("t.csv")
    return table


def run(arguments):
    return main(arguments.split())


def clusters(folder):
    return pd.read_csv(f"{folder}/clusters.tsv", sep="\t", index_col=0, dtype={"label": str})["cluster"]


def saved_tree(folder):
    return fh.Tree.from_dict(json.loads(Path(folder, "tree.json").read_text()))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_a_table_gives_all_results(table):
    pd.DataFrame({"kind": list("abc") * 4}, table.columns).iloc[::-1].to_csv("s.csv")
    assert run("t.csv --of columns --method average --metric pearson -k 3 --samples s.csv --out r") == 0
    tree, files = saved_tree("r"), contents("r")
    np.testing.assert_allclose(tree.Z, linkage(table.T, "average", "correlation"))
    assert clusters("r").to_dict() == dict(zip(table.columns, [1, 2, 3] * 4, strict=True))
    assert fh.Tree.from_newick(Path("r/tree.nwk")).to_newick() == tree.to_newick()
    ordered = fh.read_table("r/ordered.tsv")
    assert list(ordered.columns) == list(tree.ordered_labels)
    np.testing.assert_array_equal(ordered.loc[table.index, table.columns], table)
    assert files["figure.pdf"].startswith(b"%PDF")
    assert b"kind" in files["figure.html"]
    record = json.loads(files["settings.json"])
    assert {*record["results"], "settings.json"} == set(files)
    assert (record["settings"]["k"], record["versions"]["fasthclust"]) == (3, fh.__version__)


def test_the_most_variable_features_are_kept_and_then_scaled(table):
    assert run("t.csv --of columns --top 5 --scale --height 2 --no-figures --out r") == 0
    Z = linkage(zscore(table.loc[table.var(axis=1).nlargest(5).index].T, ddof=1), "complete")
    np.testing.assert_allclose(saved_tree("r").Z, Z)
    assert clusters("r").tolist() == (pd.factorize(fcluster(Z, 2, "distance"))[0] + 1).tolist()


def test_a_saved_tree_is_cut_again_without_clustering(monkeypatch):
    first = "t.csv --of columns --top 9 --scale --no-figures"
    assert run(f"{first} --dynamic --min-size 3 --out r") == 0
    monkeypatch.setattr(fh, "hclust", None)
    assert run("r/tree.json -k 4 --out four") == 0
    assert clusters("four").tolist() == saved_tree("r").cut(4).tolist()
    assert run("t.csv --tree four/tree.json --dynamic --min-size 3 --no-figures --out again") == 0
    assert clusters("again").equals(clusters("r"))
    assert clusters("again").nunique() == 3
    assert contents("again")["ordered.tsv"] == contents("r")["ordered.tsv"]


def test_similarities_are_clustered():
    Path("ani.txt").write_text("a\tb\t99\nc\td\t97\nb\tc\t85\n")
    assert run("ani.txt --distances --similarity 100 --absent 75 --height 5 --no-figures --out r") == 0
    assert clusters("r").to_dict() == {"a": 1, "b": 1, "c": 2, "d": 2}


def test_a_matrix_is_not_taken_for_a_table(table, capsys):
    fh.dist(table).square().to_csv("d.csv")
    assert run("d.csv --out r") == 1
    assert "To cluster by its entries, add --distances. To cluster its rows" in capsys.readouterr().err


def test_no_label_becomes_a_formula():
    pd.DataFrame({"@x": [1, 2, 9], "-1": [0, 0, 1]}, ["=1+1", 'a"\tb', "+c"]).to_csv("odd.csv")
    assert run("odd.csv -k 2 --no-figures --out r") == 0
    assert list(clusters("r").index) == ["'=1+1", 'a"\tb', "'+c"]
    assert sorted(fh.read_table("r/ordered.tsv").columns) == ["'@x", "-1"]
    assert saved_tree("r").labels[0] == "=1+1"


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("none.csv", 1, "none.csv: No such file"),
        ("t.csv -k 99", 1, "99"),
        ("t.csv --method ward", 1, "ward.D2"),
        ("t.csv --decimal ,", 1, "see --decimal."),
        ("t.csv --samples t.csv --annotate x", 1, "no column 'x'"),
        ("t.csv --metric precomputed", 2, "use --distances"),
        ("t.csv -k 2 --height 1", 2, "not allowed with"),
        ("t.csv --absent 1", 2, "--absent needs --distances"),
        ("t.csv --tree a.json --scale", 2, "--scale cannot change"),
        ("a.json --dynamic", 2, "needs the data"),
    ],
)
def test_an_error_is_one_line_and_leaves_nothing(capsys, arguments, status, message):
    with pytest.raises(SystemExit, match=str(status)):
        sys.exit(run(f"{arguments} --out new/r"))
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert os.listdir() == ["t.csv"]


def test_earlier_results_and_inputs_are_safe(monkeypatch, capsys):
    assert run("t.csv -k 2 --no-figures --out r") == 0
    before = contents("r")
    assert run("r/ordered.tsv --out r") == run("r/tree.json -k 3 --out r") == 1
    assert capsys.readouterr().err.count("would be overwritten") == 2

    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(fh.plot, "heatmap", interrupt)
    assert run("t.csv -k 3 --out r") == 130
    assert contents("r") == before
    assert run("t.csv --of columns --no-figures --out r") == 0
    assert "clusters.tsv" not in contents("r")


def test_help_has_examples():
    shown = subprocess.run([sys.executable, "-m", "fasthclust", "--help"], capture_output=True, text=True, check=True)
    assert "fasthclust results/tree.json -k 5" in shown.stdout
