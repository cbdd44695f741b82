"""Says in words what a difference of lines shows badly."""

from echoink_tui.i18n import _
from echoink_tui.plaintext import one_line
from echoink_tui.vault.properties import read_frontmatter

_LONGEST_VALUE = 120


def property_remarks(path: str, old: str | None, new: str | None) -> list[str]:
    """One for each property of a note that was added, removed or changed."""
    if not (old and new and path.lower().endswith(".md")):
        return []
    before, after = read_frontmatter(old), read_frontmatter(new)
    if after.error and not before.error:
        return [_("The properties can no longer be read: {error}").format(error=after.error)]
    if before.error:
        return []
    remarks = []
    for name in before.values | after.values:
        was, now = before.values.get(name), after.values.get(name)
        if was != now:
            form = _("Property {name}: {old} → {new}")
            if was is None or now is None:
                form = (
                    _("New property {name}: {new}") if was is None else _("Removed property {name}")
                )
            remarks.append(form.format(name=one_line(name), old=_value(was), new=_value(now)))
    return remarks


def _value(value: object) -> str:
    text = one_line(", ".join(map(str, value)) if isinstance(value, list) else str(value))
    return f"{text[:_LONGEST_VALUE]}…" if len(text) > _LONGEST_VALUE else text or _("(empty)")
