"""dbt-postgres plus Python models, which run in dbt's own process."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt.adapters.base import AdapterPlugin, BaseRelation, available
from dbt.adapters.contracts.connection import Connection
from dbt.adapters.postgres import PostgresAdapter, PostgresConnectionManager, PostgresCredentials

TYPE = "churn_postgres"
# Compiling our long expressions takes longer than it saves, and in the default 4 MB most of our
# joins and sorts go to disk.
_PLANNER_SETTINGS = """
    set jit = off;
    select set_config('work_mem', '32MB', false)
    from pg_settings where name = 'work_mem' and source = 'default'
"""


@dataclass
class ChurnPostgresCredentials(PostgresCredentials):
    @property
    def type(self) -> str:
        return TYPE


class ChurnPostgresConnectionManager(PostgresConnectionManager):
    TYPE = TYPE

    # Our models and operations need real transactions that see what was committed while they waited
    # for the log's lock, whatever the profile or the server sets. The user's own are left alone.
    @classmethod
    def open(cls, connection: Connection) -> Connection:
        was_open = connection.state == "open"
        super().open(connection)
        if _is_ours(connection) and not was_open:
            connection.handle.cursor().execute(_PLANNER_SETTINGS)
            connection.handle.commit()  # Keeps them, and the profile's role.
            connection.handle.set_session(isolation_level="READ COMMITTED", autocommit=False)
        return connection

    def _is_autocommit_enabled(self) -> bool:
        return super()._is_autocommit_enabled() and not _is_ours(self.get_thread_connection())


def _is_ours(connection: Connection) -> bool:
    """dbt names a connection after the node or the operation that uses it."""
    return str(connection.name).startswith(("model.churn_bandit.", "macro_churn_"))


# dbt finds the class by this spelling.
class Churn_PostgresAdapter(PostgresAdapter):
    ConnectionManager = ChurnPostgresConnectionManager

    @available.parse_none
    def create_table_from_python(self, relation: BaseRelation, compiled_code: str) -> None:
        # Imported late, so that a run without Python models does not load Arrow.
        from churn_bandit.warehouse import postgres

        connection = self.connections.get_thread_connection().handle
        module: dict[str, Any] = {"__name__": relation.identifier}
        with self.connections.exception_handler(f"Python model {relation}"):
            exec(compile(compiled_code, str(relation), "exec"), module)
            dbt = module["dbtObj"](lambda name: postgres.Query(connection, f"select * from {name}"))
            with _outside_transaction(connection):
                rows = module["model"](dbt, connection)
            postgres.create_table(connection, str(relation), rows)


@contextmanager
def _outside_transaction(connection: Any) -> Iterator[None]:
    """Hosted servers end a session that idles in a transaction, as it would through a fit."""
    connection.commit()
    was_autocommit, connection.autocommit = connection.autocommit, True
    try:
        yield
    finally:
        if not connection.closed:
            connection.autocommit = was_autocommit


Plugin = AdapterPlugin(
    adapter=Churn_PostgresAdapter,  # type: ignore[arg-type]
    credentials=ChurnPostgresCredentials,
    include_path=str(Path(__file__).parent),
    dependencies=["postgres"],
)
