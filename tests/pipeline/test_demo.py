import json

from mindgloss.datasets.demo.drawings import drawable_nouns
from mindgloss.study.settings import load_settings
from tests.pipeline.tools import ROOT


def test_there_are_drawings_for_all_the_demos_classes(lexicon):
    demo = load_settings(ROOT / "params.yaml").generate["demo"]
    assert len(drawable_nouns(lexicon.dictionary)) >= demo.seen_classes + demo.unseen_classes


def test_the_committed_metrics_are_marked_as_generated():
    files = list(ROOT.glob("metrics/**/*.json"))
    assert files and all(json.loads(file.read_text())["generated_data"] for file in files)
