"""Make a zip for a platform to take. The same files always give the same bytes."""

import io
import stat
import zipfile


def zip_bytes(files: dict[str, bytes]) -> bytes:
    """A file that begins with "#!" may be run once it is unpacked."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            mode = 0o755 if content.startswith(b"#!") else 0o644
            member.create_system = 3  # Unix, or else the mode is ignored
            member.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return data.getvalue()
