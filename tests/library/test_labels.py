import re

import numpy as np
import pandas as pd
import pytest

from churn_bandit.stats.encoding import Encoder
from churn_bandit.stats.labels import Cut, Label, Labels
from churn_bandit.train.uplift.model import fit_uplift
from tests.samples import campaign, weigh

rng = np.random.default_rng(0)
ROWS = pd.DataFrame(
    {
        "orders": rng.poisson(4, 3000),
        "spend": rng.lognormal(4, 1, 3000),
        "term": np.where(rng.random(3000) < 0.3, np.nan, rng.integers(0, 100, 3000)),
        "plan": rng.choice(["basic", "plus", "team"], 3000),
        "has_partner": rng.choice(["No", "No", "Yes"], 3000),
    }
)
ENCODER = Encoder.fit(ROWS)
COLUMNS = dict(zip(ENCODER.names, ENCODER.columns, strict=True))
LABELS = Labels(
    orders=Label("purchases", "", is_count=True),
    term=Label("days left", "no fixed term", is_count=True),
)


def cut(name, is_above, value=None):
    score = 0 if value is None else COLUMNS[name](pd.Series([value]))[0]
    return Cut(COLUMNS[name], score, is_above)


@pytest.mark.parametrize(
    ("cuts", "words"),
    [
        ([cut("orders", True, 4.5), cut("orders", True, 5.5)], "6 or more purchases"),
        ([cut("orders", False, 5.5), cut("orders", True, 2)], "3 to 5 purchases"),
        ([cut("orders", False, 5.5), cut("orders", True, 4.5)], "5 purchases"),
        ([cut("orders", False, 0.5), cut("plan is plus", True)], "0 purchases and plan is plus"),
        ([cut("plan is plus", False), cut("plan is team", True)], "plan is team"),
        ([cut("plan is plus", False), cut("plan is team", False)], "plan is neither plus nor team"),
        ([cut("has_partner is Yes", False)], "has partner is No"),
        ([cut("term is missing", True)], "no fixed term"),
        ([cut("term", False, 20.5)], "20 or fewer days left"),
        ([cut("term", True, 20.5)], "21 or more days left (or no fixed term)"),
        ([cut("term", True, 20.5), cut("term is missing", False)], "21 or more days left"),
    ],
)
def test_conditions_on_one_feature_are_merged(cuts, words):
    assert LABELS.describe(cuts, ENCODER) == words


@pytest.mark.parametrize("value", [7.7, 54.321, 612.9])
def test_a_rounded_amount_names_the_same_customers(value):
    words = LABELS.describe([cut("spend", True, value)], ENCODER)
    shown = float(re.fullmatch(r"spend is over ([\d.]+)", words)[1])
    assert ((ROWS["spend"] > shown) == (ROWS["spend"] > value)).mean() > 0.995


@pytest.mark.parametrize(("blur", "expected"), [(0.3, "plain"), (5, "obscure")])
def test_segments_use_an_obscure_feature_only_if_it_tells_far_more(blur, expected):
    past = campaign(12_000, targeting=0, effect=0.2)
    past["near"] = past["fit"] + np.random.default_rng(1).normal(0, blur, len(past))
    labels = Labels(fit=Label("obscure", is_obscure=True), near=Label("plain"))
    fit = fit_uplift(weigh(past, ["fit", "near"]), 0, labels)
    assert all(name.startswith(expected) for name in fit.predict(past)["segment"].unique())
