"""List a folder or an archive as one kind of tree, whose files are read only on demand.

Nothing is extracted, so a member has nowhere to land. Trouble with one entry is kept with
that entry, so it never affects another.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

MAX_ARCHIVE_BYTES = 300_000_000  # all of one learner's archives, as packed; a tar as unpacked
MAX_DEPTH = 16
CLUTTER = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|node_modules|v?env|site-packages|Thumbs\.db|desktop\.ini"
)
ARCHIVE = re.compile(r"(.+?)\.(zip|rar|7z|tgz|tar(-\d+)?(\.\w+)?)", re.IGNORECASE)
REPORT_RECORD = ".quay-report.json"  # A folder that holds this is a class report.

Parts = tuple[str, ...]
Member = tuple[str, int, Callable[[int], bytes]]  # an archive's: its path, size and reader


@dataclass(frozen=True)
class File:
    origin: str  # where it is in what was handed over
    size: int = 0
    read: Callable[[int], bytes] = bytes  # at most this many bytes
    trouble: str = ""  # why it cannot be read
    clutter: bool = False  # An empty folder, or a tool's, such as .git. It is never read.

    def content(self, most: int = MAX_ARCHIVE_BYTES) -> bytes:
        if self.trouble:
            raise ValueError(self.trouble)
        try:
            return self.read(min(most, self.size))
        except OSError as error:
            raise ValueError(f"unreadable: {self.origin}: {error.strerror or error}") from None


Tree = dict[Parts, File]


def files_in(tree: Tree) -> Tree:
    return {parts: file for parts, file in tree.items() if not file.clutter}


def list_tree(path: Path, zip_encoding: str = "") -> Tree:
    if os.path.isdir(path):
        return dict(_walk(path, (), set()))
    return _archive_tree(path, path.name, "", zip_encoding)


def unpack(archive: File, zip_encoding: str) -> Tree:
    source = io.BytesIO(archive.content())
    return _archive_tree(source, archive.origin, f"{archive.origin}/", zip_encoding)


def memory_file(origin: str, data: bytes) -> File:
    return File(origin, len(data), lambda most: data[:most])


def disk_file(path: Path, origin: str) -> File:
    def read(most: int) -> bytes:
        with path.open("rb") as file:
            return file.read(most)

    if not os.path.isfile(path):
        return File(origin, trouble=f"unreadable: {origin} is not an ordinary file")
    return File(origin, path.stat().st_size, read)


def plain_name(name: str) -> str:
    """One spelling of a name on disk. Bytes that are not UTF-8 stay different from one another."""
    text = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", text)


def _walk(folder: Path, parts: Parts, above: set[str]) -> Iterator[tuple[Parts, File]]:
    """`above` holds the folders that a link must not lead back into."""
    origin = "/".join(parts) or folder.name
    try:
        names = sorted(os.listdir(folder))
    except OSError as error:
        yield (*parts, "*"), File(origin, trouble=f"unreadable: {origin}: {error.strerror}")
        return
    if parts and REPORT_RECORD in names:
        return
    if parts and not names:
        yield (*parts, "*"), File(origin, clutter=True)
        return
    above = above | {os.path.realpath(folder)}
    for name in names:
        path, here = folder / name, (*parts, plain_name(name))
        if CLUTTER.fullmatch(name):
            yield here, File("/".join(here), clutter=True)
        elif not os.path.isdir(path):
            yield here, disk_file(path, "/".join(here))
        elif len(here) > MAX_DEPTH:
            yield here, File("/".join(here), trouble="too large: it is nested too deeply")
        elif not any(Path(top).is_relative_to(os.path.realpath(path)) for top in above):
            yield from _walk(path, here, above)


def _archive_tree(source: Path | IO[bytes], name: str, prefix: str, encoding: str) -> Tree:
    tree: Tree = {}
    for path, size, read in _members(source, name, encoding):
        parts = tuple(plain_name(part) for part in path.split("/") if part not in ("", ".", ".."))
        origin = prefix + "/".join(parts)
        if not parts:
            continue
        if depth := _depth_of_clutter(parts):
            tree[parts[:depth]] = File(prefix + "/".join(parts[:depth]), clutter=True)
        elif ".." in path.split("/") or re.match("/|[A-Za-z]:/", path):
            tree[parts] = File(origin, trouble=f"unsafe: the member {path} points outside {name}")
        elif path.endswith("/"):
            tree[(*parts, "*")] = File(origin, clutter=True)
        elif parts in tree:
            tree[parts] = File(origin, trouble=f"ambiguous: {name} holds {path} twice")
        else:
            tree[parts] = File(origin, size, read)
    return tree


def _depth_of_clutter(parts: Parts) -> int:
    return next((depth for depth, part in enumerate(parts, 1) if CLUTTER.fullmatch(part)), 0)


def _members(source: Path | IO[bytes], name: str, encoding: str) -> list[Member]:
    try:
        if re.search(r"(?i)\.(tgz|tar)\b", name) and not zipfile.is_zipfile(source):
            return list(_tar_members(source, name))
        try:  # macOS writes UTF-8 names without setting the flag that says so.
            return list(_zip_members(source, "utf-8"))
        except UnicodeDecodeError:
            return list(_zip_members(source, encoding))
    except UnicodeDecodeError:
        why = f"the names in {name} are not in {encoding or 'UTF-8'}; give another --zip-encoding"
        raise UnicodeError(f"unreadable: {why}") from None
    except Exception as error:  # Damage surfaces as many different exceptions.
        if str(error).startswith("too large"):
            raise
        if name.lower().endswith((".rar", ".7z")):
            raise ValueError(f"unsupported: {name} is not a zip or a tar; use a zip") from None
        why = str(error).partition(":\n")[0]  # tarfile goes on to list each way that it tried.
        raise ValueError(f"corrupt: {name} cannot be read as a zip or a tar ({why})") from None


def _zip_members(source: Path | IO[bytes], encoding: str) -> Iterator[Member]:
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


def _tar_members(source: Path | IO[bytes], name: str) -> Iterator[Member]:
    import tarfile  # Slow to import, and seldom needed.

    stream = source.open("rb") if isinstance(source, Path) else source
    stream.seek(0)
    with stream, tarfile.open(fileobj=stream) as archive:
        for member in archive:  # It can only be read in order, so read it now.
            if member.offset_data + member.size > MAX_ARCHIVE_BYTES:
                raise ValueError(f"too large: {name} unpacks to over {MAX_ARCHIVE_BYTES:,} bytes")
            wanted = member.isfile() and not _depth_of_clutter(Path(member.name).parts)
            content = archive.extractfile(member) if wanted else None
            file = memory_file(member.name, content.read() if content else b"")
            yield member.name + "/" * member.isdir(), file.size, file.read
