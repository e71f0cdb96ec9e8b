import datetime as dt
import json
import uuid
from contextlib import closing
from pathlib import Path

import dbt.adapters
import pandas as pd
import pyarrow as pa
import pytest
from dbt.adapters import churn_postgres
from dbt.cli.main import dbtRunner

from churn_bandit.warehouse.postgres import Query, create_table
from tests.harness import ROOT, assert_same
from tests.host import install_in_host
from tests.postgres import PASSWORD, USER
from tests.rounds import LOG, MARCH, on_postgres
from tests.samples import CATALOGUE, campaign, log_inputs, marketplace


def test_values_survive_the_trip_in_both_directions(postgres):
    sent = pa.table(
        {
            'Mixed "Case" %s': ["", None, 'a,"b"\nc é\\', "\\."],
            "float": [0.1 + 0.2, None, float("inf"), 1e-300],
            "big": [2**63 - 1, None, 0, -1],
            "flag": [True, None, False, True],
            "day": [dt.date(2025, 2, 1), None, None, None],
            "moment": pa.array(
                [dt.datetime(2025, 2, 1, 3, 4, 5, 6)] * 4, pa.timestamp("us", "UTC")
            ),
            "nothing": pa.nulls(4, pa.string()),
        }
    )
    with postgres.connect() as connection:
        create_table(connection, "sent", sent)
        assert Query(connection, "select * from sent").to_arrow_table().equals(sent)
        assert Query(connection, "select nothing from sent").to_arrow_table().num_rows == 4


def test_warehouse_types_and_mixed_case_names_arrive_intact(postgres):
    known = uuid.uuid4()
    postgres.execute(f"""
        create materialized view "Orders" as select
            9007199254740993 as "Customer_ID", '{known}'::uuid as "Order Id",
            '2025-01-31 23:30-05'::timestamptz as "Event_At", 12.3456::numeric as "Amount",
            17850::numeric(12, 2) as product_id, null::numeric as quantity
    """)
    postgres.inputs = {"events": "public.Orders"}
    row = postgres.run("+churn_events").working("churn_events").iloc[0]
    assert row[["customer_id", "purchase_id", "product_id", "amount", "event_at"]].tolist() == [
        *("9007199254740993", str(known), "17850", 12.3456, pd.Timestamp("2025-02-01 04:30"))
    ]


def test_an_analysts_view_survives_a_rebuild_and_a_failure_changes_nothing(postgres):
    events, settings = marketplace(400).events, {"margin_rate": 0.3, "budget": 100}
    postgres.load(events=events.assign(amount=40, seller_id=None), treatments=CATALOGUE)
    postgres.run("+churn_assignments", **settings).execute("""
        create view calls as select * from churn_assignments;
        create view history as select * from churn_assignment_log;
        create view spend as select amount_bought from churn_features
    """)
    postgres.load(events=events.assign(amount=40))
    postgres.dbt(
        "run", "--full-refresh", "--select", "+churn_assignments", **settings | {"budget": 50}
    )
    calls, proposal = postgres.table("calls"), postgres.working("churn_proposal")
    assert 30 < calls["expected_cost"].sum() <= 50
    assert postgres.table("history").empty
    assert postgres.table("churn_features")["distinct_sellers"].min() >= 1

    assert "set churn_budget" in postgres.refusal("tag:churn_decide", margin_rate=0.3)
    assert_same(postgres.working("churn_proposal"), proposal)
    assert_same(postgres.table("calls"), calls)


@pytest.fixture
def own_project(postgres):
    """Runs dbt in a small project with one Python model, under a profile of the test's choosing."""
    folder = postgres.folder
    (folder / "models").mkdir()
    (folder / "dbt_project.yml").write_text("name: own\nprofile: churn_bandit\n")
    config = {"grants": {"select": ["postgres"]}, "persist_docs": {"relation": True}}
    described = {"name": "who", "description": "It's me.", "config": config}
    (folder / "models/who.yml").write_text(json.dumps({"models": [described]}))

    def run(body="return None", *options, **profile):
        (folder / "models/who.py").write_text(f"def model(dbt, session):\n    {body}\n")
        login = {"host": "127.0.0.1", "port": postgres.port, "user": USER, "password": PASSWORD}
        output = {"type": "churn_postgres", "dbname": postgres.database, "schema": "public"}
        profiles = {"churn_bandit": {"target": "it", "outputs": {"it": login | output | profile}}}
        (folder / "profiles.yml").write_text(json.dumps(profiles))
        places = [
            f"--{name}={folder}"
            for name in ("project-dir", "profiles-dir", "log-path", "target-path")
        ]
        return dbtRunner().invoke(["run", *places, *options])

    return run


