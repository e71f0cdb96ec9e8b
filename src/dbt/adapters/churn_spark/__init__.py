"""dbt-spark plus Python models, and tables that change whole or not at all."""

import threading
from pathlib import Path
from typing import Any

from dbt.adapters.base import AdapterPlugin, available
from dbt_common.exceptions import DbtRuntimeError

try:
    from dbt.adapters.spark import SparkAdapter, SparkColumn, SparkRelation
    from pyspark.errors import AnalysisException, PythonException
    from pyspark.sql import SparkSession
except ModuleNotFoundError as error:
    raise DbtRuntimeError(
        f"Spark support is not installed ({error}): run make install-spark, or install "
        "churn-bandit[spark]."
    ) from None

from dbt.adapters.churn_spark import published
from dbt.adapters.churn_spark.published import STORE_SUFFIX, Overtaken, Published
from dbt.adapters.churn_spark.session import (
    ChurnSparkConnectionManager,
    ChurnSparkCredentials,
    close_remote_session,
    session_of,
)


class _Column(SparkColumn):
    @classmethod
    def translate_type(cls, dtype: str) -> str:
        """For the types in our contracts."""
        return {"text": "string", "double precision": "double"}.get(dtype, dtype)


class _Watched(threading.local):
    """The commit of each table on which this thread's next writes rest."""

    def __init__(self) -> None:
        self.numbers: dict[Published, int] = {}


_watched = _Watched()


class _Relation(SparkRelation):
    def render(self) -> str:
        """A watched table is read as of the commit that is watched."""
        name: str = super().render()
        pinned = {str(table): table.as_of(at) for table, at in _watched.numbers.items() if at}
        return pinned.get(name.lower(), name)


# dbt finds the class by this spelling.
class Churn_SparkAdapter(SparkAdapter):
    ConnectionManager = ChurnSparkConnectionManager
    Column, Relation = _Column, _Relation

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        close_remote_session(self.config.credentials)
        _watched.numbers.clear()
        # Every model looks for the log, and a cluster may have hundreds of schemas.
        self._found: dict[tuple[str, ...], list[tuple[str, str]]] = {}

    @property
    def _session(self) -> SparkSession:
        return session_of(self.config.credentials)

    def _table(self, schema: str, name: str) -> Published:
        return Published(self._session, schema.lower(), name.lower())

    def execute(self, sql: str, *arguments: Any, **options: Any) -> Any:
        """dbt sends a commit before a hook with `transaction: false`, and Spark has none."""
        sql = "select 1" if sql.strip() == "commit;" else sql
        return super().execute(sql, *arguments, **options)

    def post_model_hook(self, config: Any, context: Any) -> None:
        _watched.numbers.clear()

    @available.parse(lambda *_: {})
    def column_types(self, table: str) -> dict[str, str]:
        """Empty if there is no such table."""
        try:
            types = self._session.table(table).dtypes
        except AnalysisException as error:
            if error.getCondition() != "TABLE_OR_VIEW_NOT_FOUND":
                raise
            return {}
        return {name: {"timestamp": "timestamptz"}.get(kind, kind) for name, kind in types}

    @available.parse_list
    def find_tables(self, names: list[str], column: str) -> list[tuple[None, str, str]]:
        """Plain tables and published ones. Any other view, such as a clone's, does not count."""
        if (key := (column, *names)) not in self._found:
            self._found[key] = [
                (schema, name)
                for schema in self.list_schemas("")
                if not schema.endswith(STORE_SUFFIX)
                for name in self._tables_among(schema, names)
                if column in self.column_types(f"{schema}.{name}")
            ]
        return [(None, schema, name) for schema, name in self._found.get(key, [])]

    def _tables_among(self, schema: str, names: list[str]) -> list[str]:
        session, quoted = self._session, self.quote(schema)
        stored = published.table_names(
            session, self.quote(schema + STORE_SUFFIX), "|".join(f"{name}__*" for name in names)
        )
        own = {name.rpartition("__")[0] for name in stored} & set(names)
        own = {name for name in own if self._table(schema, name).publish().number}
        others = set(published.table_names(session, quoted, "|".join(names))) - own
        plain = {
            name
            for name in others
            if published.described(session, f"{quoted}.{name}").get("Type") != "VIEW"
        }
        return sorted(own | plain)

    @available.parse_none
    def watch(self, schema: str, name: str) -> None:
        table = self._table(schema, name)
        _watched.numbers[table] = table.publish().number
        self._found = {}

    @available.parse_none
    def next_part(self, schema: str, name: str) -> str:
        table = self._table(schema, name)
        watched = _watched.numbers.get(table)
        return table.part_after(table.latest().number if watched is None else watched)

    @available.parse_none
    def commit_part(
        self, part: str, is_added: bool = False, record: Any = None, keeps_last: bool = False
    ) -> None:
        table, watched = Published.of_part(self._session, part), _watched.numbers
        if is_added and self._session.table(part).isEmpty():
            self._session.sql(f"drop table {part} purge")
            return
        for other, number in watched.items():
            if other.latest().number != number:
                raise Overtaken(str(other))
        commit = table.commit(part, is_added, record)
        if table in watched:
            watched[table] = commit.number
        # Were a commit of the log dropped, a very slow run could make it a second time.
        table.drop_old(table.publish(not watched), keeps_last, keeps_commits=bool(watched))
        self._note_view(table.schema, table.name)

    @available.parse_none
    def drop_old_parts(self, schema: str, name: str) -> None:
        table = self._table(schema, name)
        watched = _watched.numbers
        commit = table.shut_out_writers(watched.get(table) or table.latest().number)
        if table in watched:
            watched[table] = commit.number
        table.drop_old(table.publish(), keeps_last=False, keeps_commits=True)

    @available.parse_none
    def build_record(self, schema: str, name: str) -> Any:
        return self._table(schema, name).publish().record

    @available.parse_none
    def show_as_view(self, schema: str, name: str, query: str) -> None:
        published.show_as_view(self._session, f"{schema}.{name}", query, replaces_table=True)
        self._note_view(schema, name)

    def _note_view(self, schema: str, name: str) -> None:
        self.cache_added(self.Relation.create(None, schema, name, "view"))
        self._found = {key: found for key, found in self._found.items() if name not in key}

    @available.parse_none
    def create_table_from_python(self, name: str, compiled_code: str) -> None:
        # Imported late, so that a run without Python models does not load our library.
        from churn_bandit.warehouse import spark

        session, module = self._session, dict[str, Any](__name__=name)
        with self.connections.exception_handler(f"Python model {name}"):
            exec(compile(compiled_code, name, "exec"), module)
            dbt = module["dbtObj"](lambda table: spark.Frame(session.table(table)))
            try:
                spark.create_table(session, name, module["model"](dbt, session))
            except PythonException as error:  # From an executor, under its stack trace.
                raise DbtRuntimeError(str(error).strip().splitlines()[-1]) from None


Plugin = AdapterPlugin(
    adapter=Churn_SparkAdapter,
    credentials=ChurnSparkCredentials,
    include_path=str(Path(__file__).parent),
    dependencies=["spark"],
)
