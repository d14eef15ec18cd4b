"""A number's stretch among thresholds, beside a plain count of those that it has reached."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from knowledge.classifying.thresholds import between

NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-5, 5).map(float)


@given(st.sets(NUMBERS, min_size=1), st.lists(NUMBERS))
def test_a_number_is_in_the_stretch_of_the_last_threshold_that_it_reaches(thresholds, others):
    just_under = [math.nextafter(each, -math.inf) for each in thresholds]
    numbers = [*thresholds, *just_under, *others]
    _, codes = between(np.array(sorted(thresholds)), np.array([*numbers, math.nan]))
    assert codes.tolist() == [*(sum(t <= n for t in thresholds) for n in numbers), -1]
