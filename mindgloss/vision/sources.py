"""Pictures in a file, a folder, a tar or a zip. Archives are read in place, never unpacked."""

import lzma
import os
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO

from mindgloss.core.errors import InputError, blaming
from mindgloss.core.files import downloaded

READABLE = tuple(
    """.jpg .jpeg .jpe .jfif .mpo .png .apng .webp .bmp .dib .tif .tiff .gif .avif .heic .heif .hif
    .jp2 .j2k .j2c .jpc .jpf .jpx .ppm .pgm .pbm .pnm .pfm .tga .pcx .qoi .sgi""".split()
)
# These are listed too, so that they are refused by name rather than passed over.
UNREADABLE = tuple(
    """.jxl .jxr .wdp .svg .svgz .eps .psd .xcf .exr .dcm .pct .pict
    .dng .cr2 .cr3 .crw .nef .nrw .arw .raf .orf .rw2 .pef .srw""".split()
)
PICTURES = READABLE + UNREADABLE
# What commonly lies beside pictures. Files of any other kind are counted in `Source.left_out`.
COMPANIONS = tuple(
    """.txt .md .rst .json .jsonl .csv .tsv .xlsx .xml .xmp .yaml .yml .html .log .ini .db .dvc
    .mat .npy .npz .parquet .py .ipynb .m .sh readme license""".split()
)
ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
MAX_NESTING = 3
MAX_BYTES = 2**30  # of one picture's file
FAULTS = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError)


def _ignored(name: str) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


class _Folder:
    def __init__(self, path: Path) -> None:
        self.path = path

    def names(self) -> Iterator[str]:
        visited = set()
        for folder, folders, files in os.walk(self.path, followlinks=True):
            visited.add(os.path.realpath(folder))
            inside = (name for name in folders if not _ignored(name))
            folders[:] = sorted(name for name in inside if os.path.realpath(Path(folder, name)) not in visited)
            yield from (Path(folder, name).relative_to(self.path).as_posix() for name in sorted(files))

    def has(self, name: str) -> bool:
        return (self.path / name).is_file()

    def open(self, name: str) -> IO[bytes]:
        return downloaded(self.path / name).open("rb")


class _Archive:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.file = file
        self.archive: zipfile.ZipFile | tarfile.TarFile
        members: list[tuple[str, object]]
        if name.lower().endswith(".zip"):
            self.archive = zipfile.ZipFile(file)
            members = [(_zip_name(m), m) for m in self.archive.infolist() if not m.is_dir()]
        else:
            self.archive = tarfile.open(fileobj=file)  # noqa: SIM115 - stays open for later reads
            members = [(m.name, m) for m in self.archive if m.isfile() or m.islnk() or m.issym()]
            # tarfile takes a file that stops between two members for a whole one.
            self.archive.fileobj.seek(self.archive.offset)
            if self.archive.fileobj.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("the archive is cut short")
        self.members = {PurePosixPath(name.replace("\\", "/")).as_posix(): member for name, member in members}

    def __del__(self) -> None:
        self.file.close()

    def names(self) -> Iterator[str]:
        return iter(self.members)

    def has(self, name: str) -> bool:
        return name in self.members

    def open(self, name: str) -> IO[bytes]:
        opener = self.archive.open if isinstance(self.archive, zipfile.ZipFile) else self.archive.extractfile
        return opener(self.members[name])  # type: ignore[arg-type, return-value]


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS and Info-ZIP write UTF-8 names without setting the flag that says so."""
    with suppress(UnicodeError):
        return member.filename if member.flag_bits & 0x800 else member.filename.encode("cp437").decode()
    return member.filename


class Source:
    """A picture's id is its path inside the source, through any archives on the way."""

    def __init__(self, path: Path) -> None:
        self.path = downloaded(path)
        self.single = path.is_file() and not path.name.lower().endswith(ARCHIVES)
        self.left_out: Counter[str] = Counter()  # by ending: listed files that might be pictures
        self._container = lru_cache(maxsize=8)(self._open_container)

    def _open_container(self, inside: str) -> _Folder | _Archive:
        if inside:
            return _Archive(self._open(inside), inside)
        if self.single or self.path.is_dir():
            return _Folder(self.path.parent if self.single else self.path)
        return _Archive(self.path.open("rb"), self.path.name)

    def _open(self, id: str) -> IO[bytes]:
        inside, rest = "", []
        for part in id.split("/"):
            rest.append(part)
            last = "/".join(filter(None, [inside, *rest])) == id
            if not last and part.lower().endswith(ARCHIVES) and self._container(inside).has("/".join(rest)):
                inside, rest = "/".join(filter(None, [inside, *rest])), []
        return self._container(inside).open("/".join(rest))

    def where(self, id: str) -> str:
        """A picture's full path, for messages."""
        return str(self.path if self.single else self.path / id)

    @contextmanager
    def _reading(self, id: str) -> Iterator[None]:
        with blaming(self.where(id), *FAULTS, KeyError):
            yield

    def ids(self, inside: str = "", endings: tuple[str, ...] = PICTURES, depth: int = 0) -> Iterator[str]:
        """Every picture (or file with one of `endings`) in the source, or in the archive `inside` it."""
        if self.single:
            yield self.path.name
            return
        if depth > MAX_NESTING:
            raise InputError(f"{self.where(inside)}: archives are nested more than {MAX_NESTING} deep")
        with self._reading(inside):
            names = self._container(inside).names()
        for name in names:
            id = f"{inside}/{name}" if inside else name
            if _ignored(name.replace("../", "")):
                continue
            if name.lower().endswith(endings):
                with blaming(f"{self.where(id)!r}: rename it, as its name is not UTF-8", UnicodeError):
                    id.encode()
                yield id
            elif name.lower().endswith(ARCHIVES):
                yield from self.ids(id, endings, depth + 1)
            elif endings == PICTURES and not name.lower().endswith(COMPANIONS):
                self.left_out[PurePosixPath(name).suffix.lower() or "no ending"] += 1

    def read(self, id: str) -> bytes:
        """The bytes of a picture, or of any other file in the source."""
        with self._reading(id), self._open(id) as file:
            data = b"".join(islice(iter(lambda: file.read(2**20), b""), (MAX_BYTES >> 20) + 1))
        if len(data) > MAX_BYTES:
            raise InputError(f"{self.where(id)}: larger than the limit of {MAX_BYTES >> 20} MiB")
        return data
