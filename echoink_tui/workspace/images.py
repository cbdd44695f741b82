"""Images for agents: scaled copies, and pictures from the clipboard."""

import hashlib
import io
from base64 import b64encode
from datetime import datetime
from pathlib import Path, PurePosixPath

from echoink_tui.changes.writing import write_file
from echoink_tui.errors import EchoInkError
from echoink_tui.harness.conversations import IMAGES_FOLDER
from echoink_tui.i18n import _
from echoink_tui.protocol.requests import Attachment
from echoink_tui.store.home import VaultHome
from echoink_tui.store.paths import private_dir, write_private
from echoink_tui.vault.obsidian import obsidian_settings

ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp")
MOST_IMAGES = 8
_MOST_BYTES = 10 * 2**20
_LONGEST_EDGE = 1568  # the larger providers scale anything bigger down themselves


def image_attachment(home: VaultHome, file: Path, label: str, *, saved: bool = True) -> Attachment:
    """The copy is upright, fits the models, and has none of the original's metadata.

    For a conversation that is not `saved`, it stays in memory.
    """
    from PIL import Image, ImageOps

    if file.stat().st_size > _MOST_BYTES:
        raise EchoInkError(
            _("{path} is over the limit of 10 MiB for an image.").format(path=label),
            _("Attach a smaller copy."),
        )
    output = io.BytesIO()
    try:
        with Image.open(file) as original:
            kind = "jpeg" if original.format in ("JPEG", "MPO") else "png"
            original.thumbnail((_LONGEST_EDGE, _LONGEST_EDGE))
            upright = ImageOps.exif_transpose(original)
            upright.convert("RGBA" if upright.has_transparency_data else "RGB").save(output, kind)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise EchoInkError(
            _("{path} cannot be read as an image.").format(path=label),
            _("Save it again as PNG or JPEG."),
        ) from error
    data = output.getvalue()
    if not saved:
        return Attachment("image", label, mime=f"image/{kind}", data=b64encode(data).decode())
    copy = private_dir(home.data, IMAGES_FOLDER) / f"{hashlib.sha256(data).hexdigest()[:32]}.{kind}"
    write_private(copy, data)
    return Attachment("image", label, path=str(copy), mime=f"image/{kind}")


def paste_from_clipboard(home: VaultHome) -> list[str]:
    """Save the clipboard's picture into the vault, and give its path or those of copied files."""
    from PIL import ImageGrab

    try:
        grabbed = ImageGrab.grabclipboard()
    except (NotImplementedError, OSError) as error:
        raise EchoInkError(
            _("The clipboard cannot be read here."),
            _("On Linux, install wl-clipboard or xclip. Over SSH, type the image's path."),
        ) from error
    if grabbed is None or isinstance(grabbed, list):
        return grabbed or []
    output = io.BytesIO()
    grabbed.save(output, "png")
    # Obsidian's "./" means beside the note; a chat has no note, so that is the vault's root.
    folder = str(obsidian_settings(home, "app.json").get("attachmentFolderPath", "")).strip("/")
    name = f"Pasted image {datetime.now():%Y%m%d%H%M%S%f}"[:-3] + ".png"
    path = (PurePosixPath(folder) / name).as_posix()
    write_file(home, path, output.getvalue(), seen=None)
    return [path]
