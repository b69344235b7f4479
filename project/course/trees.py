"""List a folder or a zip as one kind of tree, whose files are read only on demand.

Nothing is extracted, so a zip member has nowhere to land.
"""

import io
import os
import re
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

MAX_ZIP_BYTES = 50_000_000
MAX_ZIP_MEMBERS = 5_000
MAX_DEPTH = 8
CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|node_modules|venv")

Parts = tuple[str, ...]
Tree = dict[Parts, Callable[[], bytes] | None]  # None marks a folder.


def list_tree(path: Path, ignore: Path | None = None) -> Tree:
    if not path.is_dir():
        return zip_tree(_head(path), path.name)
    tree: Tree = {}
    skipped = ignore and ignore.resolve()
    for folder, folders, names in os.walk(path, followlinks=True):
        here = Path(folder)
        parts = here.relative_to(path).parts
        wanted = [n for n in folders if not CLUTTER.fullmatch(n) and len(parts) < MAX_DEPTH]
        folders[:] = [name for name in wanted if (here / name).resolve() != skipped]
        tree.update({(*parts, name): None for name in folders})
        for name in names:
            if not CLUTTER.fullmatch(name) and (here / name).is_file():
                tree[(*parts, name)] = partial(_head, here / name)
    return tree


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(min(path.stat().st_size, MAX_ZIP_BYTES) + 1)


def zip_tree(data: bytes, name: str) -> Tree:
    if len(data) > MAX_ZIP_BYTES:
        raise ValueError(f"too large: {name} is over {MAX_ZIP_BYTES:,} bytes")
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except Exception as error:  # Damage surfaces as many different exceptions.
        raise ValueError(f"corrupt: {name} cannot be read as a zip ({error})") from None
    members = archive.infolist()
    if len(members) > MAX_ZIP_MEMBERS:
        raise ValueError(f"too large: {name} has over {MAX_ZIP_MEMBERS:,} members")
    if sum(member.file_size for member in members) > MAX_ZIP_BYTES:
        raise ValueError(f"too large: {name} unpacks to over {MAX_ZIP_BYTES:,} bytes")
    tree: Tree = {}
    for member in members:
        path = _member_name(member).replace("\\", "/")
        parts = tuple(part for part in path.split("/") if part not in ("", "."))
        if ".." in parts or re.match("/.|[A-Za-z]:", path):
            raise ValueError(f"unsafe: the member {path} points outside {name}")
        if tree.get(parts):
            raise ValueError(f"ambiguous: {name} holds {path} twice")
        if parts and not any(map(CLUTTER.fullmatch, parts)):
            tree[parts] = None if path.endswith("/") else partial(_unpack, archive, member)
    return tree


def _member_name(member: zipfile.ZipInfo) -> str:
    try:  # macOS writes UTF-8 names without setting the flag that says so.
        return member.filename.encode("cp437").decode("utf-8")
    except UnicodeError:
        return member.filename


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)  # bounded, even if the header lies
    except Exception as error:
        raise ValueError(f"corrupt: {member.filename} cannot be unpacked ({error})") from None
