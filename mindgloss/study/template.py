"""The files of a study that mindgloss writes, and that an upgrade replaces."""

import hashlib
from pathlib import Path

from mindgloss.core.files import write_json
from mindgloss.study.layout import PACKAGE, PIN, RECORD, TEMPLATE, files_in
from mindgloss.study.pin import write_pin

AS_IN_THE_CHECKOUT = [
    ".dvcignore",
    ".gitattributes",
    ".gitignore",
    ".python-version",
    "constraints.txt",
    "data/raw/README.md",
    "dvc.yaml",
    "plugins/README.md",
]


def content_hash(file: Path) -> str:
    """The hash that DVC would give `file`, had no editor or checkout changed its line ends."""
    content = file.read_bytes().replace(b"\r\n", b"\n")
    return hashlib.md5(content, usedforsecurity=False).hexdigest()


def write_template(folder: Path) -> None:
    """Write the pipeline, the pin and the record of their hashes into the empty `folder`."""
    sources = {name: TEMPLATE / name for name in AS_IN_THE_CHECKOUT}
    sources |= {f"stages/{file.name}": file for file in files_in(TEMPLATE / "stages")}
    sources |= {file.name: file for file in files_in(PACKAGE / "study/templates")}
    for name, source in sources.items():
        text = source.read_text("utf-8")
        if name == "dvc.yaml":
            text = text.replace("library: mindgloss", f"library: {PIN}")
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8", newline="\n")
    write_pin(folder)
    written = sorted(file for file in folder.rglob("*") if file.is_file())
    hashes = {file.relative_to(folder).as_posix(): content_hash(file) for file in written}
    write_json(hashes, folder / RECORD)
