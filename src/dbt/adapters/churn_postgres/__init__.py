"""dbt-postgres plus Python models, which run in dbt's own process and transaction."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dbt.adapters.base import AdapterPlugin, BaseRelation, available
from dbt.adapters.postgres import PostgresAdapter, PostgresConnectionManager, PostgresCredentials

TYPE = "churn_postgres"


@dataclass
class ChurnPostgresCredentials(PostgresCredentials):
    @property
    def type(self) -> str:
        return TYPE


class ChurnPostgresConnectionManager(PostgresConnectionManager):
    TYPE = TYPE


# dbt finds the class by this spelling.
class Churn_PostgresAdapter(PostgresAdapter):
    ConnectionManager = ChurnPostgresConnectionManager

    @available.parse_none
    def create_table_from_python(self, relation: BaseRelation, compiled_code: str) -> None:
        # Imported late, so that a run without Python models does not load Arrow.
        from churn_bandit import postgres

        connection = self.connections.get_thread_connection().handle
        module: dict[str, Any] = {"__name__": relation.identifier}
        with self.connections.exception_handler(f"Python model {relation}"):
            exec(compile(compiled_code, str(relation), "exec"), module)
            dbt = module["dbtObj"](lambda name: postgres.Query(connection, f"select * from {name}"))
            postgres.create_table(connection, str(relation), module["model"](dbt, connection))


Plugin = AdapterPlugin(
    adapter=Churn_PostgresAdapter,  # type: ignore[arg-type]
    credentials=ChurnPostgresCredentials,
    include_path=str(Path(__file__).parent),
    dependencies=["postgres"],
)
