"""The commands. Each imports what it needs when it runs, so that --help is instant."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

from mindgloss.core.errors import InputError, refusing
from mindgloss.core.process import spare_garbage_collection

app = typer.Typer(
    help="From pictures and brain activity to words.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Src = Annotated[Path, Argument(metavar="SRC", help="A picture, a folder, a tar or a zip.")]
Json = Annotated[bool, Option("--json", help="Print JSON lines and nothing else.")]
Model = Annotated[str | None, Option(help="A name from params.yaml, in place of its default.")]
Among = Annotated[Path | None, Option(metavar="FILE", help="Wnids or words to choose among, one a line.")]
Top = Annotated[int, Option(min=1, help="How many nouns to show.")]
SkipBad = Annotated[bool, Option("--skip-bad", help="List unreadable pictures and go on without them.")]


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    profile: Annotated[str | None, Option(help="demo (the default), sample, tiny or paper.")] = None,
    data: Annotated[Path | None, Option(help="A folder whose contents are linked into data/raw.")] = None,
    brain: Annotated[
        list[Path] | None,
        Option(metavar="PATH", help="Study only this folder's recordings; may be repeated."),
    ] = None,
    pictures: Annotated[Path | None, Option(metavar="SRC", help="The pictures of recordings that hold none.")] = None,
) -> None:
    """Make a study: a Git and DVC folder with params, the pipeline and a pin of mindgloss."""
    if brain:
        from mindgloss.study.brain_study import create_brain_study

        if profile or data:
            raise InputError("--brain writes its own params, so it takes no --profile or --data")
        print(*create_brain_study(folder, brain, pictures), sep="\n")
    else:
        from mindgloss.study.creation import create_study

        if pictures:
            raise InputError("--pictures goes with --brain")
        create_study(folder, profile or "demo", data)
    print(f"Made the study {folder}. In it, run `mindgloss check`, then `dvc repro`.")


@app.command()
def check() -> None:
    """Say what is wrong with the params and the data, and where missing data comes from."""
    from mindgloss.study.inspection import problems
    from mindgloss.study.layout import study_root

    if found := problems(study_root(Path())):
        raise InputError("\n".join(found))
    print("No fault found in the params or the data.")


@app.command()
def upgrade() -> None:
    """Move the study to this mindgloss, and say what will rerun and why."""
    from mindgloss.study import upgrade
    from mindgloss.study.layout import study_root

    print(*upgrade.upgrade(study_root(Path())), sep="\n")


@app.command()
def recover() -> None:
    """Mend DVC's own files after a kill that cut them short."""
    from mindgloss.study import lock
    from mindgloss.study.layout import study_root

    for line in lock.recover(study_root(Path())):
        print(line)


@app.command()
def fetch() -> None:
    """Download the missing data sets that are open to anyone."""
    from mindgloss.core.errors import blaming
    from mindgloss.study.missing import RAW, missing_downloads
    from mindgloss.study.models import Study

    study = Study()
    for download in missing_downloads(study.settings, study.root):
        verb = "Fetching" if download.direct else "Fetch it yourself:"
        print(f"{verb} {download.path} ({download.size}; {download.terms}) from {download.source}")
        if download.direct:
            with blaming(download.source, ValueError, OSError):
                download.fetch(study.root / RAW)


@app.command()
def install_gensim(
    if_needed: Annotated[bool, Option("--if-needed", help="Only if this study trains Word2Vec.")] = False,
) -> None:
    """Compile gensim, which trains Word2Vec and has no ready build for this Python."""
    from mindgloss.study.models import Study
    from mindgloss.words import gensim_build

    if gensim_build.has_gensim() or (if_needed and not Study().settings.words.word2vec):
        return
    print("Compiling gensim. This takes a minute or two.", flush=True)
    gensim_build.install_gensim()


@app.command()
def summary() -> None:
    """Print the study's main scores beside their controls."""
    from mindgloss.cli.printing import print_summary
    from mindgloss.study.layout import study_root
    from mindgloss.study.settings import load_settings
    from mindgloss.study.staleness import require_current

    root = study_root(Path())
    settings = load_settings(root / "params.yaml")
    require_current(root, [Path("metrics")])
    print_summary(settings, root / "metrics")


@app.command()
def compare(
    a: Annotated[str, Argument(help="A result, model, backbone, layer or region; NAME@REV; or a Git revision.")],
    b: Annotated[str, Argument(help="What to take from it. `workspace` means today's results.")],
    measure: Annotated[str | None, Option(help="Another score than the main one, such as top_1.")] = None,
    as_json: Json = False,
) -> None:
    """Print the paired difference A minus B, with its interval and p."""
    from mindgloss.cli.printing import note_generated, print_comparisons
    from mindgloss.study.models import Study

    study = Study()
    table = study.compare(a, b, measure)
    if as_json:
        print(table.to_json(orient="records", lines=True), end="")
    else:
        print_comparisons(table)
    note_generated(study.settings)


