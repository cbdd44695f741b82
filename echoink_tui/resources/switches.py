"""Where each resource is on. Switches belong to the vault, never to an agent's own settings."""

from echoink_tui.resources.documents import BINDINGS, texts
from echoink_tui.resources.resource import SCOPES, Resource
from echoink_tui.store.home import VaultHome


class Switches:
    """As the file stood when this was made."""

    def __init__(self, home: VaultHome) -> None:
        self._bindings = {str(binding.get("ref")): binding for binding in BINDINGS.read(home)}

    def own_scopes(self, resource: Resource) -> tuple[str, ...]:
        binding = self._bindings.get(resource.ref, {})
        if str(binding.get("enabled")).lower() == "false":
            return ()
        scopes = texts(binding["scopes"]) if "scopes" in binding else resource.scopes
        return tuple(scope for scope in resource.switchable if scope in scopes)

    def is_on(self, resource: Resource, scope: str) -> bool:
        """A plugin's switch also holds for all that it brings."""
        plugin_is_on = resource.plugin is None or self.is_on(resource.plugin, scope)
        return plugin_is_on and scope in self.own_scopes(resource)


def switch(home: VaultHome, resource: Resource, scope: str, on: bool) -> None:
    with BINDINGS.changing(home) as bindings:
        before = Switches(home).own_scopes(resource)
        after = [s for s in SCOPES if (on if s == scope else s in before)]
        known = [binding for binding in bindings if binding.get("ref") == resource.ref]
        if not known:
            bindings += (known := [{"ref": resource.ref}])
        known[-1] |= {"scopes": after, "enabled": bool(after)}
