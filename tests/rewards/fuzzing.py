"""Property tests with a sample and a full count."""

from tests.damage import fuzz


def for_all(*strategies, sample, full):
    """Make a test of a check that takes one value from each strategy."""

    def as_test(check):
        return lambda count: fuzz(count(sample, full), *strategies)(check)

    return as_test
