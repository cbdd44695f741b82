"""Makes small vaults."""

from echoink_tui.store.home import find_home
from echoink_tui.vault.vault import Vault


def write_notes(folder, files):
    for path, content in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def indexed(folder, files=None):
    write_notes(folder, files or {})
    vault = Vault(find_home(folder))
    vault.catch_up()
    return vault
