import bz2
import gzip
import subprocess
import sys
from itertools import islice
from xml.sax.saxutils import escape

import numpy as np
import pytest

from mindgloss.core.errors import InputError
from mindgloss.words import skipgram
from mindgloss.words.corpus import prepare_corpus
from mindgloss.words.params import CorpusParams, SkipGramParams
from mindgloss.words.skipgram import train_vectors
from mindgloss.words.tokens import tokenize
from mindgloss.words.vectors import WordVectors
from mindgloss.words.wikipedia import plain_text

TEXT = "The Tinca tinca is a fish.\r\n\r\nA jack-o'-lantern is a pumpkin.\n"
MARKUP = """{{Infobox|a={{nested|b}}}}The ''Tinca tinca'' is a [[Fish (animal)|fish]].<ref name=x>Smith</ref>
{| class=t
| cell
|}
[[File:a.jpg|thumb|A [[b]]]]A jack-o'-lantern <!-- hidden -->is a [[pumpkin]].[[Category:Z]]"""
TOKENS = "the tinca tinca is a fish\na jack o lantern is a pumpkin\n"


def dump(*pages):
    body = "".join(f"<page>{head}<revision><text>{escape(text)}</text></revision></page>" for head, text in pages)
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">{body}</mediawiki>'.encode()


NO_ARTICLES = [("<ns>0</ns><redirect/>", "#REDIRECT [[x]]"), ("<ns>1</ns>", "talk")]
DUMP = dump(*NO_ARTICLES, ("<ns>0</ns>", MARKUP))


def prepared(folder, name, data, form="text"):
    (folder / name).write_bytes(data)
    prepare_corpus(CorpusParams(path=folder / name, form=form), folder / "tokens.txt")
    return (folder / "tokens.txt").read_text()


@pytest.mark.parametrize(
    ("name", "data", "form"),
    [
        ("a.txt", TEXT.encode("utf-8-sig"), "text"),
        ("a.txt.gz", gzip.compress(TEXT.encode(), mtime=0), "text"),
        ("a.txt.BZ2", bz2.compress(TEXT.encode()), "text"),
        ("a.xml.bz2", bz2.compress(DUMP), "wikipedia"),
    ],
    ids=["plain", "gz", "bz2", "dump"],
)
def test_every_form_gives_the_same_tokens(tmp_path, name, data, form):
    assert prepared(tmp_path, name, data, form) == TOKENS


@pytest.mark.parametrize(
    ("name", "data", "form", "cause"),
    [
        ("a.txt", gzip.compress(TEXT.encode(), mtime=0), "text", "UTF-8"),
        ("a.xml", DUMP, "text", "form: wikipedia"),
        ("a.xml", DUMP[:-90], "wikipedia", "cut short"),
        ("a.xml.bz2", bz2.compress(DUMP)[:200], "wikipedia", "cut short"),
        ("a.xml", dump(*NO_ARTICLES), "wikipedia", "no article"),
    ],
    ids=range(5),
)
def test_bad_corpora_are_refused(tmp_path, name, data, form, cause):
    with pytest.raises(InputError, match=cause):
        prepared(tmp_path, name, data, form)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_real_dump_loses_its_markup(shared, tmp_path):
    text = prepared(tmp_path, "a.bz2", (shared / "text/enwiki-pages-articles-sample.xml.bz2").read_bytes(), "wikipedia")
    assert "anarchism is a political philosophy" in text and text.split().count("accessdate") < 5


def test_one_worker_repeats_across_processes_and_learns_topics(tmp_path, rng):
    topics = [["cat", "dog", "fur", "paw"], ["car", "bus", "road", "tyre"]]
    (tmp_path / "c.txt").write_text("".join(" ".join(rng.choice(topics[n % 2], 12)) + "\n" for n in range(800)))
    params = SkipGramParams(corpus="c", dimensions=8, sample=0, repeatable=True)
    script = (
        "from pathlib import Path; from mindgloss.words.skipgram import *;"
        f"train_vectors(Path('c.txt'), {params!r}).save(Path('v'))"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    vectors = train_vectors(tmp_path / "c.txt", params)
    np.testing.assert_array_equal(vectors.matrix, WordVectors.load(tmp_path / "v").matrix)
    assert vectors.mean("cat") @ vectors.mean("dog") > vectors.mean("cat") @ vectors.mean("bus")


def test_word2vec_resumes_to_the_same_vectors(tmp_path, monkeypatch):
    (corpus := tmp_path / "c.txt").write_text(TOKENS * 200)
    params = SkipGramParams(corpus="c", dimensions=8, sample=0, repeatable=True)
    with monkeypatch.context() as patch:
        patch.setattr(skipgram, "track", lambda items, what: islice(items, 2))  # as if killed in the third epoch
        early = train_vectors(corpus, params, tmp_path / "checkpoint")
    resumed, whole = train_vectors(corpus, params, tmp_path / "checkpoint"), train_vectors(corpus, params)
    assert (resumed.matrix == whole.matrix).all() and (early.matrix != whole.matrix).any()


@pytest.mark.parametrize(
    ("markup", "words"),
    [
        ("one {{cite|x two\n\nthree {{a}} four", "one cite x two three four"),
        ("one\n {| class=w\n| cell\n  |}\ntwo", "one two"),
        (":{| class=w\n|\n{|\n| inner\n|}\nouter\n|} one", "one"),
        ("one\n{| class=w\n! head\n| cell\n\ntwo\n{|\n| cell\n|}\nthree", "one two three"),
        ("{{start}}\n| cell\n|}\none }} two", "one two"),
        ("{{box\n| a = b\n|}}one", "one"),
        ("one<ref>x\n\ntwo<ref>y <i>z</i></ref> three", "onex two three"),
        ("one<br />two a<b\nthree c>d", "one two a b three c d"),
    ],
)
def test_broken_markup_loses_no_prose(markup, words):
    assert tokenize(plain_text(markup)) == words.split()
