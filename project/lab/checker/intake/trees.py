"""List a folder or an archive as one kind of tree, whose files are read only on demand.

Nothing is extracted, so a member has nowhere to land. Trouble with one entry is kept with
that entry, so it never affects another.

Names in a zip that are not UTF-8 are read as cp437, or in `--zip-encoding`, at any depth. If they
cannot be, a zip that was named is an error, and one inside it gives its own row the cause.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

# For one learner. What is never read does not count.
MAX_ZIP_BYTES = 50_000_000
MAX_ZIP_MEMBERS = 5_000
MAX_ARCHIVE_BYTES = 300_000_000  # all of their archives together, as packed; a tar as unpacked
MAX_DEPTH = 16
CLUTTER = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|node_modules|venv|site-packages|Thumbs\.db|desktop\.ini"
)
ARCHIVE = re.compile(r"(.+?)\.(zip|rar|7z|tgz|tar(-\d+)?(\.\w+)?)", re.IGNORECASE)

Parts = tuple[str, ...]


@dataclass(frozen=True)
class File:
    origin: str  # where it is in what was handed over
    size: int = 0
    read: Callable[[int], bytes] = bytes  # at most this many bytes
    trouble: str = ""  # why it cannot be read
    clutter: bool = False  # A tool's file or folder, such as .git. It stands for all beneath it.
    rank: int = 0  # A later upload has a higher one.
    zip_encoding: str = ""  # what --zip-encoding said, for any zip that this is or holds
    in_a_code_page: bool = False  # Its zip's names are not UTF-8.

    def __call__(self, most: int = MAX_ZIP_BYTES + 1) -> bytes:
        if self.trouble:
            raise ValueError(self.trouble)
        try:
            return self.read(min(most, self.size))
        except OSError as error:
            raise ValueError(f"unreadable: {self.origin}: {error.strerror or error}") from None


Tree = dict[Parts, File | None]  # None marks a folder.


def files_in(tree: Tree) -> dict[Parts, File]:
    return {parts: file for parts, file in tree.items() if file and not file.clutter}


def list_tree(path: Path, ignore: Path | None = None, zip_encoding: str = "") -> Tree:
    if not os.path.isdir(path):
        return _archive_tree(path, path.name, "", zip_encoding)
    tree: Tree = {}
    _walk(tree, path, (), {os.path.realpath(ignore)} if ignore else set())
    return {p: file and replace(file, zip_encoding=zip_encoding) for p, file in tree.items()}


def disk_file(path: Path, origin: str, zip_encoding: str = "") -> File:
    def read(most: int) -> bytes:
        with path.open("rb") as file:
            return file.read(most)

    try:
        if not path.is_file():
            return File(origin, trouble=f"unreadable: {origin} is not an ordinary file")
        return File(origin, path.stat().st_size, read, zip_encoding=zip_encoding)
    except OSError as error:
        return File(origin, trouble=f"unreadable: {origin}: {error.strerror}")


def _walk(tree: Tree, folder: Path, parts: Parts, above: set[str]) -> None:
    """`above` holds the folders that a link must not lead back into."""
    origin = "/".join(parts)
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        if not parts:
            raise
        tree[(*parts, "*")] = File(origin, trouble=f"unreadable: {origin}: {error.strerror}")
        return
    if "pyvenv.cfg" in names and parts:
        tree[parts] = File(origin, clutter=True)
        return
    above = above | {os.path.realpath(folder)}
    for name in names:
        path, here = folder / name, (*parts, plain_name(name))
        if CLUTTER.fullmatch(name):
            tree[here] = File("/".join(here), clutter=True)
        elif not os.path.isdir(path):
            tree[here] = disk_file(path, "/".join(here))
        elif len(here) > MAX_DEPTH:
            tree[here] = File("/".join(here), trouble="too large: it is nested too deeply")
        elif not any(Path(top).is_relative_to(os.path.realpath(path)) for top in above):
            tree[here] = None
            _walk(tree, path, here, above)


def plain_name(name: str) -> str:
    """One spelling of a name on disk. Bytes that are not UTF-8 stay different from one another."""
    if re.search("[\udc80-\udcff]", name):
        raw = name.encode("utf-8", "surrogateescape")
        try:
            name = raw.decode("utf-8")  # An ASCII locale leaves even these undecoded.
        except UnicodeError:
            name = raw.decode("cp437")
    return unicodedata.normalize("NFC", name.encode("utf-8", "replace").decode())


def zip_tree(data: bytes, name: str, encoding: str = "") -> Tree:
    """An archive that is itself inside something. `name` begins each file's origin."""
    return _archive_tree(io.BytesIO(data), name, f"{name}/", encoding)


