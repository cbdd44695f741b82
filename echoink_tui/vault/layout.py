"""The folders and files of a vault that keeps a wiki. A plain vault has none of them."""

import re
from dataclasses import dataclass

from echoink_tui.i18n import N_
from echoink_tui.store.settings import Section, setting

PAGE_FOLDERS = ("wiki/", "projects/")
INDEX_NAMES = ("index", "readme", "00-索引", "索引")
REPORT = re.compile(r"outputs/(?:.*/)?kb-(check|maintenance)-(\d{4}-\d\d-\d\d)[^/]*\.md")


@dataclass(frozen=True)
class WikiSettings(Section):
    key = "wiki"
    title = N_("Wiki")

    rules_file: str = setting(
        "LLM-WIKI.md", N_("The note that tells agents how this vault's wiki is kept.")
    )


def is_index_page(path: str) -> bool:
    return path.rpartition("/")[2].lower().removesuffix(".md") in INDEX_NAMES
