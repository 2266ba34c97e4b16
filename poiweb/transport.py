"""Kombu's SQLite transport, made to notice a message within milliseconds."""

import time
from contextlib import suppress
from typing import Any

from django.conf import settings
from kombu.transport import sqlalchemy

SECONDS_BETWEEN_POLLS = 0.1
SECONDS_BETWEEN_LOOKS = 0.005
# At that pace each worker takes 4% of a core, so it slows down when nothing has been sent lately.
SECONDS_UNTIL_IDLE = 60
SLOWER_WHEN_IDLE = 8


class Channel(sqlalchemy.Channel):
    def close(self) -> None:
        """Kombu leaves the session to the garbage collector, and the pool runs dry before that."""
        super().close()
        if self._session is not None:
            self._session.close()


class Transport(sqlalchemy.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None, **_: Any) -> None:
        """A poll takes the file's lock and a millisecond, and a look at its time stamp neither.
        Celery calls again after a time-out."""
        seen = _written_at()
        try:
            super().drain_events(connection, timeout=0)
        except TimeoutError:
            slower = SLOWER_WHEN_IDLE if time.time() - seen / 1e9 > SECONDS_UNTIL_IDLE else 1
            end = time.monotonic() + SECONDS_BETWEEN_POLLS * slower
            while _written_at() == seen and time.monotonic() < end:
                time.sleep(SECONDS_BETWEEN_LOOKS * slower)
            raise


def _written_at() -> int:
    with suppress(OSError):
        return int(settings.BROKER_FILE.stat().st_mtime_ns)
    return 0
