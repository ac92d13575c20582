"""`read_table` and `read_distances`, on files as programs and people write them."""

import datetime
import gzip

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import squareform

import fasthclust as fh

CSV = "gene,007,NA,c\nSEPT2,1.5,2,0\nNA,NA,-4,1e-3\n007,0.25,,7\n"
TSV = CSV.replace(",", "\t")
TABLE = pd.DataFrame([[1.5, 2, 0], [np.nan, -4, 1e-3], [0.25, np.nan, 7]], ["SEPT2", "NA", "007"], ["007", "NA", "c"])
DESCRIBED = "gene\tabout\t007\tNA\tc\nSEPT2\tseptin 2\t1.5\t2\t0\nNA\t\tNA\t-4\t1e-3\n007\ta, b\t0.25\t\t7\n"


@pytest.fixture
def file(tmp_path):
    def file(text, name="table.txt", encoding="utf-8"):
        content = text.encode(encoding)
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return tmp_path / name

    return file


def assert_is_table(found):
    assert (list(found.index), list(found.columns)) == (list(TABLE.index), list(TABLE.columns))
    np.testing.assert_array_equal(found.to_numpy(), TABLE.to_numpy())


@pytest.mark.parametrize("name", ["table.txt", "table.csv.gz"])
@pytest.mark.parametrize(
    "text",
    [
        CSV,
        TSV,
        CSV.replace(",", ";").replace("\n", "\r\n"),
        CSV.replace(",", ";").replace(".", ","),
        TSV.replace(".", ","),
        TSV.replace("-4", "\N{MINUS SIGN}4"),
        "\ufeff" + CSV.replace(",", " , "),
        "Expression\n\n" + CSV + ",,\n,,,\n  \n",
        "Expression; log2,,,\nDate:,today,,\n" + CSV,
        "# made by a program\n# with tabs\n#" + TSV,
        CSV.replace("\n", ",\n"),
        CSV.replace("\n", ",\n").replace("c,", "c"),
        "".join(f",{line}\n" for line in CSV.splitlines()),
        CSV.removeprefix("gene"),
        TSV.removeprefix("gene\t"),
        '"007" "NA" "c"\n"SEPT2" 1.5 2 0\n"NA" NA -4 0.001\n"007" 0.25 NA 7\n',
        "#1.2\n3\t3\n" + DESCRIBED,
        "#1.3\n3\t3\t1\t1\n" + DESCRIBED.replace("c\n", "c\nage\tna\t30\t40\t50\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(file, text, name):
    assert_is_table(fh.read_table(file(text, name)))


def test_text_columns_are_left_out_and_named(file):
    with pytest.warns(UserWarning, match="left out: 'about'"):
        table = fh.read_table(file(DESCRIBED))
    assert_is_table(table)
    assert table.attrs["text_columns"] == ["about"]


def test_semicolons_within_cells_are_no_separator(file):
    table = fh.read_table(file("otu,a,b\nBacteria;Bacilli,1,2\nBacteria;Clostridia,3,4\n"))
    assert table.loc["Bacteria;Clostridia"].tolist() == [3, 4]


def test_a_bar_within_names_is_no_separator(file):
    assert fh.read_table(file("a b\nTP53|7157 1 2\nMYC|4609 3 4\n")).loc["MYC|4609"].tolist() == [3, 4]


@pytest.mark.parametrize("option", [{"separator": '"'}, {"separator": "ab"}, {"encoding": "hex"}, {"encoding": "x"}])
def test_an_option_that_cannot_work_is_named(file, option):
    with pytest.raises(ValueError, match=f"{next(iter(option))}= must be"):
        fh.read_table(file(CSV), **option)


def test_the_positions_in_a_table_of_counts_are_no_samples(file):
    text = "# Program:featureCounts\nGeneid\tChr\tStart\tEnd\tStrand\tLength\ta\tb\n"
    text += "g\t1\t5\t9\t+\t4\t0\t3\nh\t1\t5\t9\t-\t4\t2\t1\n"
    assert fh.read_table(file(text)).to_dict("list") == {"a": [0, 2], "b": [3, 1]}


def test_every_digit_survives_and_late_rows_are_checked(file):
    table = pd.DataFrame(np.random.default_rng(0).lognormal(0, 9, (20000, 4))).add_prefix("s")
    np.testing.assert_array_equal(fh.read_table(file(table.to_csv())), table)
    with pytest.raises(ValueError, match=r"'<0.1' \(row 'last', column 's2'\)"):
        fh.read_table(file(table.to_csv() + "last,1,2,<0.1,4\n"))


def test_a_wide_table_is_read(file):
    table = pd.DataFrame(np.random.default_rng(0).random((3, 8000))).add_prefix("g")
    np.testing.assert_array_equal(fh.read_table(file(table.to_csv())), table)


def test_binary_formats(tmp_path):
    import anndata

    TABLE.to_excel(tmp_path / "t.xlsx", startrow=2, startcol=1)
    TABLE.to_parquet(tmp_path / "t.parquet")
    TABLE.reset_index().to_parquet(tmp_path / "plain.parquet", index=False)
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(TABLE).write_h5ad(tmp_path / "t.h5ad")
    for name in ("t.xlsx", "t.parquet", "plain.parquet", "t.h5ad"):
        assert_is_table(fh.read_table(tmp_path / name))
    np.save(tmp_path / "t.npy", TABLE)
    np.testing.assert_array_equal(fh.read_table(tmp_path / "t.npy"), TABLE)
    with pytest.raises(ValueError, match="skip= does not apply"):
        fh.read_table(tmp_path / "t.npy", skip=1)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.npy", "t.h5ad", "t.tsv.gz"])
def test_a_damaged_file_is_named(tmp_path, name):
    (tmp_path / name).write_text(CSV)
    with pytest.raises(ValueError, match=name):
        fh.read_table(tmp_path / name)


def test_a_workbook_with_several_sheets_and_with_genes_as_dates(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        TABLE.rename({"007": datetime.date(2020, 3, 1)}).to_excel(book, sheet_name="dates")
        TABLE.to_excel(book, sheet_name="good")
    assert_is_table(fh.read_table(path, sheet="good"))
    with pytest.raises(ValueError, match=r"sheet=.*'dates', 'good'"):
        fh.read_table(path)
    with pytest.raises(ValueError, match="named by dates: '2020-03-01'"):
        fh.read_table(path, sheet="dates")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("gene,a\n", "needs a header and rows"),
        (CSV + "g,1\n", "line 5, which starts with 'g', has 2 cells"),
        (CSV + "g,1,2,3,4\n", "line 5.* 5 cells"),
        (CSV + "g,1,2,#DIV/0!\n", r"'#DIV/0!' \(row 'g', column 'c'\)"),
        (CSV + 'g,"1,234",2,3\n', "'1,234'.*decimal="),
        (CSV + ",1,2,3\n", "row below '007' has values, but no name"),
        (CSV + "Total,1,2,3\n", "row of totals"),
        (CSV + "Source: a paper,,,\n", "looks like a note"),
        (CSV + "2-Sep,1,2,3\nTP53,1,2,3\n", "named by dates"),
        (CSV.replace(",c", ",007"), "'007' more than once"),
        (CSV.replace(",NA,c", ",,c"), "column 3 has no name"),
        ("g,a,b\nx,5%,1\ny,7%,2\n", "'5%'"),
        ("g;a;b\nx;1.234;1\ny;7;2\n", "fraction or thousands"),
        ("g\ta\tb\nx\t1,234\t1\ny\t7\t2\n", "fraction or thousands"),
        ("x,1.5,2\ny,3,4\nz,5,6\n", "names of the columns"),
        ("a,b\n1.5,2\n3,4\n2.5,1\n", "label_column=False"),
        ("#1.2\n4\t3\n" + DESCRIBED, "announces 4 rows"),
        ("#1.3\n3\t3\t1\t9\n" + DESCRIBED, "9 rows of annotations"),
        ("g  a  b\nx  1  2\n", "one space or a tab"),
        pytest.param("g,a\nx,1\ny," + "1" * 100_000 + "N\n", "not a plain number", id="long digits"),
    ],
)
def test_a_doubtful_table_is_refused_with_the_place_and_the_cause(file, text, message):
    with pytest.raises(ValueError, match=f"table.txt: .*{message}"):
        fh.read_table(file(text))


def test_options_settle_the_doubts(file):
    assert_is_table(fh.read_table(file(CSV + "Total,1,2,x\n"), drop="Total"))
    assert_is_table(fh.read_table(file("a,b,c,d\n" + CSV), skip=1))
    assert_is_table(fh.read_table(file(TSV, encoding="utf-16"), encoding="utf-16"))
    assert fh.read_table(file("g;a\nx;1,234\n"), decimal=",").iat[0, 0] == 1.234
    assert fh.read_table(file("a,b\n1.5,2\n"), label_column=False).shape == (1, 2)
    assert list(fh.read_table(file("a,b\n1.5,02\n"), label_column="b").index) == ["02"]
    with pytest.raises(ValueError, match="encoding="):
        fh.read_table(file(CSV + "é,1,2,3\n", encoding="cp1252"))


def test_a_sample_sheet_keeps_text_and_codes(file):
    sheet = fh.read_table(file("id;kind;plate;age;dose\n01;a;007;30;0,5\n02;NA;010;;1\n"), keep_text=True)
    assert sheet.loc["01"].tolist() == ["a", "007", 30, 0.5]
    assert sheet.loc["02"].isna().tolist() == [True, False, True, False]
    with pytest.raises(ValueError, match="differ only in case"):
        fh.read_table(file("id,kind\n1,Tumour\n2,tumour\n"), keep_text=True)
    with pytest.raises(ValueError, match="'1' more than once"):
        fh.read_table(file("id,kind\n1,a\n1,b\n"), keep_text=True)


NAMES = ["a", "NA", "007", "d", "e"]
VALUES = np.array([0.5, 2, 3, 4, 5.25, 6, 7, 8, 9, 1])
SQUARE = squareform(VALUES)
SHAPES = {
    "square": lambda i: slice(None),
    "lower": lambda i: slice(i),
    "lower with diagonal": lambda i: slice(i + 1),
    "upper": lambda i: slice(i + 1, None),
    "upper with diagonal": lambda i: slice(i, None),
}


def lines(shape, names=NAMES, separator="\t"):
    rows = ([name, *map(str, SQUARE[i, SHAPES[shape](i)])] for i, name in enumerate(names))
    return "".join(separator.join(row) + "\n" for row in rows)


def framed(values=SQUARE, names=NAMES):
    return pd.DataFrame(values, names, names)


def pairs(form, names=NAMES, every=False):
    listed = [(i, j) for i in range(5) for j in range(5) if every or i < j]
    return "".join(form.format(names[i], names[j], SQUARE[i, j], 100 - SQUARE[i, j]) + "\n" for i, j in listed)


def assert_are_distances(found, names=NAMES):
    assert sorted(found.labels) == sorted(names)
    np.testing.assert_array_equal(found.square().loc[names, names], SQUARE)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("top", "separator"), [("", "\t"), ("\t5\n", "\t"), ("  5\n", "  "), (",a,NA,007,d,e\n", ",")])
def test_every_shape_of_matrix(file, shape, top, separator):
    assert_are_distances(fh.read_distances(file(top + lines(shape, separator=separator))))


@pytest.mark.parametrize(
    "text",
    [
        framed().to_csv(),
        "Distances\n" + framed().to_csv(sep=";", decimal=",", index_label="genome"),
        framed().to_csv(sep=" ", index_label=False),
        framed().to_csv(index=False),
        framed().iloc[:, ::-1].to_csv(sep="\t", index_label="#query"),
        framed(np.tril(SQUARE)).to_csv(),
        framed().where(np.triu(SQUARE) > 0).to_csv(),
        framed().where(np.tril(SQUARE) > 0).iloc[1:, :-1].to_csv(),
        "5\n" + lines("square", separator=" ").replace(" 9.0", "\n  9.0"),
        pairs("{}\t{}\t{}\t0\t456/1000", every=True),
        "from,to,distance\n" + pairs("{},{},{}"),
    ],
)
def test_distances_read_the_same_however_they_were_saved(file, text):
    assert_are_distances(fh.read_distances(file(text)))


def test_names_that_are_numbers_or_have_spaces_or_are_lacking(file):
    numbers, spaced = ["1", "2", "3", "4", "05"], [f"E. coli K{i}" for i in range(5)]
    for text in (framed(names=numbers).to_csv(index_label="id"), pairs("{} {} {}", numbers)):
        assert_are_distances(fh.read_distances(file(text)), numbers)
    for separator in " \t":
        assert_are_distances(fh.read_distances(file("5\n" + lines("lower", spaced, separator))), spaced)
    assert_are_distances(fh.read_distances(file(framed().to_csv(header=False, index=False))), list(range(5)))


@pytest.mark.parametrize(
    "text",
    [
        pairs("{0}\t{1}\t{3}\t900\t1000"),
        "Ref_file\tQuery_file\tANI\tRef_name\n" + pairs("{0}\t{1}\t{3}\tE. coli, whole genome", every=True),
        framed(100 - SQUARE).to_csv(),
        framed(np.tril(100 - SQUARE)).to_csv(),
    ],
)
def test_similarities_must_be_declared(file, text):
    assert_are_distances(fh.read_distances(file(text), similarity=100))
    with pytest.raises(ValueError, match="similarity=100"):
        fh.read_distances(file(text))
    with pytest.raises(ValueError, match="similarity="):
        fh.read_distances(file(text), similarity=True)


def test_unlisted_pairs_and_pairs_in_both_directions(file):
    path = file("a\tb\t98\nb\ta\t99\nb\tc\t90\n")
    assert fh.read_distances(path, similarity=100, absent=75).values.tolist() == [1.5, 25, 10]
    with pytest.raises(ValueError, match=r"no value for 'a' and 'c'.*absent="):
        fh.read_distances(path, similarity=100)
    path = file("3\na\nb\t98\nc\tNA\t90\n")
    assert fh.read_distances(path, similarity=100, absent=75).values.tolist() == [2, 25, 10]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,distance\n", "no values below the header"),
        ("6\n" + lines("lower"), "'6', for 5 rows"),
        ("5\n" + lines("square").replace("\t5.25", "", 1), "row 'NA' has 4 values"),
        (framed().to_csv().replace("5.25", "far", 1), r"'far' \(line 3, cell 4\)"),
        (framed().to_csv().replace("5.25", "6", 1), "not symmetric"),
        (framed().to_csv().replace("\nd,", "\nx,"), "only one side has 'd', 'x'"),
        (pairs("{},{},{}").replace("0.5", "far"), r"'far' \(the pair 'a' and 'NA'\)"),
        (framed().to_csv(index=False).replace("d,e", "e"), "header has 4 names, but there are 5 rows"),
        (framed().to_csv().replace("\nd,", "\n,"), "line 5 has values, but no name"),
        (pairs("{},{},{}") + "Total,,45\n", "'Total' and '' lacks a name"),
        ("from,to,distance\na,b,1\nb,c,1\na,c\nc,d\nb,d\n", "line 4.* 2 cells"),
        (pairs("{},{},,{}"), "third column has no values"),
        (pairs("{},{},{}") + "a,d,1\n", "'a' and 'd' is listed twice"),
    ],
)
def test_doubtful_distances_are_refused(file, text, message):
    with pytest.raises(ValueError, match=message):
        fh.read_distances(file(text))
