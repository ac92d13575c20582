"""`read_table` beside the library that parses for it, and the command from a file to all its outputs."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pyarrow import csv
from r_data import cell_lines, genes
from racing import Race, as_test

import fasthclust as fh

FOLDER = tempfile.TemporaryDirectory()
# Arrow needs many rows in each block.
BLOCKS = {genes: 1 << 20, cell_lines: 1 << 26}


def written(table, repeats, ending):
    path = Path(FOLDER.name, "table" + ending)
    rows = np.tile(table(), (repeats, 1))
    pd.DataFrame(rows).add_prefix("c").rename("r{}".format).to_csv(path, sep="\t", index_label="name")
    return path


def _readers(table):
    options = csv.ReadOptions(block_size=BLOCKS[table]), csv.ParseOptions(delimiter="\t")
    return {"fasthclust": fh.read_table, "pyarrow": lambda path: csv.read_csv(path, *options).to_pandas()}


def _command(options):
    def run(path):
        arguments = [path, *options.split(), "--out", path.with_name("results"), "--quiet"]
        subprocess.run([sys.executable, "-m", "fasthclust", *arguments], check=True)

    return {"fasthclust": run}


test_reading = as_test(
    Race(f"read_table, {table.__name__} 100 times over", (written, table, 100, ".tsv"), _readers(table))
    for table in BLOCKS
)

test_command = as_test(
    Race(f"fasthclust genes.tsv.gz {options}", (written, genes, 1, ".tsv.gz"), _command(options))
    for options in ("--of columns --method average --metric pearson -k 3", "--dynamic", "-k 3 --no-figures")
)
