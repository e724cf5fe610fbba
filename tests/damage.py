"""Fuzzing: good samples with damage done to them, and input that is built to be slow."""

import copy
import time

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

SIGNS = [*"()[]{}<>'\",:;=\\/\n\r\t\0 -+.*&!|#%`09exé\u2028", "9" * 30, "1e999", "-1"]
SCALARS = st.sampled_from([None, True, 0, -1, 1.5, 10**30, 1e308, "", "a", "(", "\0", "../a"])
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("type"), inner),
    max_leaves=3,
)


def fuzz(examples, *strategies):
    """Run the decorated check at once, on so many examples."""
    quiet = settings(max_examples=examples, suppress_health_check=list(HealthCheck))
    return lambda check: quiet(given(*strategies)(check))()


@st.composite
def damaged(draw, samples, words=()):
    """A text, or bytes, in which a few stretches are replaced."""
    text = draw(st.sampled_from(samples))
    for _ in range(draw(st.integers(1, 3))):
        start, length = draw(st.integers(0, len(text))), draw(st.integers(0, 6))
        noise = "".join(draw(st.lists(st.sampled_from([*words, *SIGNS]), max_size=3)))
        noise = noise if isinstance(text, str) else noise.encode()
        text = text[:start] + noise + text[start + length :]
    return text


@st.composite
def reshaped(draw, samples):
    """Data in which one value, at any depth, is left out or has another type."""
    data = copy.deepcopy(draw(st.sampled_from(samples)))
    parent, key = draw(st.sampled_from(list(_places(data))))
    if draw(st.integers(0, 5)):
        parent[key] = draw(VALUES)
    else:
        del parent[key]
    return data


def _places(data):
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from _places(data[key])


def cpu_seconds(work):
    """Those of this thread, which a loaded machine does not add to."""
    began = time.thread_time()
    work()
    return time.thread_time() - began
