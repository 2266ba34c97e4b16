import pytest
from django.db import OperationalError, connection

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="about SQLite's one writer")


def test_a_writer_gives_up_in_time_and_leaves_the_queue_working(transactional_db):
    holder, waiter = connection.copy(), connection.copy()
    waiter.settings_dict["OPTIONS"]["timeout"] = 0.1

    def begin(writer):
        writer.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)

    begin(holder)
    with pytest.raises(OperationalError, match="locked"):
        begin(waiter)
    holder.commit()
    waiter.settings_dict["OPTIONS"]["timeout"] = 30
    begin(waiter)
    assert waiter.connection.in_transaction
    for writer in (holder, waiter):
        writer.close()
