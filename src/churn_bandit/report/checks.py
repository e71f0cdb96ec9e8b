"""The report's diagnostics. Each stays folded unless it has a warning."""

from dataclasses import dataclass

import pandas as pd

from churn_bandit.report import charts
from churn_bandit.report.charts import Chart, drawn
from churn_bandit.report.tables import Tables

_IMBALANCE = 0.15
_LEAST_MEASURED = 0.8
_MUCH_LEFT_OUT = 0.01  # Rows, as a share of today's customers.


@dataclass(frozen=True)
class Check:
    title: str
    lead: str
    warnings: list[str]
    charts: list[Chart]
    table: str | None = None


def checks(tables: Tables, policies: pd.DataFrame) -> list[Check]:
    """`policies` are those replayed at this round's budget."""
    found = [_fits(tables), _drift(tables), _data(tables)]
    if len(tables["treatment_effects"]):
        found.insert(0, _targeting(tables, policies))
    if len(tables["round_delivery"].dropna()):
        lead = "A treatment that a round hardly delivered is left out of its evidence and promise."
        warnings = _alerts(tables, "undelivered round")
        found.append(Check("Were the rounds sent?", lead, warnings, [], "delivery"))
    return found


def _targeting(tables: Tables, policies: pd.DataFrame) -> Check:
    diagnostics, labels, warnings = tables["diagnostics"], _labels(tables), []
    calibration = diagnostics[
        diagnostics["metric"].isin(["calibration_predicted", "calibration_observed"])
    ]
    balance = diagnostics[diagnostics["metric"].isin(["balance_before", "balance_after"])]
    balance = balance.assign(label=[labels.get(name, name) for name in balance["subject"]])
    if len(uneven := _uneven(balance[balance["metric"] == "balance_after"], diagnostics)):
        warnings.append(
            f"After weighting, those given {_few(uneven['treatment'])} still differ from controls "
            f"in {_few(uneven['label'])}, so their effect leans on the model."
        )
    if (
        len(policies)
        and (share := policies.loc["churn_bandit", "measured_share"]) < _LEAST_MEASURED
    ):
        warnings.append(
            f"For {1 - share:.0%} of the customers to be treated, past campaigns hold no fair "
            "comparison, so the model's prediction stands in."
        )
    return Check(
        "Was past targeting corrected for?",
        "Points near the diagonal mean that past targeting is well understood. Effects can be "
        "measured only where both arms had a real chance, and weighting should close the gaps "
        "between treated and controls.",
        warnings,
        drawn("Who got what, as estimated", charts.calibration, calibration)
        + drawn("Overlap with control", charts.overlap, tables["treatment_effects"])
        + drawn("Balance", charts.balance, balance),
    )


def _uneven(gaps: pd.DataFrame, diagnostics: pd.DataFrame) -> pd.DataFrame:
    """Beyond what chance gives a small arm. A lot leaves no other gaps."""

    def of_arm(metric: str) -> pd.Series:
        by_arm = diagnostics[diagnostics["metric"] == metric].set_index("treatment")["value"]
        return gaps["treatment"].map(by_arm).astype(float)

    limit = (3 * of_arm("effective_sample_size") ** -0.5).clip(lower=_IMBALANCE)
    return gaps[(gaps["value"].abs() > limit) & (of_arm("share_estimated") > 0)]


def _fits(tables: Tables) -> Check:
    noted = tables["diagnostics"].dropna(subset="note")
    labels = _labels(tables)

    def sentence(stage: str, subject: str, note: str) -> str:
        if stage == "features":
            return f"The feature “{labels.get(subject, subject)}” {note}."
        return f"{note[0].upper()}{note[1:]}."

    sentences = map(sentence, noted["stage"], noted["subject"], noted["note"], strict=True)
    notes = pd.Series(sentences, noted.index)
    is_remark = noted["metric"] == "is_validated_out_of_time"
    return Check(
        "Are the fits sound?",
        " ".join(
            [
                *(note.replace("_", " ") for note in notes[is_remark]),
                "The table churn_diagnostics has every measure.",
            ]
        ),
        [*_alerts(tables, "old fit"), *notes[~is_remark]],
        drawn("How long saves lasted", charts.persistence, tables["save_persistence"].dropna()),
    )


def _drift(tables: Tables) -> Check:
    drift = tables["feature_drift"].sort_values("stability_index", ascending=False)
    drift = drift[~drift["is_expected"].astype(bool)]
    moved = drift.loc[drift["stability_index"] > charts.DRIFTED, "label"]
    return Check(
        "Have the customers changed?",
        "Past the dotted line, today's customers differ from those that the models learnt from. "
        "Features that grow with time or with our own contacts, such as tenure, are left out.",
        [f"Today's customers differ from past ones in {_few(moved)}."] if len(moved) else [],
        drawn("Features that moved most", charts.drift, drift.head(6))
        + drawn("Churn rate", charts.churn_rate, tables["rates"].dropna()),
    )


def _data(tables: Tables) -> Check:
    quality, customers = tables["data_quality"], tables["run"]["customers"].iloc[0]
    lost = quality[
        (quality["handling"] == "left out") & (quality["row_count"] > _MUCH_LEFT_OUT * customers)
    ]
    return Check(
        "Was the data clean?",
        "The table churn_data_quality has an example of each finding."
        if len(quality)
        else "No input row was left out or looked odd.",
        [
            f"{row.row_count:,.0f} rows of {row.input} were left out: {row.issue}."
            for row in lost.itertuples()
        ],
        [],
        "quality",
    )


def _labels(tables: Tables) -> dict[str, str]:
    return dict(tables["feature_drift"][["feature", "label"]].to_numpy())


def _alerts(tables: Tables, kind: str) -> list[str]:
    return list(tables["alerts"].loc[tables["alerts"]["alert"] == kind, "message"])


def _few(names: pd.Series) -> str:
    unique = list(names.unique())
    return ", ".join(unique[:3]) + (f" and {len(unique) - 3} more" if len(unique) > 3 else "")
