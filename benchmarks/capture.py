"""`echoink capture` against a loopback server, as a whole process, beside trafilatura's command."""

import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import ECHOINK, process_seconds, row
from benchmarks.ranking import against_peer
from tests.capture.pages import PROSE, article
from tests.capture.site import picture, running_site

RUNS = 3
SECTION = (
    f"<h2>Part {{0}}</h2><p>{{0}}: {PROSE} <a href='/{{0}}'>More</a></p><pre>bake({{0}})</pre>"
    "<ul><li>Flour</li><li>Water</li></ul>"
)


def capture(sources, notes_in_raw=0):
    with tempfile.TemporaryDirectory() as folder:
        raw = Path(folder, "vault", "raw")
        raw.mkdir(parents=True)
        for number in range(notes_in_raw):
            (raw / f"{number}.md").write_text(f"---\nsource: https://a.test/{number}\n---\n{PROSE}")
        command = (*ECHOINK, "capture", "--vault", raw.parent)
        return process_seconds(*command, *sources, env={"HOME": folder})


def peer(source):
    """It saves no images and no file, so it has less to do."""
    options = ("--markdown", "--with-metadata", "--images", "--links")
    return process_seconds(
        Path(sys.executable).with_name("trafilatura"), *options, input=source.encode()
    )


def median(work, *arguments):
    return statistics.median(work(*arguments) for _run in range(RUNS))


def main():
    def page(sections, extra=""):
        return article("".join(map(SECTION.format, range(sections))) + extra)

    print("| Work | echoink capture | trafilatura, from stdin |\n|---|---:|---:|")
    with running_site() as site:
        for sections in (50, 500, 5_000):
            html = page(sections)
            ours = median(capture, [site.serve("/page", html)])
            work, theirs = f"a page of {len(html) // 1000:,} kB", median(peer, html)
            row(work, f"{ours:.2f} s", f"{theirs:.2f} s")
            against_peer(f"capture {work}", ours, theirs, "trafilatura")
        images = (site.serve(f"/{n}.png", picture((n, 0, 0)), "image/png") for n in range(100))
        gallery = site.serve("/gallery", page(50, "".join(f"<img src='{url}'>" for url in images)))
        several = [site.serve(f"/{number}", page(50 + number)) for number in range(20)]
        pdf = site.serve("/a.pdf", b"%PDF-" + bytes(50 << 20), "application/pdf")
        for work, *arguments in (
            ("a page with 100 images", [gallery]),
            ("20 pages at once", several),
            ("a PDF of 50 MiB", [pdf]),
            ("a page, with 10,000 notes in raw/", several[:1], 10_000),
        ):
            row(work, f"{capture(*arguments):.2f} s", "")
