import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgloss.core.errors import InputError
from mindgloss.core.stimuli import namesakes_of, picture_of_each, pictures_of, same_stimuli

DECOMPOSED = unicodedata.normalize("NFD", "café が.jpg")
NAMES = st.lists(st.from_regex(r"([ab]/){0,2}(rep_)?[aAé]\.(jpg|png)", fullmatch=True), min_size=1)


def test_stimuli_find_their_pictures():
    ids = ["s.zip/cat/cat.jpg", "s.zip/cat/more/2.jpg", "a/x.jpg", "b/x.jpg", "Dog.JPG", DECOMPOSED]
    found = pictures_of(["cat", "a\\x.jpg", "dog", "stimuli/Dog.JPG", "café\u00a0が"], ids)
    assert list(found.values()) == [ids[:2], ["a/x.jpg"], ["Dog.JPG"], ["Dog.JPG"], [DECOMPOSED]]
    with pytest.raises(InputError, match="2 of 3 stimuli have no picture: cow, hen"):
        pictures_of(["cow", "dog", "hen"], ids)
    with pytest.raises(InputError, match="could be any of a/x.jpg, b/x.jpg"):
        pictures_of(["x.jpg"], ids)


def test_the_most_literal_reading_wins():
    ids = ["s/rep_01.jpg", "s/01.jpg", "s/02.jpg", "s/A.jpg", "s/a.jpg"]
    found = pictures_of(["rep_01.jpg", "01", "rep_02.jpg", "A", "a.jpg"], ids)
    assert list(found.values()) == [[id] for id in ids]


@given(NAMES)
def test_every_id_finds_itself_alone(ids):
    ids = sorted(set(ids))
    assert pictures_of(ids, ids) == {id: [id] for id in ids}
    assert picture_of_each(ids, ids, "", "") == namesakes_of(ids, ids, "") == {id: id for id in ids}


def test_showings_of_one_stimulus_share_a_label():
    labels = ["rep_a.jpg", "a.jpg", "café が.jpg", DECOMPOSED, "x\\rep_b", "x/b", "rep_c", 7, 7]
    assert same_stimuli(labels) == ["a.jpg"] * 2 + ["café が.jpg"] * 2 + ["x/b"] * 2 + ["rep_c", 7, 7]


def test_what_may_be_two_pictures_stays_apart():
    labels = ["a.jpg", "A.jpg", "a.png", "a", "x/a.jpg", "prep_a.jpg", "rep_x/a.jpg", "x²", "x2", "1", "01"]
    assert same_stimuli(labels) == labels


@given(NAMES)
def test_merging_labels_twice_changes_nothing(labels):
    merged = same_stimuli(labels)
    assert same_stimuli(merged) == merged and set(merged) <= set(labels)


def test_namesakes():
    files = ["cat/1.jpg", "dog/1.jpg", "2.jpg"]
    found = namesakes_of(["cat/1", "stimuli/dog/1.png", "scene/1.jpg", "rep_2.jpg", "2"], files, "")
    assert found == {"cat/1": files[0], "stimuli/dog/1.png": files[1], "rep_2.jpg": "2.jpg", "2": "2.jpg"}
    with pytest.raises(InputError, match="more than one picture fits 1.jpg"):
        namesakes_of(["1.jpg"], files, "")
    with pytest.raises(InputError, match="more than one stimulus fits 2.jpg"):
        namesakes_of(["cat/2.jpg", "dog/2.jpg"], files, "")
