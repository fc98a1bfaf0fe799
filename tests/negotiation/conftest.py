import pytest

from tests.support.seats import empty_seats, talking


@pytest.fixture
def empty(home):
    return empty_seats(home)


@pytest.fixture
def table(home):
    return talking(home)
