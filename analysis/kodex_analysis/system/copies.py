"""`dataclasses.replace` for wide frozen records, which judging copies many times."""

from typing import TYPE_CHECKING

__all__ = ["replace"]

if TYPE_CHECKING:
    from dataclasses import replace  # so that the changes are checked against the fields
else:

    def replace(record: object, /, **changes: object) -> object:
        """Ten times as fast, as it skips `__init__`. Only for a class that holds fields alone."""
        copy = object.__new__(type(record))
        vars(copy).update(vars(record), **changes)
        return copy
