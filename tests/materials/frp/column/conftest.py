import pytest

from fibrecast.materials.frp.column.operation import COLUMN
from tests.support.columns import build_column


@pytest.fixture(scope="session")
def design_column(frp_predictor):
    """Return the response for the example column with some fields changed."""
    return lambda **changes: COLUMN.run(
        frp_predictor, COLUMN.request.parse(build_column(**changes))
    )
