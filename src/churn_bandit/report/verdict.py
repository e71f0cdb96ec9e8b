"""Says in plain words how far the decision can be trusted."""

from dataclasses import dataclass, replace

import pandas as pd

from churn_bandit.report.tables import Tables

_IMBALANCE = 0.15
_DRIFT = 0.25
_LEAST_MEASURED = 0.8
_CAUTION = (
    " That does not show it beating doing nothing: treat this round as an experiment, and keep its"
    " budget small."
)


@dataclass(frozen=True)
class Verdict:
    tone: str  # good, mixed or poor
    headline: str
    detail: str
    is_loss: bool = False
    is_inconclusive: bool = False


def money(value: float) -> str:
    return f"{value:,.0f}".replace("-", "\N{MINUS SIGN}") if abs(value) >= 0.5 else "0"


def span(row: pd.Series, name: str) -> str:
    middle, lower, upper = (money(row[name + end]) for end in ("", "_lower", "_upper"))
    return f"{middle} (90% interval {lower} to {upper})"


def at_budget(tables: Tables) -> pd.DataFrame:
    values = tables["policy_values"]
    is_graded = bool(tables["run"]["is_graded"].iloc[0])
    return values[(values["budget_multiple"] == 1) & is_graded].set_index("policy")


def total_of(rows: pd.DataFrame) -> pd.Series | None:
    totals = rows[rows["is_total"].astype(bool)]
    return totals.iloc[0] if len(totals) else None


def verdict(tables: Tables) -> Verdict:
    """What rounds really earned counts for more than a replay, wherever it is clear."""
    replayed, real = _replayed(tables), total_of(tables["round_results"])
    advice = _CAUTION if replayed.is_inconclusive else ""
    if real is None:
        return replace(replayed, detail=replayed.detail + advice)
    promised, have_paid = real["predicted_net_profit"], real["net_profit_lower"] > 0
    detail = f"Closed rounds really netted {span(real, 'net_profit')}"
    detail += f", against {money(promised)} promised." if promised > 0 else "."
    detail += f" {replayed.detail}" + ("" if have_paid else advice)
    if replayed.is_loss:
        return replace(replayed, detail=detail)
    if real["net_profit_upper"] < 0:
        return Verdict("poor", "Earlier rounds lost money.", detail)
    if real["net_profit_upper"] < promised:
        tone = "mixed" if have_paid else "poor"
        return Verdict(tone, "Earlier rounds earned less than they promised.", detail)
    if have_paid and replayed.is_inconclusive:
        return Verdict("mixed", "Earlier rounds paid, though a replay cannot show it.", detail)
    if have_paid:
        tone = "good" if replayed.tone == "good" else "mixed"
        return Verdict(tone, f"Earlier rounds paid. {replayed.headline}", detail)
    return Verdict(replayed.tone, replayed.headline, detail)


def _replayed(tables: Tables) -> Verdict:
    policies = at_budget(tables)
    if tables["treatment_effects"]["effect"].isna().all():
        return Verdict(
            "mixed",
            "No evidence yet on what any treatment changes.",
            "No past campaign has enough results to compare. Churn risk says who may leave, but "
            "not who can be kept; a randomised pilot will show that once its window closes.",
        )
    if not tables["run"]["is_graded"].iloc[0]:
        return Verdict(
            "mixed",
            "This plan has not been graded.",
            "The last one graded was another: run "
            "dbt build -s tag:churn_decide+ with the vars that made this one.",
        )
    if policies.empty:
        is_known = tables["treatment_effects"]["note"].isin(["helps", "harms"]).any()
        return Verdict(
            "mixed",
            "Effects are measured, but profit is not."
            if is_known
            else "The evidence is inconclusive.",
            "With no treatment on offer, or nobody free to be treated, there is no plan to value.",
        )
    ours, risk = policies.loc["churn_bandit"], policies.loc["churn risk"]
    if ours["customers_treated"] == 0:
        return Verdict(
            "mixed", "The plan contacts nobody.", "No offer is both affordable and worth its cost."
        )
    nets = span(ours, "net_profit")
    earned = f"Replayed on past campaigns that it had not seen, this policy nets {nets} a round"
    against = f"Its gain over contacting the highest churn risks is {span(risk, 'our_gain')}."
    is_beaten = risk["our_gain_upper"] < 0 < risk["net_profit"]
    if ours["net_profit_upper"] < 0:
        headline = "Replayed on past campaigns, the plan loses money."
        return Verdict("poor", headline, f"{earned}. {against}", is_loss=True)
    if ours["net_profit_lower"] <= 0:
        return Verdict(
            "poor",
            "The evidence is inconclusive"
            + (", and churn-risk targeting did better." if is_beaten else "."),
            f"{earned}. {against}" if is_beaten else f"{earned}.",
            is_inconclusive=True,
        )
    if is_beaten:
        headline = "The plan pays, but churn-risk targeting did better."
        return Verdict("poor", headline, f"{earned}. {against}")
    # Risk targeting that spends the whole budget may be an easy rival; it could stop sooner.
    cheaper = tables["policy_values"].query("policy == 'churn risk' and budget_multiple < 1")
    thrifty = cheaper.loc[cheaper["net_profit"].idxmax()]
    is_close = thrifty["net_profit"] >= ours["net_profit_lower"]
    if thrifty["net_profit"] > max(risk["net_profit"], 0):
        against += (
            f" Held to a budget of {money(thrifty['budget'])}, that rival would net "
            f"{money(thrifty['net_profit'])}"
            + (", which this plan cannot be shown to beat." if is_close else ".")
        )
    if risk["our_gain_lower"] <= 0 or is_close:
        headline = (
            "The plan pays, but churn-risk targeting does as well, as far as the data can tell."
        )
        return Verdict("mixed", headline, f"{earned}. {against}")
    return Verdict("good", "The plan pays, and beats churn-risk targeting.", f"{earned}. {against}")


def cautions(tables: Tables) -> list[str]:
    diagnostics, drift, policies = tables["diagnostics"], tables["feature_drift"], at_budget(tables)
    said = []
    if (
        not policies.empty
        and (share := policies.loc["churn_bandit", "measured_share"]) < _LEAST_MEASURED
    ):
        said.append(
            f"For {1 - share:.0%} of the customers to be treated, past campaigns hold no fair "
            "comparison, so the model's prediction stands in."
        )
    balance = diagnostics[diagnostics["metric"] == "balance_after"]
    if len(uneven := balance[balance["value"].abs() > _IMBALANCE]):
        said.append(
            f"After weighting, those given {_few(uneven['treatment'])} still differ from controls "
            f"in {_few(uneven['subject'])}, so effects lean on the outcome model."
        )
    if len(drifted := drift[drift["stability_index"] > _DRIFT]):
        said.append(f"Today's customers differ from past ones in {_few(drifted['feature'])}.")
    is_warning = (diagnostics["metric"] != "is_validated_out_of_time") | (diagnostics["value"] == 0)
    said += [
        f"{note[0].upper()}{note[1:]}." for note in diagnostics.loc[is_warning, "note"].dropna()
    ]
    if tables["run"]["has_estimated_propensities"].iloc[0]:
        said.append("Past targeting is corrected only for what the features show.")
    return said


def _few(names: pd.Series) -> str:
    unique = list(names.unique())
    return ", ".join(unique[:3]) + (f" and {len(unique) - 3} more" if len(unique) > 3 else "")
