"""A small wiki, the words of an honest digest, and a channel to run commands in."""

import io
import json
import zipfile
from contextlib import asynccontextmanager

from echoink_tui.workspace.workspace import open_workspace
from tests.support.notes import write_notes

TEA = """\
---
title: Water for tea
---
# Water for tea, and how hot it should be

Green tea turns bitter in water above **80 degrees**, while black tea
needs a full boil. It is unsafe to store wet leaves in a sealed tin.

Use 2.5 grams of leaf for each cup that you mean to pour.
"""
BREAD = "# Bread\n\nA starter is ready when it has doubled and smells of yoghurt.\n"
GAIWAN = "# 盖碗\n\n白瓷不吸味，所以一只盖碗可以泡任何一种茶。水只注到七八分满。\n"
KETTLES = """\
# Kettles

A kettle with a narrow spout pours slowly enough to keep the leaves in place, and one made of
iron holds its heat through several infusions, which matters most for dark and roasted teas.

> An iron kettle keeps water near the boil for twenty minutes.
> — [[raw/kettles]]
"""
WIKI = {
    "LLM-WIKI.md": "---\nlanguage: en\nprotected_paths: [wiki/mine]\n---\nKeep pages short.\n",
    "wiki/index.md": "# Wiki\n\n- [[Kettles]]\n",
    "wiki/Kettles.md": KETTLES,
    "wiki/mine/Opinions.md": "Mine alone.\n",
    "raw/tea.md": TEA,
    "notes/Plans.md": "Buy more tea.\n",
    "outputs/.ingest-tracker.md": "",
}
KETTLE_SOURCE = "An iron kettle keeps water near the boil for twenty minutes.\n"
BITTER = "Green tea turns bitter in water above 80 degrees"
STARTER = "A starter is ready when it has doubled"
DIGEST = "Digest these sources"
MENDING = "Code checked your edits"


def page(quote=BITTER, source="raw/tea", title="Tea"):
    return f"# {title}\n\nThe heat of the water matters.\n\n> {quote}\n> — [[{source}]]\n"


def write(path, text):
    return {"write": str(path), "text": text}


def make_wiki(folder, files=None):
    """`raw/tea.md` is pending, and `raw/kettles.md` is digested."""
    from echoink_tui.vault.fingerprints import fingerprint

    entry = {
        "fingerprint": fingerprint("raw/kettles.md", KETTLE_SOURCE.encode()),
        "evidencePaths": ["wiki/Kettles.md"],
    }
    registry = json.dumps({"schemaVersion": 1, "entries": {"raw/kettles.md": entry}})
    books = {"raw/kettles.md": KETTLE_SOURCE, "outputs/.raw-digest-registry.json": registry}
    write_notes(folder, WIKI | books | (files or {}))
    return folder


def tree(folder):
    files = (file for file in folder.rglob("*") if not file.is_dir())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def registry(folder):
    return json.loads((folder / "outputs/.raw-digest-registry.json").read_bytes())["entries"]


@asynccontextmanager
async def channel(vault, agent="builtin", *, attended=False):
    command = getattr(agent, "command", None)
    async with open_workspace(vault, agent_command=command) as workspace:
        workspace.harness.attended = attended
        conversation = await workspace.conversations.channel("knowledge")
        conversation.configure(agent="custom" if command else agent)
        yield workspace, conversation


def pdf(*pages):
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for lines in pages:
        stream = "BT /F1 12 Tf 14 TL 40 700 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
        objects.append(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents {len(objects)} 0 R"
            "/Resources<</Font<</F1 3 0 R>>>>>>"
        )
    kids = " ".join(f"{5 + 2 * number} 0 R" for number in range(len(pages)))
    objects[1] = f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"
    body = "".join(f"{n} 0 obj\n{item}\nendobj\n" for n, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def docx(body):
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w") as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)
    return output.getvalue()


def png():
    from PIL import Image

    output = io.BytesIO()
    Image.new("RGB", (8, 8), "red").save(output, "png")
    return output.getvalue()
