"""A table that changes whole or not at all, on a Spark without transactions.

Its rows are in parts, in a schema beside its own. Commit N is a view there of its parts,
and only one run can create it. The table's own name is then pointed at them.
"""

import base64
import json
import re
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from dbt_common.exceptions import DbtRuntimeError
from pyspark.errors import AnalysisException
from pyspark.sql import SparkSession

STORE_SUFFIX = "_churn_store"


class Overtaken(DbtRuntimeError):
    def __init__(self, table: str) -> None:
        super().__init__(
            f"Another run changed {table} meanwhile, so this one stopped: run it again."
        )


@dataclass(frozen=True)
class Commit:
    number: int = 0
    parts: list[str] = field(default_factory=list)
    record: Any = None

    @property
    def query(self) -> str:
        return " union all ".join(f"select * from {part}" for part in self.parts)


@dataclass(frozen=True)
class Published:
    session: SparkSession
    schema: str
    name: str

    @classmethod
    def of_part(cls, session: SparkSession, part: str) -> Self:
        store, name = part.split(".")
        return cls(session, store.removesuffix(STORE_SUFFIX), name.rpartition("__")[0])

    def __str__(self) -> str:
        return f"{self.schema}.{self.name}"

    def latest(self) -> Commit:
        numbers = [number for number, name in self._stored() if name == self._commit_name(number)]
        if not numbers:
            return Commit()
        [(_, content)] = self.session.sql(
            f"show tblproperties {self.as_of(max(numbers))} ('churn_commit')"
        ).collect()
        return Commit(**json.loads(base64.b64decode(content)))

    def as_of(self, number: int) -> str:
        """Unlike the table's own name, which a slow run may point back, this never moves."""
        return self._in_store(self._commit_name(number))

    def part_after(self, number: int) -> str:
        """Its name says for which commit it is, so a part that lost its race can be told."""
        if not number:
            with suppress(AnalysisException):  # Two threads may both find it missing.
                self.session.sql(f"create schema if not exists {self.schema}{STORE_SUFFIX}")
        return self._in_store(f"{self._commit_name(number + 1)}_{uuid.uuid4().hex[:8]}")

    def commit(self, part: str, is_added: bool, record: Any) -> Commit:
        before, number = self.latest(), int(part.rpartition("__")[2].split("_")[0])
        if before.number != number - 1:
            raise Overtaken(str(self))
        parts = [*before.parts, part] if is_added else [part]
        return self._create(Commit(number, parts, record or before.record))

    def shut_out_writers(self, number: int) -> Commit:
        """If a part waits for the commit after this one, takes that commit, so the part can go."""
        commit = self.latest()
        if commit.number != number:
            raise Overtaken(str(self))
        if number and any(waiting > number for waiting, _ in self._stored()):
            return self._create(replace(commit, number=number + 1))
        return commit

    def _create(self, commit: Commit) -> Commit:
        content = base64.b64encode(json.dumps(asdict(commit)).encode()).decode()
        try:
            self.session.sql(
                f"create view {self.as_of(commit.number)} "
                f"tblproperties ('churn_commit' = '{content}') as {commit.query}"
            )
        except AnalysisException:
            if self.latest().number < commit.number:
                raise
            raise Overtaken(str(self)) from None
        return commit

    def publish(self, replaces_table: bool = False) -> Commit:
        """Also after a run was killed between its commit and this, or a slower run undid it."""
        shown, commit = None, self.latest()
        while commit.number and commit != shown:
            show_as_view(self.session, str(self), commit.query, replaces_table)
            shown, commit = commit, self.latest()
        return commit

    def drop_old(self, commit: Commit, keeps_last: bool, keeps_commits: bool) -> None:
        """`keeps_last` spares the parts that a reader may be in the middle of."""
        for number, name in self._stored():
            if name == self._commit_name(number):
                if number < commit.number - 1 and not keeps_commits:
                    self.session.sql(f"drop view if exists {self._in_store(name)}")
            elif (
                number <= commit.number - 2 * keeps_last
                and self._in_store(name) not in commit.parts
            ):
                self.session.sql(f"drop table if exists {self._in_store(name)} purge")

    def _commit_name(self, number: int) -> str:
        return f"{self.name}__{number}".lower()

    def _in_store(self, name: str) -> str:
        return f"{self.schema}{STORE_SUFFIX}.{name}".lower()

    def _stored(self) -> list[tuple[int, str]]:
        names = table_names(self.session, self.schema + STORE_SUFFIX, f"{self.name}__*")
        found = (re.fullmatch(rf"{self.name.lower()}__(\d+)(_\w{{8}})?", name) for name in names)
        return [(int(one[1]), one[0]) for one in found if one]


def table_names(session: SparkSession, schema: str, pattern: str = "*") -> list[str]:
    """Views too. None in a schema that does not exist."""
    try:
        rows = session.sql(f"show tables in {schema} like '{pattern}'").collect()
    except AnalysisException as error:
        if error.getCondition() != "SCHEMA_NOT_FOUND":
            raise
        return []
    return [row.tableName for row in rows if not row.isTemporary]


def described(session: SparkSession, name: str) -> dict[str, str]:
    """Empty if there is no such table or view."""
    try:
        return {row[0]: row[1] for row in session.sql(f"describe extended {name}").collect()}
    except AnalysisException as error:
        if error.getCondition() != "TABLE_OR_VIEW_NOT_FOUND":
            raise
        return {}


def show_as_view(session: SparkSession, name: str, query: str, replaces_table: bool) -> None:
    """Unlike replacing a view, altering it leaves no moment without one."""
    existing = described(session, name)
    if existing.get("Type") != "VIEW":
        if existing and not replaces_table:
            raise DbtRuntimeError(
                f"{name} is a table, where our view should be: drop it or, if it is a backup of "
                "the log, restore it as churn_assignment_log."
            )
        if existing:
            session.sql(f"drop table {name}")
        session.sql(f"create view if not exists {name} as {query}")
    elif existing["View Text"] != query:
        session.sql(f"alter view {name} as {query}")
