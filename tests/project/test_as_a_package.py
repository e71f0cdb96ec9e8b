"""A small project of someone else's, outside the checkout, that installs ours."""

import pytest

from churn_bandit.report.page import render
from tests.harness import assert_same
from tests.host import install_in_host
from tests.samples import log_inputs

INPUTS = {
    "events": "stg_events",
    "products": "source:shop.products",
    "contacts": "raw.contacts",
    "treatments": "offers",
    "features": "loyalty",
}
FILES = {
    "seeds/offers.csv": "treatment,cost\nemail,0.5\ncall,12\n",
    "models/sources.yml": """
        sources: [{name: shop, schema: raw, tables: [name: events, name: products]}]
    """,
    "models/stg_events.sql": "select * from {{ source('shop', 'events') }}",
    "models/unrelated.sql": "select 1 as one",
    "models/loyalty.sql": """
        select distinct customer_id, cast('2024-11-15' as date) as valid_from, 7 as points
        from {{ ref('stg_events') }}
    """,
    "macros/active.sql": """
        {% macro default__churn_active(customer_dates) %}
            select * from ({{ churn_bandit.default__churn_active(customer_dates) }}) as ours
            where customer_id not like '%7'
        {% endmacro %}
    """,
    "macros/batches.sql": """
        {% macro duckdb__churn_batch_size() %}
            {{ return(var('churn_rows_in_a_batch', 1000000)) }}
        {% endmacro %}
    """,
}


@pytest.fixture
def consumer(warehouse):
    settings = {"churn_inputs": INPUTS, "churn_margin_rate": 0.3, "churn_window_months": 3}
    install_in_host(warehouse, FILES, vars=settings)
    for name in ("events", "products", "contacts"):
        warehouse.write(name, log_inputs()[name])
    return warehouse


def names(outcome):
    return {result.node.name for result in outcome.result.results}


def test_the_main_job_runs_on_their_models(consumer):
    built = names(consumer.dbt("build", "--select", "+package:churn_bandit", budget=200))
    assert {"stg_events", "offers", "loyalty", "churn_stg_events"} <= built
    assert not [name for name in built if "demo" in name or "window_is" in name]
    assert "unrelated" not in built

    assignments = consumer.table("churn_assignments")
    assert set(assignments["treatment"]) >= {"control", "email"}
    assert set(assignments["customer_id"].str[-1]) == set("012345689")
    features = consumer.table("churn_features")
    assert features["points"].eq(7).equals(features["reference_date"] > "2024-11-15")
    assert "Retention plan" in render(consumer.report_tables())

    assert names(consumer.dbt("run", "--select", "unrelated")) == {"unrelated"}
    assert "churn_" not in consumer.log.split("Concurrency")[1]
    timeline = " ".join(consumer.dbt("list", "--select", "+tag:churn_timeline").result)
    assert "churn_features" in timeline
    assert "_fit" not in timeline


def test_without_inputs_they_get_a_message_and_no_demo(project):
    consumer = install_in_host(project)
    assert "churn_inputs names no data" in consumer.refusal("+package:churn_bandit")
    assert "churn_demo" not in consumer.log


@pytest.mark.parametrize("warehouse", ["project"], indirect=True)
def test_features_built_in_batches_are_the_same(consumer):
    consumer.dbt("seed")
    whole = consumer.run("+churn_features").table("churn_features")
    [rebuilt] = consumer.dbt(
        "run", "--select", "churn_features", rows_in_a_batch=3000
    ).result.results
    assert "hash(customer_id)" in rebuilt.node.compiled_code
    assert_same(consumer.table("churn_features"), whole)


def test_a_library_of_another_version_is_named(project, monkeypatch):
    monkeypatch.setattr("churn_bandit.warehouse.settings.__version__", "0.0.1")
    project.load(**log_inputs(customers=200))
    assert "library is 0.0.1: install the same version" in project.refusal("+churn_stg_events")
