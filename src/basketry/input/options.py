"""The options that say how data is laid out."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from basketry.errors import InputError
from basketry.input.names import several

_TAKES = {
    "baskets": ("item", "item_sep", "columns", "exclude"),
    "long": ("basket", "item", "quantity", "label", "decimal"),
    "onehot": ("columns", "exclude", "decimal"),
    "table": ("columns", "exclude", "bins", "decimal"),
}
_PARTICULAR = ("basket", "item", "quantity", "label", "columns", "exclude", "bins", "item_sep", "decimal")


class Layout(NamedTuple):
    layout: str | None = None
    basket: Any = None
    item: Any = None
    quantity: Any = None
    label: Any = None
    columns: Any = None
    exclude: Any = None
    bins: Any = None
    item_sep: str | None = None
    decimal: str | None = None
    fold_case: bool = False

    @property
    def label_column(self) -> Any:
        """`label`, unless that is a mapping or a series of names."""
        return None if isinstance(self.label, Mapping) or hasattr(self.label, "to_dict") else self.label

    def named_columns(self) -> list[Any]:
        options = (self.basket, self.item, self.quantity, self.label_column, self.columns, self.exclude)
        return [name for names in options for name in several(names)]

    def settled(self) -> "Layout":
        """With the layout that the other options imply, once they are known to agree with it."""
        if self.layout is not None and self.layout not in _TAKES:
            raise InputError(
                {"layout": self.layout}, f" is unknown. Choose from {', '.join(map(repr, _TAKES))}."
            )
        if self.decimal not in (None, ".", ","):
            raise InputError({"decimal": ...}, " must be '.' or ','.")
        if self.item_sep is not None and not (isinstance(self.item_sep, str) and self.item_sep):
            raise InputError({"item_sep": ...}, " must be the text between items, such as ','.")
        given = [option for option in _PARTICULAR if getattr(self, option) is not None]
        layout = self.layout
        if layout is None and {"basket", "quantity", "label"}.intersection(given):
            layout = "long"
        elif layout is None and {"item", "item_sep", "bins"}.intersection(given):
            layout = "table" if "bins" in given else "baskets"
        for option in given:
            if layout is not None and option not in _TAKES[layout]:
                raise InputError({option: ...}, f" does not apply to the layout {layout!r}. Leave it out.")
        return self._replace(layout=layout)
