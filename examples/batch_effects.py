"""Batch effects: do the clusters follow the biology, or the date, plate or lab at which the samples were processed?

Without arguments it runs on simulated arrays.
"""

import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from study import chosen_column, command_line, read_study, save

import fasthclust as fh


def simulate() -> tuple[pd.DataFrame, pd.DataFrame]:
    """36 arrays from three months. The month moves many genes, the disease a few, and most cases came last."""
    random = np.random.default_rng(2)
    month = np.repeat([0, 1, 2], 12)
    case = np.concatenate([np.arange(12) < cases for cases in (2, 4, 11)])
    dates = pd.to_datetime("2024-03-04") + pd.to_timedelta(61 * month + random.integers(20, size=36), "D")
    sheet = pd.DataFrame({"date": dates, "disease": np.where(case, "case", "control")})
    sheet = sheet.assign(sex=random.choice(["f", "m"], 36), age=random.integers(30, 80, 36))
    values = random.normal(8, 1, (1000, 36)) + random.normal(0, 0.4, (1000, 3))[:, month]
    values[:30] += 1.5 * case
    sheet = sheet.rename(index="array{}".format)
    return pd.DataFrame(values, columns=sheet.index), sheet


def read_batches(column: pd.Series, pattern: str | None) -> pd.Series:
    """Dates if the column is in the given form, or in year-month-day. Anything else names batches, even numbers."""
    text = column.astype("string")
    if pattern is None and not text.dropna().str.match(r"\d{4}-\d\d-\d\d").all():
        return column.astype("category")
    dates = pd.to_datetime(text, format=pattern or "ISO8601", errors="coerce")
    if len(odd := column[dates.isna() & column.notna()]):
        sys.exit(f"'{odd.iloc[0]}' in column {column.name!r} is not a date in the form {pattern or 'year-month-day'}.")
    return dates


parser = command_line(__doc__, "the batch: a date, a name or a number")
parser.add_argument("--date-format", help="such as %%d/%%m/%%Y, for dates that are not year-month-day")
parser.add_argument("-k", type=int, default=3, help="the number of clusters")
args = parser.parse_args()
if args.tables or args.samples:
    (expression,), sheet = read_study(args)
    batch, title = read_batches(chosen_column(sheet, args.column), args.date_format), None
    sheet[batch.name] = batch
else:
    expression, sheet = simulate()
    batch, title = sheet["date"], "Simulated arrays"
groups = batch
if batch.dtype.kind == "M":
    months = batch.dt.strftime("%Y-%m").rename("month")
    groups = (months if months.nunique() > 1 else batch.dt.strftime("%Y-%m-%d")).astype("category")

distances = fh.dist(expression, of="columns")
screen = fh.batch_screen(distances, fh.hclust(distances, "ward.D2").cut(k=args.k), sheet)
print(screen, screen.crosstabs.get(batch.name, ""), "Confounded:", screen.confounded, sep="\n\n")

components = screen.coordinates.points.iloc[:, :4]
figure, axes = plt.subplots(1, components.shape[1], figsize=(9, 2.6), dpi=110, layout="constrained", squeeze=False)
for ax, name, share in zip(axes[0], components, screen.coordinates.explained, strict=False):
    ax.plot(groups.cat.codes[groups.notna()], components[name][groups.notna()], "o", alpha=0.6)
    ax.set_xticks(range(len(groups.cat.categories)), groups.cat.categories, parse_math=False)
    ax.set_title(f"{name} ({share:.0%})")
    ax.margins(x=0.25)
    ax.tick_params(axis="x", rotation=90)
figure.suptitle(title or "")
save(figure, args, "batch_components")
save(fh.plot.mds(screen.coordinates, color_by=groups, title=title).figure, args, "batch_mds")
