"""A small store of results, so that a click repeats no work."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Any, TypeVar

from regcore.notices import RegcoreError

T = TypeVar("T")
_ABSENT: Any = object()


class _Refusal(str):
    """An error's message alone: its traceback would keep the data alive."""


class Memo:
    """Keeps the `size` most recently used results. A refusal is remembered like any other."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._results: OrderedDict[Hashable, Any] = OrderedDict()
        # After a click, the run that it interrupted goes on beside the new one for a moment.
        self._lock = Lock()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        result = self._results.get(key, _ABSENT)
        if result is _ABSENT:
            try:
                result = compute()
            except RegcoreError as error:
                result = _Refusal(error)
        with self._lock:
            self._results[key] = result
            self._results.move_to_end(key)
            while len(self._results) > self._size:
                self._results.popitem(last=False)
        if isinstance(result, _Refusal):
            raise RegcoreError(str(result))
        return result
