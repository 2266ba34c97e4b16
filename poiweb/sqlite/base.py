"""Django's SQLite backend, with a queue for its one writer.

SQLite makes a second writer sleep and try again, for up to 100 ms at a time, so under load some
wait for seconds while others pass them. A lock of the kernel's wakes the next one at once, and is
released when its holder is killed.
"""

import fcntl
import os
from contextlib import suppress
from pathlib import Path
from threading import Thread

from django.db import OperationalError
from django.db.backends.sqlite3 import base


def _wait_for(turn: int, seconds: float) -> None:
    with suppress(BlockingIOError):
        return fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB)

    # flock has no timeout, so a thread waits. Its descriptor shares the lock with `turn`, and
    # if that is closed by the time it gets the lock, closing its own passes the lock on.
    def queue_up(shared: int) -> None:
        try:
            fcntl.flock(shared, fcntl.LOCK_EX)
        finally:
            os.close(shared)

    waiter = Thread(target=queue_up, args=[os.dup(turn)], daemon=True)
    waiter.start()
    waiter.join(seconds)
    if waiter.is_alive():
        raise OperationalError("database is locked")


class DatabaseWrapper(base.DatabaseWrapper):
    _turn: int | None = None

    def _start_transaction_under_autocommit(self) -> None:
        self._turn = os.open(Path(self.settings_dict["NAME"]).parent, os.O_RDONLY)
        try:
            _wait_for(self._turn, self.settings_dict["OPTIONS"]["timeout"])
            # A deferred transaction that turns to writing fails at once instead of waiting.
            self.cursor().execute("BEGIN IMMEDIATE")
        except BaseException:
            self._end_turn()
            raise

    def _end_turn(self) -> None:
        if self._turn is not None:
            os.close(self._turn)
            self._turn = None

    def commit(self) -> None:
        super().commit()  # a rollback follows if this fails
        self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()
