"""A methods paragraph from the params and from what ran, with the works to cite."""

from collections.abc import Iterator
from pathlib import Path

from mindgloss.core.errors import listed
from mindgloss.core.files import read_json
from mindgloss.datasets.study_params import BidsStudy
from mindgloss.study.missing import data_paths
from mindgloss.study.pin import version
from mindgloss.study.results import own_results
from mindgloss.study.settings import Settings

# Each is listed if the paragraph cites it.
WORKS = {
    "Abraham et al. 2014": "Machine learning for neuroimaging with scikit-learn. Frontiers in Neuroinformatics 8:14",
    "Benjamini and Hochberg 1995": "Controlling the false discovery rate. J. R. Stat. Soc. B 57:289-300",
    "He et al. 2016": "Deep residual learning for image recognition. CVPR",
    "Holm 1979": "A simple sequentially rejective multiple test procedure. Scand. J. Stat. 6:65-70",
    "Kay et al. 2008": "Identifying natural images from human brain activity. Nature 452:352-355",
    "Kriegeskorte et al. 2008": "Representational similarity analysis. Frontiers in Systems Neuroscience 2:4",
    "Mikolov et al. 2013": "Distributed representations of words and phrases and their compositionality. NeurIPS",
    "Miller 1995": "WordNet: a lexical database for English. Communications of the ACM 38:39-41",
    "Nichols and Holmes 2002": "Nonparametric permutation tests for functional neuroimaging. Hum. Brain Mapp. 15:1-25",
    "Nili et al. 2014": "A toolbox for representational similarity analysis. PLoS Comput. Biol. 10:e1003553",
    "Nunez-Elizalde et al. 2019": "Voxelwise encoding models with non-spherical multivariate normal priors. "
    "NeuroImage 197:482-492",
    "Reimers and Gurevych 2019": "Sentence-BERT: sentence embeddings using Siamese BERT-networks. EMNLP",
    "Simonyan and Zisserman 2015": "Very deep convolutional networks for large-scale image recognition. ICLR",
    "Vedantam et al. 2015": "CIDEr: consensus-based image description evaluation. CVPR",
    "Vinyals et al. 2015": "Show and tell: a neural image caption generator. CVPR",
    "Zhang et al. 2017": "Learning a deep embedding model for zero-shot learning. CVPR",
}
NETWORKS = {"resnet": " (He et al. 2016)", "vgg": " (Simonyan and Zisserman 2015)"}
SPLITS = {
    "runs": "whole runs",
    "stretches": "contiguous stretches of trials, with a gap beside each",
    "crossed": "both runs and stimuli",
    "column": "the trials that the table marks as test trials",
    "pictures": "stimuli at random, so that runs lay on both sides",
    "paper": "a tenth of the stimuli at random, so that runs lay on both sides",
    "repeated": "the repeated stimuli, so that runs lay on both sides",
}
DECODERS = {
    "encoder": "comparison with an encoding model's predictions after whitening the noise (Kay et al. 2008), "
    "unless inner folds clearly favoured ridge regression onto the features",
    "whitened": "ridge regression from noise-whitened voxels, unless inner folds favoured plain ridge",
    "ridge": "ridge regression",
    "mlp": "a network with one hidden layer",
    "autoencoder": "an autoencoder",
}
MODELS = {
    "dem": "a deep embedding model (Zhang et al. 2017)",
    "kernel": "kernel ridge regression",
    "nic": "an LSTM (Vinyals et al. 2015)",
    "consensus": "a consensus among an LSTM's captions and those of similar pictures",
}


def _features(s: Settings) -> Iterator[str]:
    for name in dict.fromkeys(extraction.backbone for extraction in s.features.values()):
        backbone = s.backbones[name]
        cited = next((work for family, work in NETWORKS.items() if backbone.model.startswith(family)), "")
        layers = f" and {listed(backbone.layers, 30)}" if backbone.layers else ""
        weights = {"pretrained": "", "random": " with random weights"}.get(str(backbone.weights), " with own weights")
        yield f"Image features were the last layer{layers} of {backbone.model}{cited}{weights}."
    if s.own_features:
        yield f"The features {listed({own.backbone: 0 for own in s.own_features.values()})} were given as tables."
    for encoder in s.texts.encoders.values():
        means = f"{encoder.model} (Reimers and Gurevych 2019)" if encoder.model else "the mean of their words' vectors"
        yield f"Texts were embedded by {means}."
    if s.words.word2vec:
        yield "Word vectors were trained by skip-gram Word2Vec (Mikolov et al. 2013)."


