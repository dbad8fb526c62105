"""What all tables get from one method each: their displays from `_page`, and other frames from `to_arrow`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    import pyarrow as pa

    from basketry.ragged import Column


class Page(NamedTuple):
    """A few rows with sentences above and below. The codes of list columns index `labels`."""

    above: Sequence[str]
    columns: Mapping[str, Column]
    labels: Sequence[Any]
    below: Sequence[str]


def terminal_width() -> int:
    from shutil import get_terminal_size

    return get_terminal_size((120, 0)).columns


class Displayed:
    def _page(self, n: int) -> Page:
        raise NotImplementedError

    def to_text(self, n: int = 20, width: int | None = None, spell: Callable[[str], str] = str) -> str:
        """The best `n` rows and the notes, for a terminal `width` cells wide. `spell` rewrites each note."""
        from basketry.results import display

        above, columns, labels, below = self._page(n)
        rows = display.text_table(columns, labels, width)
        return display.text_page(above, rows, list(map(spell, below)), width)

    def __repr__(self) -> str:
        return self.to_text(10, terminal_width())

    def _repr_html_(self) -> str:
        from basketry.results import display

        above, columns, labels, below = self._page(20)
        return display.html_page(above, display.html_table(columns, labels), below)


class ArrowStream:
    def to_arrow(self) -> pa.Table:
        raise NotImplementedError

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)
