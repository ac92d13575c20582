import io
import random

import dendropy
import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from numpy.testing import assert_allclose
from tree_samples import METHODS, clades, random_linkage

import fasthclust as fh

ODD_LABELS = ["a b", "a_b", "it's", "$x$", "(p)", "[q]", "1,2", "r:s;", "Zoë", "007", '"d"', " e ", "1e5", "k=1", "{t}"]
read = fh.Tree.from_newick


@pytest.mark.parametrize("method", METHODS)
def test_a_tree_survives_the_round_trip(method):
    tree = fh.Tree(random_linkage(0, 60, method), [f"s{i}" for i in range(60)])
    copy = read(tree.to_newick())
    assert copy.labels == copy.ordered_labels == tree.ordered_labels
    assert clades(copy) == pytest.approx(clades(tree))
    assert_allclose(copy.height, tree.height)


def test_labels_stay_text():
    labels = [*ODD_LABELS, "'f'", "", "two\nlines", "tab\t"]
    tree = fh.Tree(random_linkage(1, len(labels)), labels)
    assert read(tree.to_newick()).labels == tree.ordered_labels


def test_biopython_reads_our_labels_and_distances():
    tree = fh.Tree(random_linkage(2, len(ODD_LABELS)), ODD_LABELS)
    theirs = Phylo.read(io.StringIO(tree.to_newick()), "newick")
    leaves = theirs.get_terminals()
    assert [leaf.name for leaf in leaves] == tree.ordered_labels
    for leaf in leaves[1:]:
        assert_allclose(theirs.distance(leaves[0], leaf), tree.merge_height(leaves[0].name, leaf.name))


def test_dendropy_reads_our_labels():
    tree = fh.Tree(random_linkage(2, len(ODD_LABELS) + 1), [*ODD_LABELS, "a\\b"])
    theirs = dendropy.Tree.get(data=tree.to_newick(), schema="newick", preserve_underscores=True)
    assert [leaf.taxon.label for leaf in theirs.leaf_node_iter()] == tree.ordered_labels


@pytest.mark.parametrize(
    "text",
    [
        "((a:1,b:1):2,c:3);",
        "((a:1,b:1):2,c:3)",
        "  3  1\n\n((a:1,b:1)$1:2,c:3);",
        "\r\n(\r\n  (a : 1.0,\tb:1.):+2,\r\n  c:0.3E1\r\n) ;\r\n\r\n",
        "[&R] (('a':1,b[&x=1,y=(2)]:1)0.95:[z]2,c:3[&&NHX:S=c])root:0.0;",
        "((((a:0.5):0.5,b:1):2,c:3):7);",
        '\ufeff(("a":1,"b":1)95/100:2[a [nested] comment],c:3):;;',
    ],
)
def test_spellings_of_one_tree_agree(text):
    assert clades(read(text)) == {frozenset("ab"): 2, frozenset("abc"): 6}


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("(5'UTR,Crohn's);", ["5'UTR", "Crohn's"]),
        (r"('it\'s','a\');", ["it's", "a\\"]),
        ('("a, b","c" d);', ["a, b", '"c" d']),
        (f"({'a' * 60}:1.2\r\n5,{'b' * 60}\nc:1.25);", ["a" * 60, "b" * 60 + "c"]),
    ],
)
def test_labels_are_read_as_other_programs_write_them(text, labels):
    assert read(text).labels == labels


def test_a_file_in_another_encoding_is_refused_by_name(tmp_path):
    (tmp_path / "tree.nwk").write_text("(Zoë,b);", encoding="utf-16")
    with pytest.raises(ValueError, match=r"tree\.nwk is not UTF-8"):
        read(tmp_path / "tree.nwk")


@pytest.mark.parametrize(
    ("text", "heights"), [("(a,(b,(c,d)1:0.5)0.9:1);", [0, 1, 3]), ("((a:1,b:2),c:3);", [4, 6]), ("(a:,b:1);", [2])]
)
def test_a_missing_length_among_others_counts_as_zero_on_request(text, heights):
    with pytest.raises(ValueError, match=r"no length.*extend_leaves"):
        read(text)
    assert read(text, extend_leaves=True).height.tolist() == heights


def test_decimal_commas_never_become_leaves():
    with pytest.raises(ValueError, match="decimal points"):
        read("(a:1,5,b:1,5);", extend_leaves=True)


@pytest.mark.parametrize("labels", [None, range(1, 31), pd.RangeIndex(30)])
def test_row_numbers_come_back_on_their_rows(labels):
    tree = fh.Tree(random_linkage(3, 30), labels)
    copy = read(tree.to_newick())
    assert_allclose(copy.cophenetic().values, tree.cophenetic().values)
    assert copy.order.tolist() == tree.order.tolist()
    assert fh.shared_clades(tree, copy).share == 1


