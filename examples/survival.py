"""Survival: consensus subtypes from the most variable genes, their marker genes, and their Kaplan-Meier curves.

Without arguments it runs on 295 breast tumours of the Netherlands Cancer Institute (van de Vijver et al. 2002), as the
package SurvSet ships them, with numbers for the names of the genes.
"""

import sys

import matplotlib.pyplot as plt
import pandas as pd
from statsmodels.duration.survfunc import SurvfuncRight, survdiff
from study import chosen_column, command_line, most_variable, read_study, save

import fasthclust as fh


def markers(expression: pd.DataFrame, subtype: pd.Series, count: int) -> pd.DataFrame:
    """The genes that are most raised in each subtype, by Cohen's d.

    There are no p-values: the subtypes were made from these genes, so any test would find them different.
    """
    found = []
    for name in sorted(subtype.unique()):
        inside, outside = expression.loc[:, subtype == name], expression.loc[:, subtype != name]
        squares = sum(part.var(axis=1, ddof=0) * part.count(axis=1) for part in (inside, outside))
        effect = (inside.mean(axis=1) - outside.mean(axis=1)) / (squares / (expression.count(axis=1) - 2)) ** 0.5
        found.append(effect.nlargest(count).rename("Cohen's d").to_frame().assign(subtype=name))
    return pd.concat(found).round(2)


parser = command_line(__doc__, "the time to death or to the last follow-up")
parser.add_argument("--event", default="event", help="the sheet's column with 1 for a death and 0 for none")
parser.add_argument("--genes", type=int, default=1000, help="how many of the most variable genes to use")
parser.add_argument("-k", type=int, help="the number of subtypes; by default, from the test against null data")
args = parser.parse_args()
if args.tables or args.samples:
    (expression,), sheet = read_study(args)
    time = chosen_column(sheet, args.column)
    if time.dtype.kind not in "iuf" or time.lt(0).any():
        sys.exit(f"Column {time.name!r} must hold times of 0 or more.")
    if args.event not in sheet or not sheet[args.event].dropna().isin([0, 1]).all():
        sys.exit(f"Choose a column of 1 for a death and 0 for none with --event: {', '.join(sheet)}.")
    event = sheet[args.event]
else:
    from SurvSet.data import SurvLoader

    tumours = SurvLoader().load_dataset("DBCD")["df"].set_index("pid")
    time, event = tumours.pop("time").rename("years"), tumours.pop("event")
    expression = tumours.T.rename(index=lambda gene: gene.removeprefix("num_"))

expression = most_variable(expression, args.genes)
expression = expression.sub(expression.median(axis=1).to_numpy(), axis=0)
found = fh.consensus(expression, "ward.D2", of="columns", max_k=max(args.k or 0, min(6, len(time) // 3)))
print(found.null, end="\n\n")
save(fh.plot.consensus(found), args, "survival_consensus")
if (k := args.k or found.k) == 1:
    print("No clusters are more stable than those of a single cloud, so there are no subtypes to compare.")
    sys.exit()

subtype = found.clusters(k).rename("subtype")
save(
    fh.plot.consensus_matrix(found, k, row_labels=False, col_labels=False, size=(3.5, 3.5)).figure,
    args,
    "survival_matrix",
)
print(markers(expression, subtype, 5), end="\n\n")

# Survival played no part in making the subtypes or choosing k, so this test is valid.
patients = pd.DataFrame({"time": time, "event": event, "subtype": subtype}).dropna().astype(float)
p = survdiff(patients["time"], patients["event"], patients["subtype"])[1]
print(f"{k} subtypes; log-rank p = {p:.2g} in {len(patients)} patients")
figure, ax = plt.subplots(figsize=(5, 3.4), dpi=130, layout="constrained")
for name, group in patients.groupby("subtype"):
    curve = SurvfuncRight(group["time"], group["event"])
    shares = [1, *curve.surv_prob]
    times = [0, *curve.surv_times, group["time"].max()]
    ax.step(times, [*shares, shares[-1]], where="post", label=f"subtype {name:.0f} (n = {len(group)})")
ax.set(xlabel=time.name, ylabel="share alive", ylim=(0, 1.02), title=f"Log-rank p = {p:.2g}")
ax.legend(frameon=False)
save(figure, args, "survival_curves")
