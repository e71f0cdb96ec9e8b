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
_TRAILS = replace(
    _PAYS, reason="The plan pays. It trails churn-risk targeting, which spends nothing to learn."
)
_BEST = Verdict("good", "Yes", "The plan pays, and beats churn-risk targeting.")


def verdict(
    policies: pd.DataFrame, results: pd.DataFrame, effects: pd.DataFrame, learning_cost: float
) -> Verdict:
    """What planned rounds really earned counts for more than a replay, wherever it is clear."""
    has_evidence, has_results = effects["effect"].notna().any(), results["is_total"].any()
    unlearnt = _NOT_LEARNT if has_results else _NO_EVIDENCE
    replayed = _replayed(policies, learning_cost) if has_evidence else unlearnt
    if not has_results or replayed is _LOSS:
        return replayed
    closed = results.dropna(subset=["reference_date", "net_profit"]).sort_values("reference_date")
    # A pilot treats by lot, so its profit says nothing of a plan's.
    planned = closed[~closed["is_pilot"].astype(bool)]
    if planned.empty:
        return replayed
    rounds = "Earlier rounds" if len(planned) == len(closed) else "Planned rounds"
    total = results[results["is_total"]].iloc[0]
    have_paid, at_most = total["planned_net_profit_lower"] > 0, total["planned_net_profit_upper"]
    if at_most < 0:
        return Verdict("poor", "No", f"{rounds} lost money.", replayed.advice)
    if planned["net_profit_upper"].iloc[-1] < 0:  # A good year must not hide it.
        return Verdict("poor", "No", "The latest measured round lost money.", replayed.advice)
    if planned["predicted_net_profit"].sum() > at_most:
        reason = f"{rounds} earned less than they promised."
        tone, answer = ("mixed", "In part") if have_paid else ("poor", "No")
        return Verdict(tone, answer, reason, "Expect less than the forecast.")
    if not have_paid or not has_evidence:
        return replayed
    if replayed is _INCONCLUSIVE:
        return Verdict("mixed", "Mostly", f"{rounds} paid, though a replay cannot show it.")
    tone = "good" if replayed is _BEST else "mixed"
    return replace(replayed, tone=tone, reason=f"{rounds} paid. {replayed.reason}")


def _replayed(policies: pd.DataFrame, learning_cost: float) -> Verdict:
    if policies.empty:
        return _NO_PLAN
    at_budget = policies[policies["budget_multiple"] == 1].set_index("policy")
    ours, risk = at_budget.loc[OURS], at_budget.loc[RISK]
    # The rival keeps no controls and tries nothing, so it wins that much wherever we agree.
    is_beaten = risk["our_gain_upper"] < -max(learning_cost, 0) and risk["net_profit"] > 0
    if ours["customers_treated"] == 0:
        return _NOBODY
    if ours["net_profit_upper"] < 0:
        return _LOSS
    if ours["net_profit_lower"] <= 0:
        return _UNCLEAR_AND_BEATEN if is_beaten else _INCONCLUSIVE
    if is_beaten:
        return _BEATEN
    if risk["our_gain_upper"] < 0:
        return _TRAILS
    # Risk targeting that spends the whole budget may be an easy rival; it could stop sooner.
    cheaper = policies[(policies["policy"] == RISK) & (policies["budget_multiple"] < 1)]
    is_close = cheaper["net_profit"].max() >= ours["net_profit_lower"]
    return _PAYS if risk["our_gain_lower"] <= 0 or is_close else _BEST
