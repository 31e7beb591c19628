import pytest

from polaudit.providers.local import LocalModels
from tests.local import tiny
from tests.support.needs import local_extra


@pytest.fixture(scope="session")
def extra():
    local_extra()


@pytest.fixture(scope="session")
def folder(extra, tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def local(extra):
    """Shared, because a worker takes seconds to import torch."""
    models = LocalModels()
    yield models
    models.close()
