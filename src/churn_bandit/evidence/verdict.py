"""Says in plain words how far the plan can be trusted."""

from dataclasses import dataclass, replace

import pandas as pd

from churn_bandit.evidence.policy_values import OURS, RISK


@dataclass(frozen=True)
class Verdict:
    tone: str  # good, mixed or poor
    answer: str  # to "Can you trust it?"
    reason: str
    advice: str = ""


NOT_GRADED = Verdict(
    "mixed",
    "Unknown",
    "This plan has not been graded.",
    "Run dbt build -s tag:churn_decide+ with the vars that made it.",
)
_NO_EVIDENCE = Verdict(
    "mixed",
    "Not yet",
    "No evidence yet on what any treatment changes.",
    "A randomised pilot would give it, a window later.",
)
_NOT_LEARNT = replace(
    _NO_EVIDENCE,
    reason="A round has closed, but the fit holds no evidence from it.",
    advice="Train again, if you have not since.",
)
_NO_PLAN = Verdict("mixed", "No plan", "No treatment is on offer, or nobody is free to get one.")
_NOBODY = Verdict("mixed", "No plan", "No offer is both affordable and worth its cost.")
_LOSS = Verdict(
    "poor", "No", "Replayed on past campaigns, the plan loses money.", "Check costs and values."
)
_INCONCLUSIVE = Verdict(
    "poor",
    "Not yet",
    "The evidence is inconclusive.",
    "Treat this round as an experiment, and keep its budget small.",
)
_UNCLEAR_AND_BEATEN = replace(
    _INCONCLUSIVE, reason="The evidence is inconclusive, and churn-risk targeting did better."
)
_BEATEN = Verdict("poor", "In part", "The plan pays, but churn-risk targeting did better.")
_PAYS = Verdict(
    "mixed", "Mostly", "The plan pays. It is not yet shown to beat churn-risk targeting."
)
_BEST = Verdict("good", "Yes", "The plan pays, and beats churn-risk targeting.")


def verdict(policies: pd.DataFrame, results: pd.DataFrame, effects: pd.DataFrame) -> Verdict:
    """What rounds really earned counts for more than a replay, wherever it is clear."""
    has_evidence, totals = effects["effect"].notna().any(), results[results["is_total"]]
    if totals.empty:
        return _replayed(policies) if has_evidence else _NO_EVIDENCE
    replayed, real = _replayed(policies) if has_evidence else _NOT_LEARNT, totals.iloc[0]
    if replayed is _LOSS:
        return replayed
    closed = results.dropna(subset=["reference_date", "net_profit"]).sort_values("reference_date")
    have_paid = real["net_profit_lower"] > 0
    if real["net_profit_upper"] < 0:
        return Verdict("poor", "No", "Earlier rounds lost money.", replayed.advice)
    if (closed["net_profit_upper"].tail(1) < 0).any():  # A good year must not hide it.
        return Verdict("poor", "No", "The latest closed round lost money.", replayed.advice)
    if _fell_short(closed, real):
        reason = "Earlier rounds earned less than they promised."
        tone, answer = ("mixed", "In part") if have_paid else ("poor", "No")
        return Verdict(tone, answer, reason, "Expect less than the forecast.")
    if not have_paid or not has_evidence:
        return replayed
    if replayed is _INCONCLUSIVE:
        return Verdict("mixed", "Mostly", "Earlier rounds paid, though a replay cannot show it.")
    tone = "good" if replayed is _BEST else "mixed"
    return replace(replayed, tone=tone, reason=f"Earlier rounds paid. {replayed.reason}")


def _fell_short(closed: pd.DataFrame, total: pd.Series) -> bool:
    """A pilot promises nothing, so what it earned or lost is left out."""
    promised = closed.dropna(subset="predicted_net_profit")
    shortfall = (promised["predicted_net_profit"] - promised["net_profit"]).sum()
    return bool(shortfall > total["net_profit_upper"] - total["net_profit"])


def _replayed(policies: pd.DataFrame) -> Verdict:
    if policies.empty:
        return _NO_PLAN
    at_budget = policies[policies["budget_multiple"] == 1].set_index("policy")
    ours, risk = at_budget.loc[OURS], at_budget.loc[RISK]
    is_beaten = risk["our_gain_upper"] < 0 < risk["net_profit"]
    if ours["customers_treated"] == 0:
        return _NOBODY
    if ours["net_profit_upper"] < 0:
        return _LOSS
    if ours["net_profit_lower"] <= 0:
        return _UNCLEAR_AND_BEATEN if is_beaten else _INCONCLUSIVE
    if is_beaten:
        return _BEATEN
    # Risk targeting that spends the whole budget may be an easy rival; it could stop sooner.
    cheaper = policies[(policies["policy"] == RISK) & (policies["budget_multiple"] < 1)]
    is_close = cheaper["net_profit"].max() >= ours["net_profit_lower"]
    return _PAYS if risk["our_gain_lower"] <= 0 or is_close else _BEST
