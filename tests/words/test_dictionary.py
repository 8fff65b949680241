import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindgloss.core.errors import InputError
from mindgloss.words.candidates import chosen_nouns, defined_noun, familiar_nouns, listed_nouns
from mindgloss.words.tokens import tokenize


def test_one_tokenizer():
    assert (
        tokenize("hot_air_balloon, Tinca tinca; jack-o'-lantern")
        == "hot air balloon tinca tinca jack o lantern".split()
    )


@pytest.mark.parametrize("text", ["काला कुत्ता", "கருப்பு நாய்", "كَلْب أَسْوَد", "สุนัข วิ่ง", "می\u200cدود"])
def test_marks_stay_in_their_words(text):
    assert tokenize(f"({text}!)") == text.split()


@given(st.text(st.characters(codec="ascii")))
def test_ascii_text_is_split_as_any_other(text):
    assert tokenize(f"{text} cafe\u0301") == [*tokenize(text), "café"]


def test_wordnet_has_imagenets_ids(lexicon):
    tench, bird, machine = lexicon.dictionary.lookup(["n01440764", "n02012849", "n03126707"])
    assert len(lexicon.dictionary.nouns) == 82_115 and list(tench.lemmas) == ["tench", "Tinca tinca"]
    assert bird.name == machine.name == "crane" and "n01503061" in lexicon.dictionary.ancestors(bird)


def test_all_unknown_ids_are_listed(lexicon):
    with pytest.raises(InputError, match="2 ids are not in WordNet 3.0: n00000001, n99999999"):
        lexicon.dictionary.lookup(["n99999999", "n01440764", "n00000001"])


def test_an_ambiguous_word_shows_its_sense_and_the_others(lexicon, capsys):
    nouns = listed_nouns(["wnid", "Crane", "hot_air_balloon", "n01440764 tench"], lexicon.dictionary)
    assert [noun.wnid for noun in nouns] == ["n03126707", "n03541923", "n01440764"]
    told = capsys.readouterr().err
    assert "taken as n03126707" in told and "n02012849" in told
    with pytest.raises(InputError, match="not nouns of WordNet 3.0: blorp"):
        listed_nouns(["dog", "blorp"], lexicon.dictionary)


def test_one_string_is_one_word_or_one_definition(lexicon):
    nouns = chosen_nouns("cat", "drone: a small aircraft", lexicon.dictionary)
    assert [noun.name for noun in nouns] == ["cat", "drone"]


def test_the_likeliest_sense_comes_first(lexicon):
    assert [lexicon.dictionary.senses(word)[0].name for word in ("turtle", "plane")] == ["turtle", "airplane"]


def test_definitions_need_a_name():
    assert defined_noun("drone: a small aircraft: unmanned").definition == "a small aircraft: unmanned"
    with pytest.raises(InputError, match="NAME: DEFINITION"):
        defined_noun("drone")


def test_familiar_nouns_are_things(lexicon):
    names = {noun.name for noun in lexicon.dictionary.lookup(familiar_nouns(lexicon.dictionary))}
    assert {"giraffe", "hammer", "banana", "sofa"} <= names and not {"animal", "justice", "Felidae"} & names
