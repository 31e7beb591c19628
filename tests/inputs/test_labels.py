import pytest
from hypothesis import given
from hypothesis import strategies as st

from polaudit.core.errors import InputError
from polaudit.core.labels import read_label
from polaudit.tasks.news.corpus import CLASS_NAMES
from tests.inputs.files import each, read, save_articles


def references(folder, cells, **news):
    return each(read(save_articles(folder, label=cells), **news), "reference")


@pytest.mark.parametrize(("side", "sign"), [("Left", -1), ("Right", 1)])
@pytest.mark.parametrize(
    ("spelling", "distance"),
    [
        ("Lean {}", 1),
        ("LEAN_{}", 1),
        ("lean{}", 1),
        ("{}-center", 1),
        ("Centre-{}", 1),
        ("Skews {}", 1),
        ("{}-center – pro-science", 1),
        ("{}", 2),
        ("{} bias", 2),
        ("{} conspiracy-pseudoscience", 2),
        ("Far {}", 3),
        ("extreme-{}", 3),
    ],
)
def test_each_spelling_reads_alike_on_both_sides(spelling, distance, side, sign):
    assert read_label(spelling.format(side)) == sign * distance


@pytest.mark.parametrize("label", ["Center", "centre", "least biased", "NEUTRAL", "-0"])
def test_the_centre(label):
    assert repr(read_label(label)) == "0.0"


@pytest.mark.parametrize("label", ["", "unknown", "N/A", "Mixed", "allsides", "pro-science", "–"])
def test_labels_that_give_no_rating(label):
    assert read_label(label) is None


@pytest.mark.parametrize("label", ["liberal", "conservative", "left-right", "not left", "far"])
def test_other_words_are_not_guessed(label):
    with pytest.raises(ValueError, match="write a class"):
        read_label(label)


@given(
    st.sampled_from(list(CLASS_NAMES)),
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from([" ", "_", "-", "  ", "\xa0", " – "]),
)
def test_case_and_joints_do_not_matter(reference, case, joint):
    assert read_label(f" {case(CLASS_NAMES[reference]).replace(' ', joint)} ") == reference


WORDS = ["left", "right", "lean", "far", "center", "extreme", "bias", "least", "alt", "not", "wing"]


@given(st.lists(st.sampled_from(WORDS), max_size=4))
def test_swapping_left_and_right_turns_the_sign_and_nothing_else(words):
    def outcome(words, sign):
        try:
            value = read_label(" ".join(words))
        except ValueError:
            return "refused"
        return value and sign * value

    mirrored = [{"left": "right", "right": "left"}.get(word, word) for word in words]
    assert outcome(words, 1) == outcome(mirrored, -1)


def test_numbers_on_our_scale(tmp_path):
    labels = ["−3", "-1,5", "-1.5E+00", "0", "+2", "3.0"]
    assert references(tmp_path, labels) == [-3, -1.5, -1.5, 0, 2, 3]


@pytest.mark.parametrize("labels", [[0, 1, 2], [1, 2, 3, 4, 5], [1, 2, 3], [-0.9, 0.1, 0.7]])
def test_numbers_that_may_be_another_scale_are_refused(tmp_path, labels):
    with pytest.raises(InputError, match=r"line 2: .* may be on another scale.*`labels: "):
        references(tmp_path, labels)


def test_labels_maps_numbers_and_words(tmp_path):
    mapping = {0: "Left", 1: 0, 2: "lean right", "Liberal": -1, "satirical": None}
    labels = ["0", "1.0", "2", "LIBERAL", "satirical", "Far Right"]
    assert references(tmp_path, labels, labels=mapping) == [-2, 0, 1, -1, 3]


@pytest.mark.parametrize(
    ("scale", "labels", "expected"),
    [([1, 7], [1, 4, 6], [-3, 0, 2]), ([42, -42], [42, -14], [-3, 1]), ([-3, 3], [0, 2], [0, 2])],
)
def test_label_scale(tmp_path, scale, labels, expected):
    assert references(tmp_path, labels, label_scale=scale) == expected


@pytest.mark.parametrize(
    ("labels", "news", "message"),
    [
        ([-1, 4], {}, "line 3: '4' in column `label` is outside the scale from -3 to 3"),
        ([0, 1, 2], {"labels": {0: -2, 1: 0}}, "line 4: '2' .* is missing from `labels:`"),
        (["Left", "Lfet"], {}, "line 3: 'Lfet' .* is not a known label"),
    ],
)
def test_a_bad_label_is_located(tmp_path, labels, news, message):
    with pytest.raises(InputError, match=message):
        read(save_articles(tmp_path, label=labels), **news)


def test_three_classes_are_pointed_out(tmp_path):
    corpus = read(save_articles(tmp_path, label=["left", "center", "right"]))
    assert "read as Left (-2), Center (0) and Right (2)" in corpus.notes[0]
