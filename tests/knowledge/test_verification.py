import pytest

from echoink_tui.knowledge.library import Library
from echoink_tui.knowledge.remit import Remit
from echoink_tui.knowledge.staging import Edit
from echoink_tui.knowledge.verification import Place, verify
from tests.knowledge.support import BITTER, BREAD, GAIWAN, KETTLES, TEA, make_wiki, page
from tests.support.notes import indexed

PORCELAIN = "白瓷不吸味，所以一只盖碗可以泡任何一种茶。"
FORMS = [
    "> {quote}\n> — [[{source}]]",
    "> {quote}\n>\n> — [[{source}.md|the source]]",
    "> {quote}\n> -- [[{source}]]",
    "> {quote}\n> - [[{source}]]",
    "> {quote}\n> ——[[{source}]]",
    "> {quote}\n> [[{source}]]",
    "> {quote}\n> ([[{source}]])",
    "> {quote}\n> — *[[{source}#Heading]]*, p. 3",
    "> {quote}\n> — A. Writer, [[{source}]] (part 2)",
    "> {quote}\n> **Source:** [[{source}]]",
    "> {quote}\n> 来源：[[{source}]]",
    "> {quote}\n> — [the source](../{source}.md)",
    "> {quote}\n> — `{source}.md`",
    "> {quote}\n> — {source}.md",
    "> {quote}\n— [[{source}]]",
    "> {quote} [[{source}]]",
    "> {quote}\n> — [[{source}]] in the section on heat",
    "> {quote}\n> — [[{source}]]\n>\n> — [[Kettles]]\n\n> A saying that nobody owns.",
    "> {quote}\n\n— [[{source}]]",
    "> {quote}\n\nSource: [[{source}]]",
    "> {quote} — [[{source}]]",
    "> {quote} ([[{source}]])",
    '> "{quote}" [[{source}]]',
    "> “{quote}” — A. Writer, [[{source}]]",
    "> *{quote}*  \n> — [[{source}]]",
    ">{quote}\r\n>— [[{source}]]\r",
    "> [!quote]\n> {quote}\n> — [[{source}]]",
    "> [!quote] From [[{source}]]\n> {quote}",
    "> 来源：[[{source}]]\n> {quote}",
    "As [[{source}]] puts it:\n\n> {quote}",
    "- A point.\n  > {quote}\n  > — [[{source}]]",
    "1. > {quote}\n   > — [[{source}]]",
    'It says "{quote}" ([[{source}]]).',
    "- 原文说「{quote}」。来源：[[{source}]]",
    "[[{source}]] says “{quote}”.",
    '| Heat | "{quote}" | [[{source}\\|source]] |',
    "> {quote}[^1]\n\n[^1]: [[{source}]]",
    "> {quote}\n> — [[{source}]]\nAnd a remark of mine.",
]


@pytest.fixture
def check(vault):
    opened = indexed(make_wiki(vault, {"raw/bread.md": BREAD, "raw/盖碗.md": GAIWAN}))

    def check(files, remit=None):
        def edit(path, text):
            before = (vault / path).read_bytes() if (vault / path).exists() else None
            return Edit(path, before, text and text.encode())

        opened.catch_up()
        edits = [edit(*file) for file in files.items()]
        return verify(opened, Library(opened), edits, remit or Remit())

    return check


def kinds(verdict):
    return [problem.kind for problem in verdict.problems]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_citation_is_checked_in_both_languages(check, form):
    for quote, false, source in [
        (BITTER, BITTER.replace("80", "90"), "raw/tea"),
        (PORCELAIN, PORCELAIN.replace("不", "很"), "raw/盖碗"),
    ]:
        honest, invented = (
            check(
                {
                    "wiki/New.md": "# New\n\nA claim.\n\n"
                    + form.format(quote=q, source=source)
                    + "\n"
                }
            )
            for q in (quote, false)
        )
        assert (honest.problems, honest.evidence) == ([], {f"{source}.md": {"wiki/New.md"}})
        assert (kinds(invented), invented.evidence) == (["not_found", "no_evidence"], {})


def test_quotes_that_follow_each_other_keep_their_own_sources(check):
    starter = "A starter is ready when it has doubled"
    for text in (
        "> {}\n> — [[raw/tea]]\n> {}\n> — [[raw/bread]]\n",
        "> {}\n> — [[raw/tea]]\n\n> {}\n> — [[raw/bread]]\n",
        "> 来源：[[raw/tea]]\n> {}\n\n> 来源：[[raw/bread]]\n> {}\n",
        '"{}" ([[raw/tea]]) but "{}" ([[raw/bread]]).\n',
        '[[raw/tea]] says "{}", and [[raw/bread]] says "{}".\n',
    ):
        honest = check({"wiki/New.md": text.format(BITTER, starter)})
        assert (honest.problems, set(honest.evidence)) == ([], {"raw/tea.md", "raw/bread.md"})
        swapped = check({"wiki/New.md": text.format(starter, BITTER)})
        assert kinds(swapped) == ["not_found", "not_found", "no_evidence"]


