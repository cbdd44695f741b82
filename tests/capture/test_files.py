import os

import pytest

from echoink_tui.capture.sources import find_sources, identity
from tests.support.cli import echoink

PDF = b"%PDF-1.7\n\x00\xff"


def test_files_are_copied_as_they_are_and_never_overwritten(vault, tmp_path, capture):
    source, stored = tmp_path / "My: notes.md", {}
    for data in (b"\xef\xbb\xbfone\r\n\xff", b"two"):
        source.write_bytes(data)
        stored[capture(source.as_uri()).path] = data
    assert [*stored] == ["raw/articles/files/My notes.md", "raw/articles/files/My notes (2).md"]
    assert {path: (vault / path).read_bytes() for path in stored} == stored


def test_a_download_is_named_by_its_type_and_known_by_its_content(vault, site, tmp_path, capture):
    job = capture(site.serve("/pdf/2401.00001v2", PDF, "application/octet-stream"))
    assert job.path == "raw/attachments/2401.00001v2.pdf"
    assert (vault / job.path).read_bytes() == PDF
    (tmp_path / "copy.pdf").write_bytes(PDF)
    again = capture(tmp_path / "copy.pdf")
    assert (again.state, again.path) == ("known", job.path)


def test_a_servers_file_name_stays_in_its_folder(site, capture):
    url = site.serve("/d", PDF, "application/pdf", content_disposition='a; filename="../../.x.pdf"')
    assert capture(url).path == "raw/attachments/x.pdf"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "No such file"),
        (os.mkdir, "is not a file"),
        (os.mkfifo, "is not a file"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: (path.touch(), os.truncate(path, 101 << 20)), "limit of 100 MiB"),
    ],
)
def test_a_bad_file_gives_its_cause(vault, tmp_path, capture, make, cause):
    make(tmp_path / "source")
    assert cause in capture(tmp_path / "source").detail
    assert not any(vault.iterdir())


def test_sources_are_found_in_pasted_text():
    text = (
        "看看：https://a.test/x，还有 (https://b.test/y_(z)).\n'/a b.pdf' /c\\ d.txt\nmy file.pdf"
    )
    assert find_sources(text) == [
        *("https://a.test/x", "https://b.test/y_(z)", "/a b.pdf", "/c d.txt", "my file.pdf")
    ]


def test_a_wechat_address_is_known_without_its_share_marks():
    article = "https://mp.weixin.qq.com/s?__biz=A&mid=1&idx=1&sn=f"
    assert identity(f"{article}&chksm=9&scene=21#rd") == identity(article)
    assert identity(article.replace("idx=1", "idx=2")) != identity(article)


def test_many_files_at_once_in_a_fresh_process(vault, tmp_path):
    files = [tmp_path / f"{number}.txt" for number in range(12)]
    for file in files:
        file.write_text(file.name)
    done = echoink("capture", *files, "--vault", vault)
    assert (done.returncode, len(list(vault.rglob("*.txt")))) == (0, 12), done.stderr