def test_python_tables_follow_the_profile_and_get_grants_and_docs(postgres, own_project):
    role = "transformer"
    with closing(postgres.server(postgres.database)) as superuser:
        superuser.cursor().execute(
            f"create role {role}; grant {role} to {USER}; grant all on schema public to {role}"
        )
    body = (
        "import pandas as pd; cursor = session.cursor(); "
        "cursor.execute(\"select current_user, current_setting('search_path')\")\n"
        "    return pd.DataFrame(cursor.fetchall(), columns=['who', 'path'])"
    )
    assert own_project(body, role=role, search_path="elsewhere").success
    assert not own_project("return 1 / 0", role=role).success
    assert not own_project(body, sslmode="require", retries=0).success
    seen = postgres.query("""
        select who, path, obj_description(pg_class.oid), cast(relacl as text)
        from who, pg_class where relname = 'who'
    """).iloc[0]
    assert seen.tolist()[:3] == [role, "elsewhere", "It's me."]
    assert "postgres=r" in seen["relacl"]
    assert PASSWORD[:8] not in (postgres.folder / "dbt.log").read_text()


def test_the_plain_adapter_is_told_the_one_word_to_change(own_project):
    outcome = own_project("return None", f"--project-dir={ROOT}", type="postgres")
    [failure] = [result for result in outcome.result.results if result.status != "skipped"]
    assert "change type: postgres to type: churn_postgres" in failure.message
    outcome = own_project("", f"--project-dir={ROOT}", "--select=churn_risk_fit", type="postgres")
    assert "type: churn_postgres" in outcome.result.results[0].message


def test_another_warehouse_is_refused_by_the_first_model(own_project, tmp_path, monkeypatch):
    """Built on dbt-postgres, as Redshift is."""
    ours = Path(churn_postgres.__file__).parent
    (other := tmp_path / "adapters/other").mkdir(parents=True)
    for name in ("__init__.py", "__version__.py", "dbt_project.yml"):
        text = (ours / name).read_text().replace("Churn_Postgres", "Other")
        (other / name).write_text(text.replace("churn_postgres", "other"))
    monkeypatch.setattr(dbt.adapters, "__path__", [*dbt.adapters.__path__, str(other.parent)])
    outcome = own_project("return None", f"--project-dir={ROOT}", type="other")
    [failure] = [result for result in outcome.result.results if result.status != "skipped"]
    assert "churn_bandit does not run on other" in failure.message


def test_a_python_model_does_not_idle_in_a_transaction(postgres, own_project):
    postgres.execute(
        f"alter database {postgres.database} set idle_in_transaction_session_timeout = 1500"
    )
    body = (
        "import time; from churn_bandit.warehouse.postgres import Query; "
        "rows = Query(session, 'select 1 as one').df(); time.sleep(2.5)\n    return rows"
    )
    assert own_project(body).success


def test_bad_input_replaces_nothing_under_autocommit(postgres):
    install_in_host(postgres.load(**log_inputs(customers=200)), profile={"autocommit": True})
    good = postgres.run("+churn_stg_treatments").working("churn_stg_treatments")
    postgres.load(treatments=CATALOGUE.assign(cost="a lot"))
    assert "not a plain number" in postgres.refusal("churn_stg_treatments")
    assert_same(postgres.working("churn_stg_treatments"), good)


@on_postgres
def test_issuing_needs_no_right_to_create_schemas(previewed):
    postgres = previewed
    postgres.execute("create schema kept")
    postgres.execute(
        f"revoke create, temporary on database {postgres.database} from {USER}, public"
    )
    postgres.run(LOG, issue=True, log_schema="kept", **MARCH)
    assert len(postgres.table(f"kept.{LOG}")) == len(postgres.table("churn_assignments"))


def test_many_features_and_long_names(postgres):
    past = campaign(400).drop(columns="customer_id")
    long = "état_du_compte_" + "x" * 44
    wide = {f"f{number}": past["risk"] + number for number in range(296)}
    wide |= {f"{long}_a": past["fit"], f"{long}_b": past["retained"]}
    postgres.load(observations=pd.concat([past, pd.DataFrame(wide)], axis=1))
    message = postgres.refusal("+churn_risk_fit", feature_columns=list(wide))
    assert f"The feature {long}_b all but determines" in message


def test_an_id_that_is_not_a_number_is_no_customer(postgres):
    postgres.execute("""
        create table orders as select id as customer_id, date '2025-01-31' as event_at
        from unnest(array[17850, 'NaN', 'Infinity']::float8[]) as id
    """)
    postgres.inputs = {"events": "public.orders"}
    assert postgres.run("+churn_events").working("churn_events")["customer_id"].tolist() == [
        "17850"
    ]
