import shutil

import pytest

from tests.released.fixtures import INPUTS, endpoint, sound, uneven


@pytest.fixture
def inputs(tmp_path):
    return shutil.copytree(INPUTS, tmp_path / "inputs")


@pytest.fixture
def lab():
    """The endpoint, now without its faults."""
    mended = dict.fromkeys(["steady", "suspended", "thinking", "labelling", "dropping"], sound)
    with endpoint({**mended, "uneven": uneven}) as stand_in:
        yield stand_in
