"""The commit by which a table changes whole or not at all."""

from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

import pytest
from dbt.adapters import churn_spark
from dbt.adapters.churn_spark import Churn_SparkAdapter
from dbt.adapters.churn_spark.published import Overtaken, Published, show_as_view, table_names


def written(table, value, after):
    part = table.part_after(after)
    table.session.sql(f"create table {part} using parquet as select {value} as value")
    return part


def test_one_of_many_writers_wins_and_the_others_leave_nothing(spark):
    table = Published(spark.session, "main", "rounds")
    parts = [written(table, value, after=0) for value in range(4)]

    def commit(part):
        try:
            return table.commit(part, is_added=True, record=None)
        except Overtaken:
            return None

    with ThreadPoolExecutor(4) as pool:
        [won] = filter(None, pool.map(commit, parts))
    table.drop_old(table.publish(), keeps_last=False, keeps_commits=True)
    assert spark.query("select * from rounds")["value"].tolist() == [parts.index(won.parts[0])]
    assert len(table_names(spark.session, "main_churn_store")) == 2


def test_a_run_killed_after_its_commit_is_finished_by_the_next(spark):
    table = Published(spark.session, "main", "rounds")
    table.commit(written(table, 1, after=0), is_added=True, record=None)
    table.publish()
    slow = written(table, 9, after=1)
    table.commit(written(table, 2, after=1), is_added=True, record=None)
    with pytest.raises(Overtaken):
        table.commit(slow, is_added=True, record=None)
    assert spark.query("select * from rounds")["value"].tolist() == [1]
    table.publish()
    assert sorted(spark.query("select * from rounds")["value"]) == [1, 2]


def test_a_watched_table_is_read_as_committed_whatever_its_view_shows(spark):
    table = Published(spark.session, "main", "rounds")
    first = table.commit(written(table, 1, after=0), is_added=True, record=None)
    table.commit(written(table, 2, after=1), is_added=True, record=None)
    show_as_view(spark.session, "main.rounds", first.query, replaces_table=False)
    relation = Churn_SparkAdapter.Relation.create(None, "main", "rounds")
    with patch.dict(churn_spark._watched.numbers, {table: 2}):
        assert len(spark.query(f"select * from {relation}")) == 2
    assert len(spark.query(f"select * from {relation}")) == 1
