"""EchoInk's own tools, in the groups by which they are switched."""

from echoink_tui.i18n import N_
from echoink_tui.resources.resource import BUILT_IN, Resource

NOTES = Resource(
    "bundle", "knowledge-base", BUILT_IN, N_("Search and read notes, links and health")
)
MEMORY = Resource("bundle", "memory", BUILT_IN, N_("Search memories and past conversations"))
BUNDLES = {
    NOTES: ("search_notes", "read_note", "backlinks", "outline", "health"),
    MEMORY: ("recall", "search_conversations"),
}
