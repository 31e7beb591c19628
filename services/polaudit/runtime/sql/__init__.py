"""The named queries in this folder's `.sql` files, as coroutines.

`await sql.NAME(database_or_connection, parameter=value)` runs one. After its name in the file, `$`
marks a query that returns one value, and `!` one that returns nothing. Others return their rows.

The tables are in `runtime/migrations`. Two of their names need a word:

- A *lane* is one model's work on one task. Limits and stops apply to it, and it has many `work`
  rows, one for each unit.
- A *slot* is a number that a model gets on first use. It is the key of its Kafka partition.
"""

from pathlib import Path
from typing import Any

import aiosql
from aiosql.adapters.asyncpg import AsyncPGAdapter

WORK_CHANNEL = "polaudit_work"  # notified when the scheduler may have something to do


class _ListAdapter(AsyncPGAdapter):
    """Returns a query's rows as a list, where aiosql would make an asynchronous generator."""

    is_aio_driver = False  # aiosql then hands back this adapter's coroutines unwrapped

    def select(self, conn: Any, name: str, text: str, parameters: Any, _: Any = None) -> Any:
        adapter: Any = self
        return conn.fetch(text, *adapter.maybe_order_params(name, parameters))


_adapter: Any = _ListAdapter
sql: Any = aiosql.from_path(Path(__file__).parent, _adapter, mandatory_parameters=False)
