"""The command's options, and which of them go together."""

from __future__ import annotations

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from fasthclust import __version__

_EXAMPLES = """examples:
  Cluster the samples of a genes-by-samples table into three groups:
    fasthclust expression.tsv.gz --of columns --method average --metric pearson -k 3 --out results
  Use the 500 most variable genes as z-scores, and show a sample sheet in the figure:
    fasthclust expression.xlsx --of columns --top 500 --scale --samples samples.csv -k 3 --out results
  Group genomes at 95% identity:
    fasthclust ani.txt --distances --similarity 100 --absent 75 --method average --height 5 --out species
  Cut a saved tree again:
    fasthclust results/tree.json -k 5 --out five
"""

READING = ("sheet", "skip", "separator", "decimal", "encoding", "label_column", "drop")
_CLUSTERING = ("method", "metric", "top", "scale")
_ONLY_TABLES = ("metric", "of", "top", "scale", "show", "skip", "label_column", "drop")
_ONLY_DISTANCES = ("similarity", "absent", "layout")
_REWORDED = {
    r"For a sample sheet, pass keep_text=True\. ": "",
    r"^(row_|col_)?annotations\b": "--samples",
    r"To cluster by its entries, .*(?=To cluster its rows)": "To cluster by its entries, add --distances. ",
}
_ADVICE = re.compile(rf"\b({'|'.join((*READING, *_ONLY_DISTANCES, 'metric', 'method'))})=(False|(?=\S))?")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message.rstrip('.')}. See {self.prog} --help.\n")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flags(message: str) -> str:
    """A message of the library, with its advice in the command's words: decimal="," becomes --decimal ","."""

    def respelled(found: re.Match[str]) -> str:
        follows = message[found.end() : found.end() + 1]
        return flag(found[1]) + (" no" if found[2] else "" if follows in ". ," else " ")

    for pattern, words in _REWORDED.items():
        message = re.sub(pattern, words, message)
    return _ADVICE.sub(respelled, message)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    """The options. One that was not given is None."""
    parser = _parser()
    args = parser.parse_args(arguments)
    args.arguments = list(arguments)

    def refuse(names: Sequence[str], reason: str) -> None:
        for name in names:
            if getattr(args, name) is not None:
                parser.error(f"{flag(name)} {reason}")

    if args.input.suffix.lower() == ".json":
        refuse(
            ("tree", "distances", "dynamic", "of", "show", *READING),
            "needs the data: give that, and the tree as --tree",
        )
        args.input, args.tree = None, args.input
    if args.metric == "precomputed":
        refuse(("metric",), "precomputed is for Python: use --distances")
    if args.tree:
        refuse(_CLUSTERING, "cannot change a saved tree")
    if args.distances:
        refuse(_ONLY_TABLES, "applies to a table, and not to --distances")
    else:
        refuse(_ONLY_DISTANCES, "needs --distances")
    if not args.dynamic:
        refuse(("deep_split",), "needs --dynamic")
        if args.k is None and args.height is None:
            refuse(("min_size",), "needs a cut: -k, --height or --dynamic")
    if not args.samples:
        refuse(("annotate",), "needs --samples")
    if args.no_figures:
        refuse(("samples", "show"), "changes only the figures, and cannot go with --no-figures")
    return args


def _parser() -> _Parser:
    parser = _Parser(
        prog="fasthclust",
        usage="%(prog)s FILE [options] --out FOLDER",
        description="Cluster a table or distances hierarchically, and write the clusters, the tree and figures.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")

    add = parser.add_argument_group("input").add_argument
    add("input", type=Path, metavar="FILE", help="a table (text, Excel, Parquet, h5ad, npy), distances, or tree.json")
    add("--samples", type=Path, metavar="FILE", help="a sample sheet to draw, with each sample's name first")
    add("--annotate", action="append", metavar="COLUMN", help="draw only this column of the sheet; may be repeated")
    add("--tree", type=Path, metavar="FILE", help="the tree.json of an earlier run on FILE, in place of clustering")
    add("--distances", action="store_const", const=True, help="FILE is a matrix, a triangle, PHYLIP or a list of pairs")
    add("--similarity", type=_similarity, metavar="TOP", help="the values are similarities up to TOP: 100, 1, or no")
    add("--absent", type=float, metavar="VALUE", help="what an unlisted pair counts as, in the units of FILE")

    add = parser.add_argument_group("clustering").add_argument
    add("--of", choices=["rows", "columns"], help="what to cluster (default: rows); the other side are the features")
    add("--method", help="complete (default), average, single, ward.D2, ward.D, mcquitty, centroid or median")
    add("--metric", help="euclidean (default), pearson, spearman, cosine, manhattan, binary, braycurtis and others")
    add("--top", type=_count, metavar="N", help="keep the N features with the greatest variance")
    add("--scale", action="store_const", const=True, help="turn each feature into z-scores, after --top")

    cutting = parser.add_argument_group("cutting")
    add = cutting.add_mutually_exclusive_group().add_argument
    add("-k", type=_count, help="cut into K clusters")
    add("--height", type=float, metavar="H", help="cut at this height")
    add("--dynamic", action="store_const", const=True, help="cut by the shape of the branches")
    add = cutting.add_argument
    add("--min-size", type=_count, metavar="N", help="smaller clusters get 0 (default: 1, and 20 with --dynamic)")
    add("--deep-split", type=int, choices=range(5), help="with --dynamic, higher gives more clusters (default: 1)")

    add = parser.add_argument_group("output").add_argument
    add("--out", type=Path, required=True, metavar="FOLDER", help="where to write; earlier results there are replaced")
    add("--show", choices=["z-scores", "values"], help="what the heatmap's colours stand for (default: z-scores)")
    add("--no-figures", action="store_true", help="write no PDF and no interactive page")
    add("--threads", type=_count, metavar="N", help="use at most N threads (default: all)")
    add("--quiet", action="store_true", help="show no progress bar and no summary")

    add = parser.add_argument_group("if FILE is not read as it should be").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--skip", type=int, metavar="N", help="the number of lines above the header")
    add("--label-column", type=_column, metavar="NAME", help="the column with the names of the rows, or no")
    add("--drop", action="append", metavar="NAME", help="leave out this row or column; may be repeated")
    add("--separator", type=lambda text: text.replace("\\t", "\t"), metavar="C", help="the character between cells")
    add("--decimal", choices=[".", ","], metavar="C", help="the decimal mark")
    add("--encoding", metavar="NAME", help="such as cp1252 or utf-16 (default: utf-8)")
    add("--layout", choices=["matrix", "phylip", "pairs"], help="the layout of --distances")
    return parser


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _similarity(text: str) -> float:
    try:
        return False if text == "no" else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a number nor no") from None


def _column(text: str) -> str | bool:
    return False if text == "no" else text
