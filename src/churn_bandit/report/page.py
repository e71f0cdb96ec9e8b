"""Chooses the report's sections and fills its template."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import jinja2
import pandas as pd
from matplotlib.axes import Axes

from churn_bandit.report import charts
from churn_bandit.report.charts import Chart, chart
from churn_bandit.report.tables import Tables
from churn_bandit.report.verdict import at_budget, cautions, money, total_of, verdict

_CHARTED_TREATMENTS = 6


@dataclass(frozen=True)
class Section:
    title: str
    lead: str
    charts: list[Chart]


def render(tables: Tables) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("churn_bandit.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["money"] = money
    environment.filters["points"] = lambda share: f"{100 * share:.1f}"
    plan, forecast = tables["plan"], total_of(tables["round_forecast"])
    learning = tables["learning_costs"].groupby("purpose")["learning_cost"].sum().to_dict()
    if forecast is None or not _is_of_plan(forecast, plan):
        forecast, learning = None, {}  # They are those of an earlier preview.
    policies = at_budget(tables)
    return environment.get_template("report.html.jinja").render(
        run=tables["run"].iloc[0],
        plan=plan.to_dict("records"),
        total=plan[["customers", "cost", "saved", "net_value"]].sum(),
        left_alone=tables["left_alone"].to_dict("records"),
        verdict=verdict(tables),
        cautions=cautions(tables),
        policies=policies.sort_values("net_profit", ascending=False)
        .reset_index()
        .to_dict("records"),
        profit_chart=None
        if policies.empty
        else chart("Net profit against budget", charts.profit_by_budget, tables["policy_values"]),
        sections=[section for section in _sections(tables) if section.charts],
        forecast=None if forecast is None else forecast.dropna().to_dict(),
        learning=learning,
        results=tables["round_results"].dropna(subset="net_profit").to_dict("records"),
        provisional=tables["provisional_results"]
        .dropna(subset="customers_saved")
        .to_dict("records"),
        delivery=tables["round_delivery"].dropna().to_dict("records"),
        quality=tables["data_quality"].to_dict("records"),
    )


def _is_of_plan(forecast: pd.Series, plan: pd.DataFrame) -> bool:
    foreseen = forecast[["customers_treated", "cost", "net_profit"]].astype(float)
    gaps = foreseen - plan[["customers", "cost", "net_value"]].sum().to_numpy(float)
    return not (gaps.abs() > 0.01).any()


def _sections(tables: Tables) -> Iterator[Section]:
    effects = tables["treatment_effects"].dropna(subset="effect")
    names = effects.sort_values("treated_decisions", ascending=False)["treatment"].head(
        _CHARTED_TREATMENTS
    )

    def each(
        title: str, draw: Callable[[Axes, pd.DataFrame], None], rows: pd.DataFrame
    ) -> list[Chart]:
        by_name = ((name, rows[rows["treatment"] == name]) for name in sorted(names))
        return [chart(title.format(name), draw, own) for name, own in by_name if len(own)]

    def one(
        title: str, draw: Callable[[Axes, pd.DataFrame], None], rows: pd.DataFrame
    ) -> list[Chart]:
        return [chart(title, draw, rows)] if len(rows) else []

    def measured(prefix: str) -> pd.DataFrame:
        diagnostics = tables["diagnostics"].dropna(subset="subject")
        return diagnostics[
            diagnostics["metric"].str.startswith(prefix) & (diagnostics["stage"] == "propensity")
        ]

    yield Section(
        "Does the ranking find the customers who respond?",
        "Customers saved as more of the list is treated. The higher the blue line, the more it "
        "pays to rank by uplift. Where it turns down, the treatment drives people away.",
        each("{}: cumulative gain", charts.gain_curve, tables["gain_curves"])
        + each("{}: predicted and observed", charts.deciles, tables["gain_curves"]),
    )
    yield Section(
        "Whom does each ranking reach?",
        "Persuadables stay only if treated, and sleeping dogs only if left alone; sure things and "
        "lost causes do the same either way. Solid lines rank by uplift, dotted ones by churn "
        "risk. No one's type can be observed: these are the model's beliefs, assuming that a "
        "treatment does not both help and harm customers who look alike.",
        each("{}", charts.type_pickup, tables["type_pickup"]),
    )
    segments = (
        tables["uplift_segments"].dropna(subset="effect").sort_values("effect", ascending=False)
    )
    yield Section(
        "What does each treatment change, and for whom?",
        "The naive difference compares the treated with everyone else, and so mostly reflects whom "
        "past campaigns chose. Segments were found on half the customers and measured on the rest.",
        one("Average effect", charts.effects, effects)
        + each("{}: by segment", charts.effects, segments)
        + each("{}: what moves it", charts.drivers, tables["uplift_drivers"]),
    )
    yield Section(
        "Was past targeting corrected for?",
        "Points near the diagonal mean that past targeting is well understood. Effects can be "
        "measured only where both arms had a real chance, and weighting should close the gaps "
        "between treated and controls.",
        one("Propensity calibration", charts.calibration, measured("calibration"))
        + one("Overlap with control", charts.overlap, tables["treatment_effects"])
        + one("Balance", charts.balance, measured("balance")),
    )
    results = tables["round_results"].dropna(subset=["reference_date", "net_profit"])
    yield Section(
        "How have things gone so far?",
        "A round's result appears once its window has closed. A stability index above 0.25 means "
        "that today's customers differ from those the models learnt from.",
        one("Results by round", charts.rounds, results.sort_values("reference_date"))
        + one(
            "Churn rate", charts.churn_rate, tables["rates"].dropna().sort_values("reference_date")
        )
        + one("How long saves lasted", charts.persistence, tables["save_persistence"].dropna())
        + one("Features that drifted most", charts.drift, tables["feature_drift"]),
    )