def _archive_tree(source: Path | IO[bytes], name: str, prefix: str, encoding: str) -> Tree:
    in_a_code_page = False
    try:
        if re.search(r"(?i)\.(tgz|tar)\b", name) and not zipfile.is_zipfile(source):
            members = list(_tar_members(source, name))
        else:
            try:  # macOS writes UTF-8 names without setting the flag that says so.
                members = list(_zip_members(source, "utf-8"))
            except UnicodeDecodeError:
                members, in_a_code_page = list(_zip_members(source, encoding)), True
    except UnicodeDecodeError as error:
        raise UnicodeError(
            f"unreadable: the names in {name} are not in {encoding or error.encoding};"
            " give another --zip-encoding"
        ) from None
    except Exception as error:  # Damage surfaces as many different exceptions.
        if str(error).startswith("too large"):
            raise
        if name.lower().endswith((".rar", ".7z")):
            raise ValueError(f"unsupported: {name} is not a zip or a tar; use a zip") from None
        raise ValueError(f"corrupt: {name} cannot be read as a zip or a tar ({error})") from None

    environments = {
        path.removesuffix("pyvenv.cfg") for path, *_ in members if path.endswith("/pyvenv.cfg")
    }
    tree: Tree = {}
    for path, size, read in members:
        parts = tuple(plain_name(part) for part in path.split("/") if part not in ("", ".", ".."))
        origin = prefix + "/".join(parts)
        depth = _depth_of_clutter(parts, environments)
        if not parts:
            continue
        if depth:
            tree[parts[:depth]] = File(prefix + "/".join(parts[:depth]), clutter=True)
        elif ".." in path.split("/") or re.match("/.|[A-Za-z]:/", path):
            tree[parts] = File(origin, trouble=f"unsafe: the member {path} points outside {name}")
        elif tree.get(parts):
            tree[parts] = File(origin, trouble=f"ambiguous: {name} holds {path} twice")
        elif path.endswith("/"):
            tree[parts] = None
        else:
            tree[parts] = File(
                origin, size, read, zip_encoding=encoding, in_a_code_page=in_a_code_page
            )
    return tree


def _depth_of_clutter(parts: Parts, environments: set[str]) -> int:
    for depth, part in enumerate(parts, start=1):
        if CLUTTER.fullmatch(part) or (
            environments and "/".join(parts[:depth]) + "/" in environments
        ):
            return depth
    return 0


Member = tuple[str, int, Callable[[int], bytes]]


def _zip_members(source: Path | IO[bytes], encoding: str) -> Iterable[Member]:
    # It closes its file once nothing can read from it.
    archive = zipfile.ZipFile(source, metadata_encoding=encoding or None)
    names = [member.orig_filename for member in archive.infolist()]
    # Some Windows tools part folders with "\". But until a Japanese or Chinese code page is
    # named, that same byte can be the second half of a letter.
    backslashes = encoding or any(re.search(r"[ -~]\\", name) for name in names)
    for name, member in zip(names, archive.infolist(), strict=True):
        path = name.replace("\\", "/") if backslashes else name
        yield path, member.file_size, partial(_unzip, archive, member)


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(most + 1)[:most]  # Bounded, even if the header lies.
    except Exception as error:
        raise ValueError(f"corrupt: {member.filename} cannot be unpacked ({error})") from None


def _tar_members(source: Path | IO[bytes], name: str) -> Iterable[Member]:
    import tarfile  # Slow to import, and seldom needed.

    stream = source.open("rb") if isinstance(source, Path) else source
    stream.seek(0)
    with stream, tarfile.open(fileobj=stream) as archive:
        for member in archive:  # It can only be read in order, so read it now.
            if member.offset_data + member.size > MAX_ARCHIVE_BYTES:
                raise ValueError(f"too large: {name} unpacks to over {MAX_ARCHIVE_BYTES:,} bytes")
            wanted = member.isfile() and not _depth_of_clutter(Path(member.name).parts, set())
            content = archive.extractfile(member) if wanted else None
            data = content.read() if content else b""
            yield member.name + "/" * member.isdir(), len(data), partial(_head, data)


def _head(data: bytes, most: int) -> bytes:
    return data[:most]
