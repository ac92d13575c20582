import numpy as np
import pytest

from fasthclust._input.numbering import number_kind


@pytest.mark.parametrize(
    ("numbers", "kind"),
    [
        ([1, 2, 3], "groups"),
        (np.repeat(np.arange(101.0, 117), 8), "groups"),
        (np.repeat([2019, 2021], 3), "groups"),
        (np.repeat(np.arange(31), 8), "groups"),
        (np.repeat(np.arange(20, 80), 8), "either"),
        (np.repeat(np.arange(101, 111), 2), "either"),
        (np.arange(100), "measurements"),
        (np.repeat([0.5, 1], 9), "measurements"),
        (np.repeat([1, np.inf], 9), "measurements"),
        ([], "measurements"),
    ],
)
def test_whole_numbers_that_repeat_may_name_groups(numbers, kind):
    assert number_kind(np.asarray(numbers)) == kind
