import os
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENT = {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    **{f"GIT_{who}_{what}": "test@localhost" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")},
}


def sh(folder, *command, fails=False, **environment):
    done = subprocess.run(
        list(map(str, command)), cwd=folder, env=os.environ | ENVIRONMENT | environment, capture_output=True, text=True
    )
    assert bool(done.returncode) == fails and "Traceback" not in done.stderr, done.stdout + done.stderr
    return done


def stages_run(done):
    return {line.split("'")[1] for line in done.stdout.splitlines() if line.startswith("Running stage")}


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


def installed(folder, source):
    """The environment of a mindgloss that is installed from `source`, apart from the checkout."""
    sh(folder, "python", "-m", "pip", "install", "--no-deps", "--no-build-isolation", "--target", "site", source)
    environment = {"PYTHONPATH": str(folder / "site")}
    assert str(folder) in sh(folder, "python", "-c", "import mindgloss; print(mindgloss)", **environment).stdout
    return environment


def copy_of_the_checkout(folder):
    for name in sh(ROOT, "git", "ls-files", "--cached", "--others", "--exclude-standard").stdout.splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, folder / name)
    for command in (["init"], ["add", "."], ["commit", "-m", "A copy"]):
        sh(folder, "git", *command)
    return folder
