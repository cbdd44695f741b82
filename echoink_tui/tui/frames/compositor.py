"""A compositor that renders only the cells that have changed and can be seen.

Textual's own renders every widget near a change in full, with all the containers behind it.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import cast

from rich.console import Console
from textual._compositor import ChopsUpdate, Compositor
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets._toast import Toast

Chops = list[dict[int, Strip | None]]
"""For each row, its pieces by the column where they start. No widget's edge is inside a piece."""


class WholePieceCompositor(Compositor):
    """Textual's own ends an update at the change's edge, which erases a wide character there."""

    def render_partial_update(self) -> ChopsUpdate | None:
        update = super().render_partial_update()
        return update and _Update(update.chops, update.spans, update.chop_ends)


class SparingCompositor(WholePieceCompositor):
    @property
    def cuts(self) -> list[list[int]]:
        """None inside a toast, where the edge of a widget behind would erase a wide character."""
        is_known, cuts = self._cuts is not None, super().cuts
        for widget, (region, clip) in () if is_known else self.visible_widgets.items():
            if isinstance(widget, Toast):
                left, top, right, bottom = region.intersection(clip).corners
                for row in cuts[top:bottom]:
                    row[:] = [x for x in row if not left < x < right]
        return cuts

    def _render_chops(
        self, crop: Region, is_rendered_line: Callable[[int], bool]
    ) -> Sequence[Mapping[int, Strip]]:
        cuts = self.cuts
        chops: Chops = [dict.fromkeys(row[:-1]) for row in cuts]
        unfilled = {
            y: [
                (x, end)
                for x, end in zip(cuts[y], cuts[y][1:], strict=False)
                if x < crop.right and end > crop.x
            ]
            for y in range(max(crop.y, 0), min(crop.bottom, len(cuts)))
            if is_rendered_line(y)
        }
        for widget, (region, clip) in self.visible_widgets.items():  # from front to back
            if not unfilled:
                break
            if widget.parent is None:  # removed since the last layout, and its styles with it
                continue
            if taken := _take(unfilled, region.intersection(clip)):
                left = min([pieces[0][0] for pieces in taken.values()])
                right = max([pieces[-1][1] for pieces in taken.values()])
                top, bottom = min(taken), max(taken) + 1
                box = Region(left - region.x, top - region.y, right - left, bottom - top)
                for y, strip in enumerate(widget.render_lines(box), top):
                    for x, end in taken.get(y, ()):
                        is_whole = x == left and end - x == strip.cell_length
                        chops[y][x] = strip if is_whole else strip.crop(x - left, end - left)
        return cast(Sequence[Mapping[int, Strip]], chops)


def _take(
    unfilled: dict[int, list[tuple[int, int]]], area: Region
) -> dict[int, list[tuple[int, int]]]:
    """Move the pieces that lie in `area` out of `unfilled`."""
    left, top, right, bottom = area.corners
    taken = {}
    for y in range(top, bottom):
        if pieces := [piece for piece in unfilled.get(y, ()) if left <= piece[0] < right]:
            taken[y] = pieces
            unfilled[y] = [piece for piece in unfilled[y] if piece not in pieces]
            if not unfilled[y]:
                del unfilled[y]
    return taken


class _Update(ChopsUpdate):
    def render_segments(self, console: Console) -> str:
        """Whole pieces, whose escape sequences are cached from frame to frame."""
        return "".join(
            [
                f"\x1b[{y + 1};{x + 1}H{strip.render(console)}"
                for y, left, right in self.spans
                for (x, strip), end in zip(self.chops[y].items(), self.chop_ends[y], strict=True)
                if strip is not None and x < right and end > left
            ]
        )
