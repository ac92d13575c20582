"""Good files and stored trees, damaged at random: each is read, or refused in our own words."""

import json
import random
import re
import traceback

import numpy as np
import pandas as pd
import pytest

import fasthclust as fh

PIECES = [*'\t,; \n"#.-0a\0\x0c²', "", "NA", "inf", "1e308", "1,5", "#1.2", "2020-01-01"]
TABLES = [
    "Title\ngene;a;b\nx;1,5;2\ny;NA;4\nz;5;6\n",
    '"a" "b"\n"x" 1.5 2\n"y" 3 4\n',
    "#1.3\n2\t2\t1\t1\nid\tabout\ta\tb\nage\tna\t30\t40\nx\ttext\t1\t2\ny\tmore\t3\t4\n",
]
DISTANCES = [
    ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
    "a,b,c\n0,1,2\n1,0,3\n2,3,0\n",
    "a\nb\t1\nc\t2\t3\n",
    "3\na 0 1\n 2\nb 1 0 3\nc 2 3 0\n",
    "from to distance\na b 1\na c 2\nb c 3\n",
]
INDEXES = [pd.RangeIndex(3), pd.Index([3, 1, 2]), pd.CategoricalIndex(list("aba")), pd.date_range("2024", periods=3)]
VALUES = [None, True, 1.5, 10**30, "", "x", "[1]", [], [[]], {}, {"x": 1}]


def damaged_text(text, rng):
    for _ in range(rng.randint(1, 3)):
        parts = re.split(rng.choice([r"(?<=\n)", r"([\t,; \n])"]), text)
        place = rng.randrange(len(parts))
        parts[place : place + rng.choice([0, 1, 1, len(parts)])] = [rng.choice(rng.choice([PIECES, parts]))]
        text = "".join(parts)
    return text


def damaged_field(value, rng):
    if isinstance(value, str) and value.startswith(("[", "{")):
        return json.dumps(damaged_field(json.loads(value), rng))
    if not (value and isinstance(value, list | dict)) or rng.random() < 0.15:
        return rng.choice(VALUES)
    value, key = value.copy(), rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = damaged_field(value[key], rng)
    return value


def is_read(read, given, **options):
    try:
        read(given, **options)
    except (ValueError, TypeError) as error:
        # A reader puts the name of the file before every complaint, so the one to judge lies behind it.
        behind = error.__context__ if str(error).startswith(f"{given}: ") else error
        frame = traceback.extract_tb(behind.__traceback__)[-1]
        if "fasthclust" not in frame.filename or not re.match(r"raise |.*_core\.Hierarchy", frame.line):
            raise
        return False
    return True


@pytest.mark.filterwarnings("ignore:.*columns of text")
@pytest.mark.parametrize(
    ("read", "texts", "choices"),
    [
        (fh.read_table, TABLES, [{}, {"keep_text": True}, {"skip": 1}, {"label_column": False}]),
        (fh.read_distances, DISTANCES, [{}, {"absent": 9}, {"layout": "pairs"}, {"layout": "phylip"}]),
    ],
)
def test_a_damaged_file_is_read_or_refused_in_our_words(tmp_path, read, texts, choices):
    rng, path, outcomes = random.Random(0), tmp_path / "file.txt", []
    for _ in range(500):
        path.write_bytes(damaged_text(rng.choice(texts), rng).encode())
        outcomes.append(is_read(read, path, **rng.choice(choices)))
    assert 0.02 < np.mean(outcomes) < 0.9


def test_a_damaged_dict_is_read_or_refused_in_our_words():
    rng, Z = random.Random(0), [[0, 1, 1, 2], [2, 3, 2, 3]]
    stored = [fh.Tree(Z, index, "average", "minkowski", {"w": np.arange(3)}).to_dict() for index in INDEXES]
    outcomes = [is_read(fh.Tree.from_dict, damaged_field(rng.choice(stored), rng)) for _ in range(1000)]
    assert 0.02 < np.mean(outcomes) < 0.9