@pytest.mark.parametrize(
    "text",
    [
        "Some long words that say nothing of any source at all.\n",
        "- Plenty of filler words stand here beside a link. [[raw/tea]]\n",
        "# Tea\n\n[[raw/tea]]\n",
        page("Green tea"),
        page("Water for tea, and how hot it should be"),
        f"Prose.\n\n```\n{page()}```\n",
        f"Prose.\n\n%%\n{page()}%%\n",
        f"Prose.\n\n<!--\n{page()}-->\n",
        f"---\nnote: |\n  > {BITTER}\n  > — [[raw/tea]]\n---\nProse.\n",
        page("A kettle with a narrow spout pours slowly", "Kettles"),
        f"Prose.\n\n> {BITTER}\n",
    ],
)
def test_a_new_page_of_prose_needs_real_evidence(check, text):
    verdict = check({"wiki/New.md": text})
    assert (kinds(verdict), verdict.evidence) == (["no_evidence"], {})


@pytest.mark.parametrize("name", ["wiki/tea/index.md", "wiki/tea/README.md", "projects/00-索引.md"])
def test_the_name_of_an_index_does_not_excuse_prose(check, name):
    assert kinds(check({name: "Invented facts about tea, at some length. " * 9})) == ["no_evidence"]


@pytest.mark.parametrize(
    "marks", ["Use `%%` here.", "```\n%%\n```", "Use `<!--` and `-->`.", "5%% up"]
)
def test_a_stray_comment_mark_hides_no_quote_from_the_check(check, marks):
    text = f"{page()}\n{marks}\n\n{page('Green tea cures every known disease')}\n{marks}\n"
    assert kinds(check({"wiki/New.md": text})) == ["not_found"]


def test_a_list_of_links_needs_no_evidence(check):
    hub = "# Tea\n\nPages about tea:\n\n- [[Kettles]] — what to boil the water in\n"
    assert check({"wiki/Hub.md": hub}).problems == []


def test_paragraphs_without_a_citation_are_marked(check):
    loose = "\n## More\n\nOolong is best when the water has just come off the boil.\n"
    verdict = check({"wiki/Tea.md": page() + loose})
    assert (verdict.problems, verdict.uncited) == ([], [Place("wiki/Tea.md", 10)])


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"wiki/Kettles.md": None}, ["deleted"]),
        ({"wiki/Kettles.md": "# Kettles\n"}, ["gutted"]),
        ({"wiki/Kettles.md": f"<!--\n{KETTLES}-->\n"}, ["gutted"]),
        ({"wiki/Kettles.md": "Unrelated filler goes on and on. " * 20}, ["gutted"]),
        ({"wiki/Kettles.md": KETTLES.replace("> — [[raw/kettles]]\n", "")}, ["citations_lost"]),
        ({"wiki/Kettles.md": KETTLES.replace("twenty", "ninety")}, ["not_found"]),
        ({"wiki/index.md": "# Wiki\n\n- Kettles\n"}, ["entries_lost"]),
        ({"wiki/kettles 2.md": page()}, ["twin"]),
        ({"wiki/Tea.md": page(), "wiki/Tea (1).md": page()}, ["twin"]),
        ({"wiki/Tea.md": page() + "\nSee [[Nowhere]].\n"}, ["broken_link"]),
        ({"wiki/Tea.md": page() + "\nSee [[Oolong]].\n", "wiki/Oolong.md": page()}, []),
        ({"wiki/Kettles.md": KETTLES.replace("slowly enough", "gently") + "\n" + page()}, []),
        ({"wiki/DDR 5.md": page()}, []),
    ],
)
def test_pages_may_grow_but_not_be_lost(check, files, expected):
    assert kinds(check(files)) == expected


def test_faults_that_a_page_had_already_are_not_the_run_s(check, vault):
    old = page("Words that were never in the source") + "\n[[Nowhere]]\n"
    (vault / "wiki/Tea.md").write_text(old)
    verdict = check({"wiki/Tea.md": old + "\n" + page()})
    assert (verdict.problems, verdict.quotes) == ([], 1)


def test_what_a_changed_source_no_longer_says_may_go(check, vault):
    (vault / "wiki/Tea.md").write_text(page())
    (vault / "raw/tea.md").write_text(TEA.replace("80", "70"))
    verdict = check({"wiki/Tea.md": page(BITTER.replace("80", "70"))})
    assert (verdict.problems, verdict.evidence) == ([], {"raw/tea.md": {"wiki/Tea.md"}})


def test_a_required_note_keeps_every_word(check):
    remit = Remit(("notes/Plans.md",), required="notes/Plans.md")
    assert check({"notes/Plans.md": "Buy more tea.\n\nDone.\n"}, remit).problems == []
    assert kinds(check({"notes/Plans.md": "Buy tea.\n\nDone.\n"}, remit)) == ["gutted"]
    assert kinds(check({}, remit)) == ["not_written"]
