import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.tasks.news.outlet_names import MASK, mask_outlet


@pytest.mark.parametrize(
    ("outlet", "text", "masked"),
    [
        ("apnews.com", "LIMA (AP) — Rain fell.", "LIMA ([outlet]) — Rain fell."),
        ("Fox Online News", "She told Fox News Digital so.", "She told [outlet] so."),
        ("CNN (Web News)", "More at CNN.com today", "More at [outlet] today"),
        ("nytimes.com", "The Times has learned more.", "[outlet] has learned more."),
        ("New York Post", "The Post has learned more.", "[outlet] has learned more."),
        ("nypost.com", "Rents rise | New York Post", "Rents rise | [outlet]"),
        ("redstate.com", "RedState will say more.", "[outlet] will say more."),
        ("Slate", "As Slate's writer notes", "As [outlet]'s writer notes"),
        ("Reason", "As Reason's writer notes", "As [outlet]'s writer notes"),
        ("lemonde.fr", "Selon Le Monde, oui", "Selon [outlet], oui"),
        ("朝日新聞", "朝日新聞の調査", "[outlet]の調査"),
    ],
)
def test_the_outlet_is_hidden(outlet, text, masked):
    assert mask_outlet(text, outlet) == masked


@pytest.mark.parametrize(
    ("outlet", "text"),
    [
        ("Reason", "Reason alone gives no reason to stay."),
        ("The Nation", "The nation voted."),
        ("The Hill", "Floods hit The Hill Country."),
        ("boston.com", "Funds for Boston were cut."),
        ("foxnews.com", "A fox crossed the road, CNN said."),
        ("apnews.com", "New MAPS of MINNEAPOLIS"),
        ("", "Any text."),
    ],
)
def test_other_words_stay(outlet, text):
    assert mask_outlet(text, outlet) == text


PLACES = ["({}) — Rain.", "He told {} so.", "Rents rise - {}", "Join {} today", "For {}, a win."]


@pytest.mark.parametrize(
    "pair",
    [
        ("Daily Kos", "Daily Wire"),
        ("Salon", "Townhall"),
        ("MSNBC", "OANN"),
        ("The Nation", "The Federalist"),
        ("Washington Post", "Washington Times"),
        ("Mother Jones", "National Review"),
    ],
)
def test_outlets_of_both_sides_are_hidden_in_the_same_places(pair):
    for outlet in pair:
        for place in PLACES:
            assert mask_outlet(place.format(outlet), outlet) == place.format(MASK)


@given(st.text(max_size=12), st.lists(st.text(max_size=8), max_size=3))
def test_masking_only_ever_replaces_passages(outlet, parts):
    rest = text = f" {outlet} ".join(parts)
    pieces = mask_outlet(text, outlet).split(MASK)
    assert text.startswith(pieces[0])
    for piece in pieces:
        rest = rest[rest.index(piece) + len(piece) :]
    assert text.endswith(pieces[-1])
