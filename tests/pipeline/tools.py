"""Running studies from tests."""

import multiprocessing
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import NamedTemporaryFile
from unittest import mock

from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "PYTHONPATH": str(ROOT),
    "OMP_NUM_THREADS": "1",
    "GIT_AUTHOR_NAME": "test",
    "GIT_AUTHOR_EMAIL": "test@localhost",
    "GIT_COMMITTER_NAME": "test",
    "GIT_COMMITTER_EMAIL": "test@localhost",
}
# Nearly all of a tiny stage's time goes on these imports, so one server makes them for all stages.
SERVER = multiprocessing.get_context("forkserver")
SERVER.set_forkserver_preload(
    "bids dvc.repo gensim jinja2 matplotlib.pyplot networkx nilearn.signal pandas pyarrow.parquet "
    "pydantic pytest scipy.stats sklearn.linear_model timm torch._dynamo typer".split()
)


class Refused(Exception):
    """A stage or a command ended with an error. The message is all that it printed."""


def sh(folder, *command, fails=False, **environment):
    """Run a command as a user would."""
    variables = os.environ | ENVIRONMENT | environment
    done = subprocess.run(list(map(str, command)), cwd=folder, env=variables, capture_output=True, text=True)
    printed = done.stdout + done.stderr
    assert bool(done.returncode) == fails and "Traceback" not in printed, printed
    return done


def _run_module(folder, library, log, module, *arguments):
    import threadpoolctl
    import torch

    torch.set_num_threads(1)
    threadpoolctl.threadpool_limits(1)
    multiprocessing.set_start_method("fork", force=True)
    os.environ.update(ENVIRONMENT)
    os.chdir(folder)
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    assert "mindgloss" not in sys.modules
    sys.path[:0] = [str(folder), str(library)]
    sys.argv[1:] = arguments
    runpy.run_module(module, run_name="__main__", alter_sys=True)


def python_m(folder, *command, library=ROOT):
    """What `python -m ...` prints in `folder`, with the mindgloss in `library` installed."""
    with NamedTemporaryFile() as log:
        process = SERVER.Process(target=_run_module, args=(folder, library, log.name, *map(str, command)))
        process.start()
        process.join()
        printed = log.read().decode()
    assert "Traceback" not in printed, printed
    if process.exitcode:
        raise Refused(printed)
    return printed


def repro(study, *targets, library=ROOT, **options):
    """The stages that `dvc repro` runs. DVC decides as ever, but `python_m` runs their commands."""
    from dvc.exceptions import ReproductionError
    from dvc.repo import Repo

    ran = set()

    def run(stage, **_):
        ran.add(stage.name)
        for command in [stage.cmd] if isinstance(stage.cmd, str) else stage.cmd:
            python_m(study, *shlex.split(command.removeprefix("python -m ")), library=library)

    with chdir(study), mock.patch("dvc.stage.run.cmd_run", run), Repo() as repo:
        try:
            repo.reproduce(list(targets) or None, **options)
        except ReproductionError as fault:
            raise fault.__cause__ or fault from None
    return ran


def stages_run(done):
    """The stages that a real `dvc repro` ran."""
    return {line.split("'")[1] for line in done.stdout.splitlines() if line.startswith("Running stage")}


def groups(stages):
    return {name.partition("@")[0] for name in stages}


def commit(study):
    sh(study, "git", "add", ".")
    sh(study, "git", "commit", "--allow-empty", "-m", "Run")
    return study


def metrics_of(study):
    return {str(path.relative_to(study)): path.read_bytes() for path in (study / "metrics").rglob("*.*")}


def edit_params(study, **changes):
    """Keys are dotted paths, with __ for the dot."""
    params = YAML().load(study / "params.yaml")
    for key, value in changes.items():
        *parents, last = key.split("__")
        section = params
        for parent in parents:
            section = section[parent]
        section[last] = value
    YAML().dump(params, study / "params.yaml")


def replace_in(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def install(folder, site, *what):
    """Install mindgloss into `site`, apart from the checkout. Its dependencies are the tests' own."""
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--no-compile", "--target", site]
    sh(folder, "python", "-m", "pip", "install", *options, *what)
    return site


def copy_of_the_checkout(folder):
    listed = sh(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").stdout
    for name in listed.splitlines():
        if (ROOT / name).exists() and not name.startswith(("metrics/", "dvc.lock")):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, folder / name)
    sh(folder, "git", "init")
    return commit(folder)
