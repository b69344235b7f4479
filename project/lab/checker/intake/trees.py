"""List a folder or an archive as one kind of tree, whose files are read only on demand.

Nothing is extracted, so a member has nowhere to land. Trouble with one entry is kept with
that entry, so it never affects another. Tools' files, such as .git, are left out. A folder with
nothing else in it holds an empty file called "*", so that its owner is still known.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Collection, Iterator
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import IO, NamedTuple

MAX_ARCHIVE_BYTES = 300_000_000  # all of one attempt's archives, as packed; a tar as unpacked
MAX_DEPTH = 16
CLUTTER = re.compile(
    r"\..*|~\$.*|__MACOSX|__pycache__|node_modules|v?env|site-packages|Thumbs\.db|desktop\.ini"
)
ARCHIVE = re.compile(r"(.+?)\.(zip|rar|7z|tgz|tar(-\d+)?(\.\w+)?)", re.IGNORECASE)
REPORT_RECORD = ".quay-report.json"  # A folder that holds this is a class report.


class File(NamedTuple):
    origin: str  # where it is in what was handed over
    size: int = 0
    read: Callable[[int], bytes] = bytes  # at most this many bytes
    trouble: str = ""  # why it cannot be read

    @property
    def is_empty(self) -> bool:
        return not (self.size or self.trouble)

    def content(self, most: int = MAX_ARCHIVE_BYTES) -> bytes:
        if self.trouble:
            raise ValueError(self.trouble)
        try:
            return self.read(min(most, self.size))
        except OSError as error:
            raise ValueError(f"unreadable: {self.origin}: {error.strerror or error}") from None


Parts = tuple[str, ...]
Tree = dict[Parts, File]


def list_tree(path: Path, zip_encoding: str = "", left_out: Collection[Path] = ()) -> Tree:
    if os.path.isdir(path):
        return dict(_walk(path.resolve(), (), {other.resolve() for other in left_out}))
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


def _walk(folder: Path, parts: Parts, left_out: set[Path]) -> Iterator[tuple[Parts, File]]:
    """A link to a folder is not followed, since it may lead to a classmate's work."""
    try:
        names = sorted(name for name in os.listdir(folder) if not CLUTTER.fullmatch(name))
    except OSError as error:
        origin = "/".join(parts) or folder.name
        yield (*parts, "*"), File(origin, trouble=f"unreadable: {origin}: {error.strerror}")
        return
    if not names:
        yield (*parts, "*"), File("/".join(parts))
    for name in names:
        path, here = folder / name, (*parts, plain_name(name))
        if path in left_out or os.path.exists(path / REPORT_RECORD):
            continue
        if not os.path.isdir(path):
            yield here, disk_file(path, "/".join(here))
        elif path.is_symlink() or len(here) > MAX_DEPTH:
            why = f"unreadable: {name} is a link to a folder, or is nested too deeply"
            yield (*here, "*"), File("/".join(here), trouble=why)
        else:
            yield from _walk(path, here, left_out)


def _archive_tree(source: Path | IO[bytes], name: str, prefix: str, encoding: str) -> Tree:
    tree: Tree = {}
    for member in _members(source, name, encoding):
        path, trouble = member.origin, ""
        parts = tuple(plain_name(part) for part in path.split("/") if part not in ("", ".", ".."))
        if ".." in path.split("/") or re.match("/|[A-Za-z]:/", path):
            trouble = f"unsafe: the member {path} points outside {name}"
        elif parts in tree:
            trouble = f"ambiguous: {name} holds {path} twice"
        kept = tuple(takewhile(lambda part: not CLUTTER.fullmatch(part), parts))
        if kept and (kept != parts or path.endswith("/")):
            tree[*kept, "*"] = File(prefix + "/".join(kept))
        elif kept:
            tree[parts] = member._replace(origin=prefix + "/".join(parts), trouble=trouble)
    return tree


def _members(source: Path | IO[bytes], name: str, encoding: str) -> list[File]:
    if name.lower().endswith((".rar", ".7z")):
        raise ValueError(f"unsupported: {name} is not a zip or a tar; use a zip")
    try:
        if re.search(r"(?i)\.(tgz|tar)\b", name) and not zipfile.is_zipfile(source):
            return list(_tar_members(source))
        try:  # macOS writes UTF-8 names without setting the flag that says so.
            return list(_zip_members(source, "utf-8"))
        except UnicodeDecodeError:
            return list(_zip_members(source, encoding))
    except UnicodeDecodeError:
        raise ValueError(f"unreadable: the names in {name} need another --zip-encoding") from None
    except Exception as error:  # Damage surfaces as many different exceptions.
        why = str(error).partition(":\n")[0]  # tarfile goes on to list each way that it tried.
        kind = "too large" if isinstance(error, OverflowError) else "corrupt"
        raise ValueError(f"{kind}: {name} cannot be read as a zip or a tar ({why})") from None


def _zip_members(source: Path | IO[bytes], encoding: str) -> Iterator[File]:
    # It closes its file once nothing can read from it.
    archive = zipfile.ZipFile(source, metadata_encoding=encoding or None)
    names = [member.orig_filename for member in archive.infolist()]
    # Some Windows tools part folders with "\". But until a Japanese or Chinese code page is
    # named, that same byte can be the second half of a letter.
    backslashes = encoding or any(re.search(r"[ -~]\\", name) for name in names)
    for name, member in zip(names, archive.infolist(), strict=True):
        path = name.replace("\\", "/") if backslashes else name
        yield File(path, member.file_size, partial(_unzip, archive, member))


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo, most: int) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(most + 1)[:most]  # Bounded, even if the header lies.
    except Exception as error:
        raise ValueError(f"corrupt: {member.filename} cannot be unpacked ({error})") from None


def _tar_members(source: Path | IO[bytes]) -> Iterator[File]:
    import tarfile  # Slow to import, and seldom needed.

    stream = source.open("rb") if isinstance(source, Path) else source
    stream.seek(0)
    with stream, tarfile.open(fileobj=stream) as archive:
        for member in archive:  # It can only be read in order, so read it now.
            if member.offset_data + member.size > MAX_ARCHIVE_BYTES:
                raise OverflowError(f"it unpacks to over {MAX_ARCHIVE_BYTES:,} bytes")
            content = archive.extractfile(member) if member.isfile() else None
            name = f"{member.name}/" if member.isdir() else member.name
            yield memory_file(name, content.read() if content else b"")
