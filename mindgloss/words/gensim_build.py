"""Install gensim, which pip alone cannot do on Python 3.14.

gensim 4.4.0 has no wheel for it, and its source archive holds C files from a Cython that is too old
to compile. Without those files, its own build translates the Cython sources afresh.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from mindgloss.core.errors import InputError

VERSION = "4.4.0"


def has_gensim() -> bool:
    """Whether this Python can import gensim."""
    return find_spec("gensim") is not None


def require_gensim() -> None:
    """Refuse to go on without gensim, and name the command that installs it."""
    if not has_gensim():
        raise InputError("training Word2Vec needs gensim; `mindgloss install-gensim` compiles it, once")


def install_gensim() -> None:
    """Download gensim's source from pip's index, compile it, and install it beside mindgloss."""
    with TemporaryDirectory() as folder:
        _pip("download", "--no-deps", "--no-binary", "gensim", "--dest", folder, f"gensim=={VERSION}")
        source = Path(folder, f"gensim-{VERSION}")
        shutil.unpack_archive(f"{source}.tar.gz", folder)
        _prepare(source)
        _pip("install", "--no-deps", str(source))


def _prepare(source: Path) -> None:
    for generated in [*source.rglob("*.c"), *source.rglob("*.cpp")]:
        generated.unlink()
    # The archive lacks the source of the Levenshtein search, which Word2Vec does not use.
    _drop_lines(source / "setup.py", "fastss")
    _drop_lines(source / "gensim/similarities/__init__.py", "levenshtein")
    (source / "setup.cfg").write_text(f"[build_ext]\nparallel = {os.process_cpu_count()}\n", "utf-8")


def _drop_lines(file: Path, word: str) -> None:
    lines = file.read_text("utf-8").splitlines(keepends=True)
    file.write_text("".join(line for line in lines if word not in line), "utf-8")


def _pip(*arguments: str) -> None:
    if subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments]).returncode:
        raise InputError("gensim was not installed: see pip's message above. It takes pip and a C++ compiler")
