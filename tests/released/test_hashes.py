import json

from tests.released.fixtures import HERE
from tests.released.hashes import hashes


def test_no_released_hash_has_changed():
    """A changed call hash would make every user pay for those calls again."""
    released, today = json.loads((HERE / "hashes.json").read_text()), hashes()
    assert len(released) > 100
    assert {name: today.get(name) for name in released} == released
