"""Fills the report's template."""

import datetime
import json
from typing import Any

import jinja2
import pandas as pd

from churn_bandit.evidence.verdict import NOT_GRADED
from churn_bandit.report import charts
from churn_bandit.report.charts import Chart, drawn
from churn_bandit.report.checks import checks
from churn_bandit.report.tables import Tables


def render(tables: Tables) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("churn_bandit.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters |= {
        "money": _money,
        "points": lambda share: f"{100 * share:z.1f}".replace("-", "\N{MINUS SIGN}"),
        "counted": _counted,
    }
    run, values = tables["run"].iloc[0], tables["policy_values"]
    policies = values[(values["budget_multiple"] == 1) & run["is_graded"]].set_index("policy")
    return environment.get_template("report.html.jinja").render(
        run=run,
        verdict=tables["verdict"].iloc[0] if run["is_graded"] else NOT_GRADED,
        **_ages(tables),
        **_plan(tables),
        **_rounds(tables),
        policies=_records(policies.sort_values("net_profit", ascending=False).reset_index()),
        profit_charts=drawn("Net profit against budget", charts.profit_by_budget, values)
        if len(policies)
        else [],
        **_treatments(tables),
        checks=checks(tables, policies),
        delivery=_records(tables["round_delivery"].dropna()),
        quality=_records(tables["data_quality"]),
    )


def _money(value: float) -> str:
    return f"{value:,.0f}".replace("-", "\N{MINUS SIGN}") if abs(value) >= 0.5 else "0"


def _counted(count: float, unit: str) -> str:
    shown = _money(count)
    return f"{shown} {unit}{'' if shown == '1' else 's'}"


def _records(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """A null is left out, so that the template can ask whether a figure is defined."""
    return [row.dropna().to_dict() for _, row in rows.iterrows()]


def _total(rows: pd.DataFrame) -> dict[str, Any]:
    return next(iter(_records(rows[rows["is_total"].astype(bool)])), {})


def _ages(tables: Tables) -> dict[str, Any]:
    run, diagnostics = tables["run"].iloc[0], tables["diagnostics"]
    until = pd.to_datetime(run["last_day"])
    return {
        "settings": json.loads(run["settings"]),
        "data_age": None if pd.isna(until) else (datetime.date.today() - until.date()).days,
        "fit_age": diagnostics.loc[diagnostics["metric"] == "fit_age_days", "value"].max(),
    }


def _plan(tables: Tables) -> dict[str, Any]:
    plan, forecast = tables["plan"], _total(tables["round_forecast"])
    total = plan[["customers", "cost", "saved", "net_value"]].sum()
    learning = tables["learning_costs"].groupby("purpose")["learning_cost"].sum().to_dict()
    pairs = {"customers_treated": "customers", "cost": "cost", "net_profit": "net_value"}
    if any(abs(forecast[one] - total[own]) > 0.01 for one, own in pairs.items() if one in forecast):
        forecast, learning = {}, {}  # They are those of an earlier preview.
    return {
        "plan": _records(plan),
        "total": total,
        "forecast": forecast,
        "learning": learning,
        "left_alone": _records(tables["left_alone"]),
    }


def _rounds(tables: Tables) -> dict[str, Any]:
    results = tables["round_results"].dropna(subset="net_profit")
    closed = results.dropna(subset="reference_date")
    unmeasured = tables["round_results"].query("net_profit.isna() and customers_treated > 0")
    effects = tables["treatment_effects"].drop(columns="note").set_index("treatment")
    return {
        "earned": _total(results),
        "closed": _records(closed),
        "pilots": _records(closed[closed["is_pilot"].astype(bool)]),
        "unmeasured_rounds": _records(unmeasured),
        "promised": closed["predicted_net_profit"].sum(),
        "provisional": _records(tables["provisional_results"].dropna(subset="customers_saved")),
        "has_issued": len(tables["round_delivery"]) > 0,
        "trials": _records(tables["trials"].join(effects, on="treatment")),
        "round_charts": drawn("Net profit by round", charts.rounds, closed)
        + drawn("Treatments by round", charts.mix, tables["round_delivery"]),
    }


def _treatments(tables: Tables) -> dict[str, Any]:
    """Every treatment with a measured effect, in order of this round's spend."""
    spend, effects = tables["plan"].set_index("treatment")["cost"], tables["treatment_effects"]
    effects = effects.assign(spend=effects["treatment"].map(spend).astype(float).fillna(0))
    effects = effects.sort_values(["spend", "treated_decisions"], ascending=False)
    measured = effects.dropna(subset="effect")
    pickup = measured[["treatment"]].merge(tables["type_pickup"]).merge(tables["types"])

    def of_type(name: str) -> pd.DataFrame:
        rows = pickup[pickup["customer_type"] == name]
        reached = rows["share_reached"].astype(float).fillna(0)
        return rows.assign(of_everyone=reached * rows[name.replace(" ", "_")])

    return {
        "effect_charts": drawn("Average effect", charts.effects, measured)
        + drawn("Persuadables kept", charts.reached, of_type("persuadable"))
        + drawn("Sleeping dogs driven away", charts.reached, of_type("sleeping dog")),
        "treatments": [
            effect | {"charts": _charts_of(effect["treatment"], tables)}
            for effect in _records(measured)
        ],
        "unmeasured": list(effects.loc[effects["effect"].isna(), "treatment"]),
    }


def _charts_of(treatment: str, tables: Tables) -> list[Chart]:
    segments, drivers, curves = (
        tables[name][tables[name]["treatment"] == treatment]
        for name in ("uplift_segments", "uplift_drivers", "gain_curves")
    )
    return (
        drawn("Effect by segment", charts.segments, segments.dropna(subset="effect"))
        + drawn("What moves the effect", charts.drivers, drivers.dropna(subset="distinct_rank"))
        + drawn("Customers saved, down the list", charts.gain_curve, curves)
        + drawn("Predicted and observed", charts.deciles, curves)
    )
