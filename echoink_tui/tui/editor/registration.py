from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, cast

from echoink_tui.i18n import N_, _, ngettext
from echoink_tui.tui.editor.intents import EditNote, RenameNote
from echoink_tui.tui.home.offers import CardAction, HomeLine, HomeLines
from echoink_tui.tui.reader.reading import Reading
from echoink_tui.tui.registry import Action, Done, Registry
from echoink_tui.vault.names import is_note
from echoink_tui.workspace.drafts import unsaved_paths
from echoink_tui.writing.settings import Mode

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp
    from echoink_tui.tui.editor.pane import EditorPane
    from echoink_tui.writing.task import Kind

_NOTE, _WRITING = N_("Note"), N_("Writing")
_KINDS: dict["Kind", str] = {
    "rewrite": N_("Rewrite the selection or paragraph"),
    "expand": N_("Expand the selection or paragraph"),
    "continue": N_("Continue writing"),
    "translate": N_("Translate the selection or paragraph"),
}
_MODES: dict[Mode, str] = {
    "fast": N_("Use the Fast mode"),
    "quality": N_("Use the Quality mode"),
    "strict": N_("Use the Strict mode"),
}


def register(registry: Registry) -> None:
    registry.add(
        Action("note.new", _NOTE, N_("New note"), _new, "ctrl+n"),
        Action("note.daily", _NOTE, N_("Today's daily note"), _daily, "alt+d"),
        Action("note.edit", _NOTE, N_("Edit this note"), _edit_shown, when=_can_edit),
        Action("note.rename", _NOTE, N_("Rename or move"), _rename_shown, "alt+r", when=_shown),
        Action("note.resume", _NOTE, N_("Resume unsaved text"), _resume),
        _in_editor("editor.save", N_("Save"), lambda p: p.save(), "ctrl+s", N_("save")),
        _in_editor("editor.find", N_("Find in this note"), lambda p: p.action_find()),
        _in_editor("editor.undo", N_("Undo typing"), lambda p: p.area.undo()),
        _in_editor("editor.redo", N_("Redo typing"), lambda p: p.area.redo()),
        _in_editor("editor.close", N_("Stop editing"), lambda p: p.leave()),
        _in_editor(
            "writing.open",
            N_("Choose an action or give an instruction"),
            lambda pane: pane.open_assist(),
            "alt+e",
            N_("write"),
        ),
        *(_in_editor(f"writing.{k}", title, partial(_start, k)) for k, title in _KINDS.items()),
        *(_in_editor(f"writing.{m}", title, partial(_set_mode, m)) for m, title in _MODES.items()),
        _in_editor(
            "writing.understanding",
            N_("Show or hide the understanding of this note"),
            lambda pane: pane.understanding.toggle(),
            "alt+u",
            N_("understanding"),
        ),
        _in_editor(
            "writing.understand",
            N_("Refresh the understanding of this note"),
            lambda pane: pane.understanding.read_again(),
            "f5",
        ),
    )
    registry.handle(EditNote, _edit)
    registry.handle(RenameNote, _rename)
    registry.offer(CardAction(N_("Edit"), is_note, lambda app, path: _edit(app, EditNote(path))))
    registry.offer(
        CardAction(N_("Rename or move"), bool, lambda app, path: _rename(app, RenameNote(path)))
    )
    registry.offer(HomeLines(_home_lines))
    registry.on_start.append(_mention_drafts)


def _in_editor(
    name: str, title: str, run: Callable[["EditorPane"], Done], keys: str = "", hint: str = ""
) -> Action:
    def on_pane(app: "EchoInkApp") -> Done:
        return run(cast("EditorPane", app.side.content))

    def has_focus(app: "EchoInkApp") -> bool:
        focused = app.screen_stack[0].focused
        return _is_editing(app) and focused is not None and app.side in focused.ancestors

    group = _WRITING if name.startswith("writing") else _NOTE
    return Action(name, group, title, on_pane, keys, hint, has_focus, leads=True)


def _start(kind: "Kind", pane: "EditorPane") -> None:
    pane.assist.start(kind)


def _set_mode(mode: Mode, pane: "EditorPane") -> Done:
    pane.open_assist()
    return pane.assist.set_mode(mode)


def _is_editing(app: "EchoInkApp") -> bool:
    return bool(app.side.content and app.side.content.has_class("editor"))


def _shown(app: "EchoInkApp") -> str:
    if _is_editing(app):
        return cast("EditorPane", app.side.content).session.path
    return app.part(Reading).path or ""


def _can_edit(app: "EchoInkApp") -> bool:
    return is_note(_shown(app)) and not _is_editing(app)


def _edit_shown(app: "EchoInkApp") -> Done:
    return _edit(app, EditNote(_shown(app)))


def _rename_shown(app: "EchoInkApp") -> Done:
    return _rename(app, RenameNote(_shown(app)))


def _edit(app: "EchoInkApp", intent: EditNote) -> Done:
    from echoink_tui.tui.editor.notes import edit

    return edit(app, intent.path, intent.line)


def _rename(app: "EchoInkApp", intent: RenameNote) -> Done:
    from echoink_tui.tui.editor.notes import rename

    return rename(app, intent.path)


def _new(app: "EchoInkApp") -> Done:
    from echoink_tui.tui.editor.notes import new_note

    return new_note(app, _shown(app))


def _daily(app: "EchoInkApp") -> Done:
    from echoink_tui.tui.editor.notes import daily_note

    return daily_note(app)


def _resume(app: "EchoInkApp") -> Done:
    from echoink_tui.tui.editor.notes import resume

    return resume(app)


async def _home_lines(app: "EchoInkApp") -> list[HomeLine]:
    count = len(await unsaved_paths(app.workspace))
    text = ngettext("{count} note with unsaved text", "{count} notes with unsaved text", count)
    return [HomeLine(text.format(count=count), _resume)] if count else []


async def _mention_drafts(app: "EchoInkApp") -> None:
    if paths := await unsaved_paths(app.workspace):
        text = _("Unsaved text was kept for {paths}. Choose Resume unsaved text in the palette.")
        app.tell(text.format(paths=", ".join(paths[:3])))