@app.command()
def export(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder.")] = Path("export"),
    form: Annotated[
        str, Option("--format", help="parquet, tsv, or image for predictions and weights in the scans' form.")
    ] = "parquet",
    part: Annotated[list[str] | None, Option(help="scores, predictions or weights; may be repeated.")] = None,
    only: Annotated[str, Option(metavar="NAME", help="Only the results whose name holds this, as `encode`.")] = "",
) -> None:
    """Write scores, held-out predictions and weights for other tools."""
    from mindgloss.cli.printing import note_generated
    from mindgloss.study.models import Study

    study = Study()
    print(f"Wrote {len(study.export(out, form, part, only))} files to {out}.")
    note_generated(study.settings)


@app.command()
def features(
    source: Src,
    out: Annotated[Path, Option(metavar="FILE", help="The Parquet file to write.")],
    backbone: Annotated[str, Option(metavar="NAME", help="resnet50, resnet152, vgg16 or any timm model.")] = "resnet50",
    layer: Annotated[list[str] | None, Option(help="A further layer to keep; may be repeated.")] = None,
    weights: Annotated[Path | None, Option(help="A .safetensors file, in place of the pretrained weights.")] = None,
    precision: Annotated[str, Option(help="auto, float32 or int8.")] = "auto",
    skip_bad: SkipBad = False,
) -> None:
    """Write each picture's id and feature vector."""
    from mindgloss.core.features import write_features
    from mindgloss.core.files import downloaded

    downloaded(source)
    if out.exists() and not _holds_features(out):
        raise InputError(f"{out}: exists and is not a file of mindgloss features; choose another --out")

    from mindgloss.vision.features import feature_tables, named_backbone

    network = named_backbone(backbone, layer or [], weights, precision=precision)
    write_features(feature_tables(source, network, skip_bad), out, network.origin())


def _holds_features(path: Path) -> bool:
    from mindgloss.core.tables import read_header

    try:
        return path.is_file() and "origin" in read_header(path)
    except InputError:
        return False


@app.command()
def classify(
    source: Src,
    among: Among = None,
    define: Annotated[
        list[str] | None, Option(metavar='"NAME: DEFINITION"', help="A class of your own; may be repeated.")
    ] = None,
    top: Top = 5,
    model: Model = None,
    skip_bad: SkipBad = False,
    as_json: Json = False,
) -> None:
    """Name pictures by dictionary definitions; by default among WordNet's familiar concrete nouns."""
    from mindgloss.cli.printing import print_results
    from mindgloss.core.sheets import read_list
    from mindgloss.study.models import Study

    study = Study()
    results = study.classify(source, read_list(among) if among else None, define or (), top, model, skip_bad)
    print_results(results, as_json)


@app.command()
def caption(source: Src, model: Model = None, skip_bad: SkipBad = False, as_json: Json = False) -> None:
    """Write three captions for each picture."""
    from mindgloss.cli.printing import note_generated, print_results
    from mindgloss.study.models import Study

    study = Study()
    print_results(study.caption(source, model, skip_bad), as_json)
    note_generated(study.settings)


@app.command()
def decode(
    responses: Annotated[Path, Argument(help="A .npy file of trials x voxels, or a folder in data/responses.")],
    study: Annotated[
        str | None, Option(metavar="NAME", help="The recording whose decoder to use, if there are several.")
    ] = None,
    among: Among = None,
    top: Top = 5,
    model: Model = None,
    as_json: Json = False,
) -> None:
    """Write captions and nouns for each new trial, or rank the stimuli."""
    from mindgloss.cli.printing import note_generated, print_results
    from mindgloss.core.sheets import read_list
    from mindgloss.study.models import Study

    own = Study()
    print_results(own.decode(responses, study, read_list(among) if among else None, top, model), as_json)
    note_generated(own.settings)


@app.command()
def score_captions(
    results: Path,
    references: Path,
    subset: Annotated[bool, Option("--subset", help="Score only the pictures that have a result.")] = False,
    meteor: Annotated[bool, Option("--meteor", help="Add METEOR, which needs Java and the meteor extra.")] = False,
) -> None:
    """Print BLEU-1 to 4, ROUGE-L and CIDEr-D as pycocoevalcap computes them."""
    from mindgloss.captioning import scores
    from mindgloss.captioning.meteor import meteor as meteor_score
    from mindgloss.datasets.coco import paired

    pairs = paired(results, references, subset)
    found: dict[str, Any] = scores.score_captions(*pairs)[0]
    if found["cider"] is None:
        print(
            "CIDEr is undefined for a single picture: it weighs words by how many pictures use them.", file=sys.stderr
        )
    print(json.dumps(found | ({"meteor": meteor_score(*pairs)} if meteor else {})))


def main() -> None:
    spare_garbage_collection()
    with refusing():
        app(prog_name="mindgloss")