def _responses(s: Settings, metrics: Path) -> Iterator[str]:
    for read in (recording.read for recording in s.brain.studies.values()):
        if isinstance(read, BidsStudy):
            response = {
                "shift": f"the volume nearest {read.delay:g} s after its onset",
                "window": f"the mean from {read.window[0]:g} to {read.window[1]:g} s after its onset",
                "glm": "its weight in a general linear model",
            }[read.response]
            yield f"Runs were prepared with nilearn (Abraham et al. 2014), and a trial's response was {response}."
        if read.scale:
            yield "Each voxel's responses were z-scored within each run."
    for result in own_results(s):
        if result.kind in ("decode", "encode"):
            details = read_json(metrics / f"{result.name}.json")["details"]
            split = next(entry for entry in details if entry["measure"] == "split")
            folds = "one fold" if split["folds"] == 1 else f"{split['folds']} folds"
            yield f"Testing held out {SPLITS[split['method']]}, in {folds}; settings were chosen on training trials."


def _brain_models(s: Settings) -> Iterator[str]:
    decoders = {name: decoder.kind for name, decoder in s.brain.decoders.items() if not decoder.is_control}
    for name, kind in decoders.items():
        yield f"The decoder `{name}` identified stimuli by {DECODERS.get(kind, f'the plugin {kind}')}."
    if decoders:
        yield "Pairwise accuracy is the share of other held-out stimuli that a trial's own outranked."
    if s.encoded():
        yield (
            "Each voxel was predicted by banded ridge regression (Nunez-Elizalde et al. 2019) and scored by held-out "
            f"Pearson's r, at a false-discovery rate of {s.encode.settings.fdr:g} (Benjamini and Hochberg 1995). "
            "Representational similarity (Kriegeskorte et al. 2008) was Spearman's rho between the correlation "
            "distances of features and of responses that were acquired apart in time."
        )
    yield "P-values and 95% intervals came from shifting the responses circularly against the stimuli within each run."
    if s.brain.groups:
        yield "Groups were tested by flipping the signs of people's effects (Nichols and Holmes 2002)."
    if s.brain.groups and s.encoded():
        yield "Noise ceilings of similarity followed Nili et al. 2014."


def _picture_models(s: Settings) -> Iterator[str]:
    if s.zeroshot.models:
        kinds = dict.fromkeys(MODELS[model.kind] for model in s.zeroshot.models.values())
        yield f"Unseen classes were named from WordNet's definitions (Miller 1995) by {' and by '.join(kinds)}."
    if s.caption.models:
        kinds = dict.fromkeys(MODELS.get(model.kind, f"the plugin {model.kind}") for model in s.caption.models.values())
        yield f"Captions were written by {' and by '.join(kinds)}, and scored by CIDEr-D (Vedantam et al. 2015)."


def methods(s: Settings, metrics: Path, has_comparisons: bool) -> tuple[str, list[str]]:
    """The paragraph, and its references."""
    sentences = [f"The analyses used mindgloss {version()}.", *_features(s)]
    if s.brain.studies:
        sentences += [*_responses(s, metrics), *_brain_models(s)]
    sentences += _picture_models(s)
    if has_comparisons:
        sentences.append("Models were compared by paired differences, corrected for their number (Holm 1979).")
    text = " ".join(dict.fromkeys(sentences))
    return text, [f"{authors}. {work}." for authors, work in WORKS.items() if authors in text]


def credits(s: Settings) -> str:
    """`report.data`, and each of `report.credits` whose data the study reads."""
    paths = data_paths(s)
    used = [text for source, text in s.report.credits.items() if any(path.is_relative_to(source) for path in paths)]
    return " ".join(filter(None, [s.report.data, *dict.fromkeys(used)]))
