"""The palette's way to the weekly reviews, and their dashboards in a browser."""

from echoink_tui.i18n import N_
from echoink_tui.tui.app import EchoInkApp
from echoink_tui.tui.reader.offers import FileViewer
from echoink_tui.tui.registry import Action, Done, Registry


def register(registry: Registry) -> None:
    registry.add(Action("reviews.list", N_("Knowledge"), N_("Weekly reviews"), _list))
    registry.offer(FileViewer(_is_dashboard, _browse))


def _list(app: EchoInkApp) -> Done:
    from echoink_tui.tui.reports.listing import list_reviews

    return list_reviews(app)


def _is_dashboard(path: str) -> bool:
    if not path.endswith(".html"):
        return False
    from echoink_tui.reports.weekly import review_at

    return review_at(f"{path.removesuffix('.html')}.md") is not None


def _browse(app: EchoInkApp, path: str) -> Done:
    from echoink_tui.tui.reader.outside import open_in_browser

    return open_in_browser(app, path)