@pytest.mark.parametrize("labels", [np.arange(30) * 7 % 31 + 100, pd.date_range("2024-01-01", periods=30)])
def test_labels_that_became_text_match_the_originals(labels):
    tree = fh.Tree(random_linkage(3, 30), labels)
    copy = read(tree.to_newick())
    assert fh.cophenetic_correlation(tree, copy) == pytest.approx(1)
    assert copy.merge_height(*tree.labels[:2]) == pytest.approx(tree.merge_height(*tree.labels[:2]))


def test_a_node_with_many_children_is_written_as_one():
    tree = read("(a:2,(b:1,c:1,d:1):1,e:2);")
    assert tree.to_newick() == "(a:2.0,(b:1.0,c:1.0,d:1.0):1.0,e:2.0);"
    assert tree.reverse().to_newick() == "(e:2.0,(d:1.0,c:1.0,b:1.0):1.0,a:2.0);"
    assert tree.to_newick(binary=True) == "((a:2.0,((b:1.0,c:1.0):0.0,d:1.0):1.0):0.0,e:2.0);"


def test_a_file_is_read_as_utf8(tmp_path):
    path = tmp_path / "tree.nwk"
    path.write_text("(Zoë:1,Homo sapiens:1);\n", encoding="utf-8-sig")
    assert read(path).labels == ["Zoë", "Homo sapiens"]


def test_a_node_with_many_children_becomes_merges_of_one_height():
    assert read("(a:2,b:2,(c:1,d:1):1);").height.tolist() == [2, 4, 4]


def test_without_lengths_heights_count_levels():
    assert read("(((a,b),c),d);").height.tolist() == [1, 2, 3]


def test_rounded_lengths_are_accepted_but_uneven_leaves_need_extending():
    assert_allclose(read("((a:0.3333,b:0.3333):0.3333,c:0.6667);").height, [0.6666, 1.3334])
    with pytest.raises(ValueError, match="'a' is at 1 and 'b' at 2"):
        read("(a:1,b:2);")
    assert read("(a:1,b:2);", extend_leaves=True).height.tolist() == [4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "two leaves"),
        ("trees/mine.nwk", "pathlib.Path"),
        ("#NEXUS\nbegin trees;", "NEXUS"),
        ("(a);", "two leaves"),
        ("((a,b),c", "ends before"),
        ("((a,b),c;", "still open"),
        ("(a,b));", "column 6.*no bracket"),
        ("(a,b)(c,d);", "bracket must"),
        ("(a,b);\n(c,d);", "line 2.*one tree"),
        ("(a,'b);", "no partner"),
        ("(a,b[);", "no partner"),
        ("(a\nb,c);", "comma is missing"),
        ("(a:1:1,b:1);", "already has"),
        ("(a:nan,b:1);", "finite number"),
        ("(a:1e999,b:1);", "finite number"),
        ("(a:1_0,b:1);", "finite number"),
        ("(a:1e308,b:1e308);", "Scale them"),
        ("(a:1,5,b:1,5);", "'5' has no length"),
    ],
)
def test_bad_text_gets_an_error_that_names_the_cause(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_damaged_text_is_refused_or_gives_a_tree_that_survives_the_round_trip():
    rng, trees = random.Random(0), 0
    pieces = [*"(),:;'[] \n-.e1a\x1f", "", "1e308", "-1e308", "''", "(a,b)"]
    for _ in range(3000):
        text = list(rng.choice(["(('a b':1,c:1)x:2,[y](d:3,e:3,f:3):0);", "((a,b),(c,(d,e)));"]))
        for _ in range(rng.randint(1, 3)):
            text[rng.randrange(len(text))] = rng.choice(pieces)
        try:
            tree = read("".join(text), extend_leaves=True)
        except ValueError:
            continue
        trees += 1
        assert read(tree.to_newick()).ordered_labels == tree.ordered_labels
    assert trees > 100


@pytest.mark.parametrize(
    "length", [0.0, -0.0, 0.1, -7.0, 1e-4, 9.9e-5, 1e15, 1e16, 2.0**53 + 2, 1.234e-300, 5e-324, 1e300]
)
def test_lengths_are_written_as_python_writes_them(length):
    assert fh.Tree([[0, 1, 2 * length, 2]], ["%s", "%"]).to_newick() == f"(%s:{length!r},%:{length!r});"


def test_all_white_space_is_dropped_around_labels_and_columns_count_characters():
    for space in filter(str.isspace, map(chr, range(0x3100))):
        assert read(f"({space}à{space}:{space}1{space},…\udc80:1);").labels == ["à", "…\udc80"]
    with pytest.raises(ValueError, match="line 1, column 7, at"):
        read("(é,樹木));")
