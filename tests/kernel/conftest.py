import pytest
from solvers import solving_by


@pytest.fixture
def solver(request):
    with solving_by(request.param):
        yield request.param
