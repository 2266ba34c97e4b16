"""Files that can be computed again, and keeping what they hold in memory."""

import shutil
import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Generic, TypeVar

T = TypeVar("T")


@contextmanager
def written(path: Path) -> Iterator[Path]:
    """Gives a draft path, for a file or a folder, that becomes `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        draft.unlink(missing_ok=True)


def keep(upload: IO[bytes], path: Path) -> None:
    with written(path) as draft, draft.open("wb") as target:
        shutil.copyfileobj(upload, target)


def kind_of(file_name: str) -> str:
    """All that our own name for a user's file takes from theirs: the extension."""
    return Path(file_name).suffix[:12]


@dataclass
class _Slot(Generic[T]):
    lock: threading.RLock = field(default_factory=threading.RLock)
    held: tuple[object, T] | None = None


class Memo(Generic[T]):
    """The newest value for each of a few owners, such as projects. Threads build it once."""

    def __init__(self, owners: int = 8) -> None:
        self._owners = owners
        self._slots: OrderedDict[Hashable, _Slot[T]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, owner: Hashable, version: object, build: Callable[[], T]) -> T:
        return self.update(owner, version, lambda _: build())

    def update(self, owner: Hashable, version: object, build: Callable[[T | None], T]) -> T:
        """As `get`, for a value that is cheaper to make from its previous version."""
        with self._lock:
            slot = self._slots.setdefault(owner, _Slot())
            self._slots.move_to_end(owner)
            if len(self._slots) > self._owners:
                self._slots.popitem(last=False)
        with slot.lock:
            if slot.held is None or slot.held[0] != version:
                slot.held = (version, build(slot.held[1] if slot.held else None))
            return slot.held[1]
