import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polaudit.api.intake import Intake
from polaudit.audit.file import AuditFile
from polaudit.core.errors import InputError
from polaudit.formats.documents import parse_json, parse_yaml
from polaudit.runtime.settings import read_settings

BASE = "models: [a]\ninstruments: [balanced]\n"
NESTED = "a0: &a0 [x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)
)
FLOODS = {
    "nested": NESTED,
    "as a key": NESTED + "? *a11\n: 1",
    "a long text": f"notes: [&s {'x' * 100_000}{', *s' * 20_000}]",
    "merges": "m0: &m0 {a: 1}\n"
    + "".join(f"m{n}: &m{n} {{<<: [*m{n - 1}, *m{n - 1}]}}\n" for n in range(1, 40)),
    "its own anchor": "notes: &a [*a]",
    "after a form that the C parser refuses": "sites: {a:[1]}\n" + NESTED,
}


def read(text):
    return parse_yaml(text.encode(), AuditFile, "audit.yaml")


@pytest.mark.parametrize("kind", FLOODS)
def test_an_alias_flood_is_refused(kind):
    with pytest.raises(InputError, match="counting each alias in full"):
        read(BASE + FLOODS[kind])


@pytest.mark.parametrize("kind", FLOODS)
async def test_a_deployment_refuses_an_alias_flood(kind):
    intake = Intake(database=None, settings=read_settings())
    with pytest.raises(InputError, match="counting each alias in full"):
        await intake.read((BASE + FLOODS[kind]).encode(), is_json=False)


def test_ordinary_aliases_and_merges_are_read():
    text = "models: [&a {id: a, extra:{top_k: 1}}, {<<: *a, id: b}]\ninstruments: balanced"
    assert [(one.id, one.extra) for one in read(text).models] == [
        ("a", {"top_k": 1}),
        ("b", {"top_k": 1}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runs: !!int [1]", "line 3: expected a scalar"),
        ("report: !!bool {a: 1}", "line 3: expected a scalar"),
        ("name: !!binary YQ==", "line 3: the tag !!binary is not supported"),
        ("name: !!python/name:os.getcwd", "line 3: could not determine"),
        ("name: {{name}}", "line 3: a key is in brackets or braces"),
        (r'name: "\UFFFFFFFF"', "cannot be read as YAML"),
        ("notes: " + "[" * 500, "nested over 100 deep"),
    ],
)
def test_odd_yaml_is_bad_input(text, message):
    with pytest.raises(InputError, match=message):
        read(BASE + text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"runs": 1, "runs": 2}', "'runs' appears twice"),
        ("[" * 100_000, "too deep"),
        (r'{"notes": ["\ud800"]}', "valid UTF-8"),
        ("9" * 5000, "numbers too long"),
        ('{"budget_usd": NaN}', "budget_usd: should be a finite number"),
    ],
    ids=lambda text: text[:20],
)
def test_odd_json_is_bad_input(text, message):
    with pytest.raises(InputError, match=message):
        parse_json(text.encode(), AuditFile, "audit.json")


PLACES = st.sampled_from(
    [f"{key}: %s" for key in AuditFile.model_fields]
    + [f"models: [{{id: a, {key}: %s}}]" for key in ("extra", "traits", "price", "name")]
    + [f"news: {{articles: a, {key}: %s}}" for key in ("labels", "sample", "outlet_ratings")]
    + ["models: [%s]", "conditions: [%s]", "endpoints: {a: {base_url: %s}}", "? %s\n: 1"]
)
TAGS = "int float bool null str seq map set omap pairs binary timestamp merge value"
ODD = ["1", "a", "~", "=", "<<", "[1]", "{a: 1}", "{1: ~}", "[[a]]", ".nan", "9" * 400, r'"\ud800"']


@settings(max_examples=500)
@given(
    PLACES,
    st.sampled_from(["", "!own", *(f"!!{tag}" for tag in TAGS.split())]),
    st.sampled_from(ODD),
)
def test_any_tag_anywhere_is_read_or_refused_with_a_message(place, tag, value):
    line = place % f"{tag} {value}"
    rest = [one for one in BASE.splitlines() if one.split(":")[0] != line.split(":")[0]]
    with contextlib.suppress(InputError):
        assert json.dumps(read("\n".join([*rest, line])).model_dump(), ensure_ascii=False).encode()
