"""The parts of writing that need no agent: targets, replies, flags and daily notes."""

import json
from dataclasses import replace
from datetime import datetime

import pytest

from echoink_tui.errors import EchoInkError
from echoink_tui.writing.daily import daily_path, daily_text, format_moment
from echoink_tui.writing.facts import flag_changes
from echoink_tui.writing.replies import result_of
from echoink_tui.writing.task import task_at
from echoink_tui.writing.understanding import read_understanding
from tests.support.notes import indexed

NOTE = "---\na: b\n---\nOne\ntwo.\n# Head\nThree.\n\n四。"


@pytest.mark.parametrize(
    ("at", "paragraph"),
    [("two", "One\ntwo."), ("Head", "# Head"), ("ree", "Three."), ("。", "四。")],
)
def test_without_a_selection_the_paragraph_is_meant(at, paragraph):
    assert task_at("rewrite", NOTE, NOTE.index(at), NOTE.index(at)).original == paragraph


def test_nothing_or_too_much_is_refused():
    with pytest.raises(EchoInkError, match="no text"):
        task_at("expand", "a\n\nb", 2, 2)
    with pytest.raises(EchoInkError, match="limit is 4,000"):
        task_at("rewrite", "x" * 4001, 0, 4001)


@pytest.mark.parametrize(
    ("note", "reply", "fitted"),
    [
        ("Go.", "Now.", " Now."),
        ("Go ", "\non\n", "on"),
        ("去。", "好", "好"),
        ("Go.", "\n\nB", "\n\nB"),
    ],
)
def test_new_text_gets_the_spaces_that_its_place_needs(note, reply, fitted):
    assert task_at("continue", note, 0, len(note)).fitted(reply) == fitted


def test_a_selections_own_spaces_stay():
    assert task_at("rewrite", "a b\nc", 1, 4).fitted("\nB") == " B\n"


@pytest.mark.parametrize(
    "reply",
    [
        "Sure!\n<result>Text.</result>\nHope it helps.",
        "<think>I could say <result>No.</result></think><result>Text.</result>",
        "Here is the rewritten passage:\n\n```markdown\nText.\n```",
        "好的，以下是改写后的内容：\nText.",
        "<result>> Text.</result>",
    ],
)
def test_packaging_is_removed(reply):
    assert result_of(reply, "Words.") == "Text."


@pytest.mark.parametrize(
    "text", ["```\ncode\n```", "> A quotation.", "Here is the recipe:\nFlour."]
)
def test_what_the_original_had_is_no_packaging(text):
    assert result_of(text, text) == text


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("<think>Hm", "no text"),
        ("<result>Half", "cut short"),
        ("<result>A</result><result>B</result>", "several versions"),
        ("**Version 1**: A\n**Version 2**: B", "several versions"),
    ],
)
def test_an_unusable_reply_is_refused(reply, cause):
    with pytest.raises(EchoInkError, match=cause):
        result_of(reply, "Words.")


@pytest.mark.parametrize(
    ("before", "after", "flags"),
    [
        ("It cost 1,200 yen.", "The price: １２００ yen.", []),
        ("Up 5% to -3.", "Up 5 to 3.", ["+5", "+3", "-5%", "--3"]),
        ("See [[Kyoto|it]], https://a.test/x.", "See [[Kyoto]].", ["-https://a.test/x"]),
        ("We met Aiko in Nara.", "Aiko met us in Osaka, by JR.", ["+Osaka", "+JR", "-Nara"]),
        ("共三十人读《论语》", "共40人读《孟子》", ["+40", "+《孟子》", "-三十", "-《论语》"]),
        ("李明说价格会涨。", "王芳说价格会涨。", ["+王芳", "-李明"]),
        ("李明说价格会涨。", "据李明介绍，价格将上涨。", []),
        ("王小明表示同意。", "王小红表示同意。", ["+王小红", "-王小明"]),
        ("我问了张教授和老刘。", "我请教了周教授，也问了老刘。", ["+周教授", "-张教授"]),
        ("这很有效。", "作者高建国认为，这很有效。", ["+高建国"]),
        ("国王带着行李。", "于是他紧张地陈述了周三的主张，高度认为方案可行。", []),
        ("First go. Then rest.", "1. Walk\n2. Sleep", []),
    ],
)
def test_numbers_links_and_names_are_flagged(before, after, flags):
    assert ["-+"[flag.appeared] + flag.text for flag in flag_changes(before, after, "")] == flags


def test_an_understanding_outlives_small_edits_only():
    note = "\n\n".join(f"Paragraph {number} of a long walk through town." for number in range(60))
    known = read_understanding("<theme>Walks</theme>", note)
    edited = note.replace("Paragraph 7 ", "Part 7 ")
    assert [known.freshness(text) for text in (note, edited, note.upper(), note[:900])] == [
        *("fresh", "reusable", "stale", "stale")
    ]
    assert replace(known, at=0).freshness(edited) == "stale"


def test_moment_formats():
    when = datetime(2027, 1, 3, 14, 5)
    assert format_moment("YYYY/MMMM/[Day] Do ddd YY-M-DD hh:mm A", when) == (
        "2027/January/Day 3rd Sun 27-1-03 02:05 PM"
    )
    assert format_moment("gggg-[W]ww GGGG-[W]WW Q DDDD", when) == "2027-W02 2026-W53 1 003"


def test_the_daily_note_follows_the_vaults_settings(vault):
    settings = {"folder": "/Days/", "format": "YYYY/MM-DD", "template": "T/Day"}
    files = {
        ".obsidian/daily-notes.json": json.dumps(settings),
        "T/Day.md": "# {{title}} {{date}} {{ date:dddd }} {{time}} {{other}}",
    }
    notes, now = indexed(vault, files), datetime(2027, 1, 3, 14, 5)
    path = daily_path(notes, now)
    assert (path, daily_text(notes, path, now)) == (
        *("Days/2027/01-03.md", "# 01-03 2027-01-03 Sunday 14:05 {{other}}"),
    )
