"""Changing a setting from outside the settings screen."""

from typing import TYPE_CHECKING

from echoink_tui.store.settings import Section

if TYPE_CHECKING:
    from echoink_tui.tui.app import EchoInkApp


async def keep_setting(app: "EchoInkApp", section: type[Section], name: str, value: object) -> None:
    """For all vaults, unless this one has a value of its own, which would hide the change."""
    for_vault = app.workspace.settings.is_overridden(section, name)
    await app.workspace.update_settings(section, for_vault=for_vault, **{name: value})
