"""The one place that validates what callers pass, and that knows about data frames."""

from fasthclust._input.annotated import annotation, chosen_matrix
from fasthclust._input.arrays import FloatArray, as_floats
from fasthclust._input.labels import Labels, label_list, name_one, name_some, per_observation, positions_of, take_labels
from fasthclust._input.metadata import join_numbers, join_variable, join_variables
from fasthclust._input.table import Axis, Numbers, Table, as_table, read_numbers, read_table_or_feature, standardize
from fasthclust._input.variables import Variable

__all__ = [
    "Axis",
    "FloatArray",
    "Labels",
    "Numbers",
    "Table",
    "Variable",
    "annotation",
    "as_floats",
    "as_table",
    "chosen_matrix",
    "join_numbers",
    "join_variable",
    "join_variables",
    "label_list",
    "name_one",
    "name_some",
    "per_observation",
    "positions_of",
    "read_numbers",
    "read_table_or_feature",
    "standardize",
    "take_labels",
]
