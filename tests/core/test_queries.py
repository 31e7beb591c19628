import re
from collections import Counter
from importlib.resources import files


def test_no_two_queries_share_a_name():
    """aiosql keeps whichever it reads last, and the file system decides that order."""
    scripts = [one for one in files("polaudit.runtime.sql").iterdir() if one.name.endswith(".sql")]
    text = "".join(script.read_text() for script in scripts)
    names = Counter(re.findall(r"^-- name: (\w+)", text, re.MULTILINE))
    assert names
    assert [name for name, times in names.items() if times > 1] == []
