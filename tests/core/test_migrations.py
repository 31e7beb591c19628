from importlib.resources import files

import pytest

from polaudit.runtime.database import read_migrations


def test_the_migrations_are_numbered_from_one_with_no_gap():
    numbers = sorted(read_migrations(files("polaudit.runtime") / "migrations"))
    assert numbers == list(range(1, len(numbers) + 1))


def test_two_migrations_with_one_number_are_both_named(tmp_path):
    for name in ("0001_audits.sql", "0002_tokens.sql", "002_uploads.sql"):
        (tmp_path / name).write_text("select 1;")
    with pytest.raises(RuntimeError, match="share a number") as raised:
        read_migrations(tmp_path)
    assert "0002_tokens.sql" in str(raised.value)
    assert "002_uploads.sql" in str(raised.value)
