"""Caching for the service, where one project's slow work must not make another wait."""

import threading
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

__all__ = ["Locks", "cached_property"]


class Locks:
    """One for each owner, to guard what is cached for it."""

    def __init__(self) -> None:
        self._locks: WeakKeyDictionary[object, threading.Lock] = WeakKeyDictionary()

    def of(self, owner: object) -> threading.Lock:
        return self._locks.setdefault(owner, threading.Lock())


if TYPE_CHECKING:
    from functools import cached_property  # noqa: TID251
else:

    class cached_property:  # noqa: N801
        """In Python 3.11, that of `functools` holds one lock for all instances of a class.

        Here, threads that race may each compute the value. All get the one that was stored first.
        """

        def __init__(self, compute):
            self._compute = compute
            self.__doc__ = compute.__doc__

        def __set_name__(self, owner, name):
            self._name = name

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self._name, self._compute(instance))
