"""Simulated campaigns with known effects, deliberately unlike each other and our model."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit, logit, ndtr, softmax

from benchmarks import public_data

TEST_ROWS = 10_000
ACIC_SETTINGS = range(1, 6)
Array = np.ndarray


@dataclass(frozen=True)
class Campaign:
    """Methods get `past` and `future`. Only the scorer gets `retention`."""

    past: pd.DataFrame
    future: pd.DataFrame
    retention: Array  # future row by arm, control first

    @property
    def features(self) -> list[str]:
        return list(self.future.columns)

    @property
    def treatments(self) -> list[str]:
        return arm_names(self.retention.shape[1])[1:]

    @property
    def uplift(self) -> Array:
        return self.retention[:, 1:] - self.retention[:, :1]


def arm_names(arms: int) -> list[str]:
    return ["control", *(f"t{arm:02d}" for arm in range(1, arms))]


def play(
    rng: np.random.Generator, features: pd.DataFrame, retention: list, targeting: list, rows: int
) -> Campaign:
    """The first `rows` are treated, by log-odds `targeting` against control; the rest are new."""
    stay = np.column_stack(retention).clip(0.005, 0.995)
    odds = [np.broadcast_to(score, len(features)) for score in [0.0, *targeting]]
    chance = softmax(np.column_stack(odds), axis=1)[:rows]
    arm = (rng.random((rows, 1)) > chance.cumsum(axis=1)[:, :-1]).sum(axis=1)
    past = features[:rows].assign(
        treatment=np.array(arm_names(stay.shape[1]))[arm],
        retained=(rng.random(rows) < stay[np.arange(rows), arm]).astype(int),
    )
    return Campaign(past, features[rows:].reset_index(drop=True), stay[rows:])


def customers(rng: np.random.Generator, rows: int, width: int = 12) -> tuple[pd.DataFrame, Array]:
    """Correlated traits, of which a third are seen skewed and one as a category."""
    traits = rng.normal(size=(width, rows + TEST_ROWS))
    traits = 0.88 * traits + 0.47 * np.roll(traits, 1, axis=0)
    seen = {f"x{j:02d}": np.exp(x) if j % 3 == 2 else x for j, x in enumerate(traits)}
    seen[f"x{width - 1:02d}"] = np.array(list("abcd"))[np.digitize(traits[-1], [-0.7, 0, 0.9])]
    return pd.DataFrame(seen), traits


def loyalty(x: Array) -> Array:
    return 0.7 * x[0] - 0.5 * x[2] + 0.4 * np.tanh(2 * x[4]) + 0.25 * x[0] * x[6] - 0.15 * x[7] ** 2


def smooth(rng: np.random.Generator, rows: int = 30_000) -> Campaign:
    features, x = customers(rng, rows)
    base = 1.6 + loyalty(x)
    shifts = [
        0.25 + 0.35 * x[1],
        0.3 + 0.5 * np.sin(1.3 * x[3]),
        0.6 - 0.3 * x[5] ** 2 - 0.2 * x[0],
    ]
    return play(rng, features, [expit(base + shift) for shift in [0, *shifts]], [0, 0, 0], rows)


def targeted(rng: np.random.Generator, rows: int = 20_000) -> Campaign:
    features, x = customers(rng, rows)
    stay = expit(1.0 + loyalty(x))
    saved = [0.45 * expit(2 * x[1]), 0.5 * np.exp(-((x[3] - 0.5) ** 2))]
    annoyed = [0.08 * expit(-3 * x[5] - 2), 0.03]
    treated = [stay + (1 - stay) * s - stay * a for s, a in zip(saved, annoyed, strict=True)]
    targeting = [-1.3 * loyalty(x) - 0.4, -0.9 * loyalty(x) + 0.8 * x[1] - 0.6]
    return play(rng, features, [stay, *treated], targeting, rows)


def stepwise(rng: np.random.Generator, rows: int = 30_000) -> Campaign:
    features, x = customers(rng, rows)
    stay = 0.55 + 0.15 * (x[0] > 0) - 0.2 * (x[2] > 0.8) + 0.1 * (x[4] > 0) * (x[6] < 0.5)
    first = 0.16 * (x[1] > 0) * (x[3] < 0.4) - 0.08 * (x[11] > 0.9)
    second = 0.03 + 0.14 * (x[5] > 0.3) * (x[0] < 0) - 0.1 * (x[8] < -0.8)
    targeting = [0.9 * (x[0] < 0) - 0.5, 1.2 * (x[2] > 0.8) - 0.4]
    return play(rng, features, [stay, stay + first, stay + second], targeting, rows)


def constant_log_odds(rng: np.random.Generator, rows: int = 10_000) -> Campaign:
    features, x = customers(rng, rows)
    base = 1.2 + 1.3 * loyalty(x)
    retention = [expit(base + shift) for shift in (0, 0.35, 0.7)]
    return play(rng, features, retention, [-0.6 * loyalty(x) - 0.3] * 2, rows)


def additive(rng: np.random.Generator, rows: int = 15_000) -> Campaign:
    features, x = customers(rng, rows)
    stay = 0.47 + 0.27 * np.tanh(loyalty(x))
    spread = 0.05 + 0.025 * (x[1] - x[3] + x[5] + x[8] - x[9])
    return play(rng, features, [stay, stay + 0.06, stay + spread], [0, 0], rows)


def rough(rng: np.random.Generator, rows: int = 3000) -> Campaign:
    """Random sums of steps, kinks, waves and their products, on 60 mixed features."""
    _, x = customers(rng, rows, 60)
    shown = [np.exp, lambda z: (z > 0.3) * 1, lambda z: np.floor(np.exp(0.8 * z)), lambda z: z]
    features = pd.DataFrame({f"x{j:02d}": shown[j % 4](x[j]) for j in range(60)})
    x = features.rank(pct=True).to_numpy().T * 2 - 1
    shapes = [np.sign, np.abs, lambda u: np.sin(4 * u), lambda u: np.maximum(u, 0), lambda u: u]

    def bump() -> Array:
        shaped = shapes[rng.integers(5)](x[rng.integers(60)] - rng.uniform(-0.4, 0.4))
        return (shaped - shaped.mean()) / max(shaped.std(), 0.1)

    def surface() -> Array:
        terms = [bump() for _ in range(3)] + [bump() * (bump() > 0) for _ in range(3)]
        total = rng.normal(size=6) @ np.array(terms)
        return (total - total.mean()) / total.std()

    base = surface()
    retention = [expit(0.2 + base), expit(0.7 + base + 1.4 * surface())]
    return play(rng, features, retention, [0.6 * surface() - 0.4 * base], rows)


def small_and_wide(rng: np.random.Generator, rows: int = 5000) -> Campaign:
    features, x = customers(rng, rows, 60)
    base = 0.8 + loyalty(x) + 0.15 * x[20:30].sum(axis=0) / 3
    retention = [expit(base), expit(base + 0.3 + 0.3 * np.tanh(x[13]) - 0.15 * x[40])]
    return play(rng, features, retention, [-0.4 * loyalty(x)], rows)


def no_effect(rng: np.random.Generator, rows: int = 20_000) -> Campaign:
    features, x = customers(rng, rows)
    targeting = [-1.5 * loyalty(x) - 0.5, -1.0 * loyalty(x) + 1.0 * (x[1] > 0) - 1]
    return play(rng, features, [expit(1.2 + 1.2 * loyalty(x))] * 3, targeting, rows)


def rare_churn(rng: np.random.Generator, rows: int = 100_000) -> Campaign:
    features, x = customers(rng, rows)
    churn = expit(-3.75 - loyalty(x))
    relative_risk = 0.5 + 0.7 * expit(2 * x[1] + x[3])
    return play(rng, features, [1 - churn, 1 - churn * relative_risk], [-0.5 * loyalty(x)], rows)


def split_94_6(rng: np.random.Generator, rows: int = 40_000) -> Campaign:
    features, x = customers(rng, rows)
    stay = expit(1.1 + loyalty(x))
    effect = 0.04 + 0.06 * np.tanh(x[1] + x[3]) * np.sqrt(4 * stay * (1 - stay))
    return play(rng, features, [stay, stay + effect], [logit(0.94)], rows)


def recurring(rng: np.random.Generator, rows: int = 24_000) -> Campaign:
    """Customers come up on six dates, with a lasting arm and a loyalty that no feature shows."""
    _, x = customers(rng, rows)
    person = np.r_[np.arange(rows) // 6, rows + np.arange(TEST_ROWS)]
    x = 0.9 * x[:, person] + 0.44 * rng.normal(size=x.shape)
    features = pd.DataFrame({f"x{j:02d}": trait for j, trait in enumerate(x)})
    stay = 0.3 + 0.35 * expit(1.5 * loyalty(x))
    effect = 0.06 + 0.07 * np.tanh(x[1]) - 0.05 * (x[3] > 0.5)
    hidden, habit = rng.choice([-1, 1], size=(2, person.max() + 1))[:, person]
    hidden[rows:] = 0
    stay = stay + 0.2 * hidden
    campaign = play(rng, features, [stay, stay + effect], [1.5 * habit - 0.6 * loyalty(x)], rows)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(rows) % 6 * 30, "D")
    past = campaign.past.assign(customer_id=person[:rows], reference_date=dates)
    return Campaign(past, campaign.future, campaign.retention)


def hillstrom_covariates(rng: np.random.Generator, data: Path, rows: int = 30_000) -> Campaign:
    shown = public_data.hillstrom(data)[public_data.HILLSTROM_FEATURES]
    f = shown.sample(rows + TEST_ROWS, random_state=rng).reset_index(drop=True)
    spend, is_rural = np.log(f["history"] / 150), f["zip_code"] == "Rural"
    base = 1.8 - 0.13 * f["recency"] + 0.3 * spend - 0.6 * f["newbie"] + 0.3 * is_rural
    first = 0.1 + 0.5 * f["womens"] * (f["recency"] > 4) - 0.3 * (f["channel"] == "Phone")
    second = 0.25 + 0.3 * spend * f["newbie"] + 0.2 * f["mens"]
    targeting = [0.15 * (f["recency"] - 6), 0.7 * spend]
    return play(rng, f, [expit(base + shift) for shift in (0, first, second)], targeting, rows)


def retail_covariates(rng: np.random.Generator, data: Path, rows: int = 3300) -> Campaign:
    f = public_data.retail_customers(data).sample(frac=1, random_state=rng).reset_index(drop=True)
    rank = f.rank(pct=True)
    stay = expit(0.4 - 2.5 * (rank["recency"] - 0.5) + 0.6 * np.log(f["orders"] / 2))
    effect = (1 - stay) * 0.5 * np.sin(np.pi * rank["recency"]) - 0.1 * (rank["unit_price"] > 0.75)
    return play(rng, f, [stay, stay + effect], [2 * rank["recency"] - 1.2], rows)


def causalml_generator(rng: np.random.Generator, rows: int = 20_000) -> Campaign:
    from causalml.dataset import make_uplift_classification_logistic

    random.seed(int(rng.integers(2**31)))  # The generator seeds numpy alone, but draws from both.
    names = arm_names(3)
    frame, features = make_uplift_classification_logistic(
        n_samples=(rows + TEST_ROWS) // 3,
        treatment_name=names,
        n_classification_features=10,
        n_classification_informative=5,
        n_uplift_dict=dict.fromkeys(names[1:], 2),
        n_mix_informative_uplift_dict=dict.fromkeys(names[1:], 1),
        delta_uplift_dict=dict(zip(names[1:], (0.05, 0.1), strict=True)),
        positive_class_proportion=0.6,
        random_seed=int(rng.integers(2**31)),
    )
    frame = frame.sample(frac=1, random_state=rng).reset_index(drop=True)
    # Its column names say which features matter.
    shown = frame[features].set_axis([f"x{j:02d}" for j in range(len(features))], axis=1)
    return play(rng, shown, [frame[f"{name}_conversion_prob"] for name in names], [0, 0], rows)


def acic(_: np.random.Generator, data: Path, setting: int, rows: int = 3800) -> Campaign:
    """Simulated by the competition's organisers. Staying is an outcome above the median."""
    features, drawn = public_data.acic(data, setting)
    outcome = drawn["y1"].where(drawn["z"] == 1, drawn["y0"])
    cut, noise = outcome.median(), (drawn["y0"] - drawn["mu0"]).std()
    past = features.assign(
        treatment=np.array(arm_names(2))[drawn["z"]], retained=(outcome > cut).astype(int)
    )
    retention = ndtr((drawn[["mu0", "mu1"]].to_numpy() - cut) / noise)
    return Campaign(past[:rows], features[rows:].reset_index(drop=True), retention[rows:])


@cache
def catalogue(data: Path) -> dict[str, Callable[[np.random.Generator], Campaign]]:
    invented = [smooth, targeted, stepwise, constant_log_odds, additive, rough, no_effect]
    invented += [small_and_wide, rare_churn, split_94_6, recurring, causalml_generator]
    on_real = [hillstrom_covariates, retail_covariates]
    return (
        {make.__name__: make for make in invented}
        | {make.__name__: partial(make, data=data) for make in on_real}
        | {f"acic_{one}": partial(acic, data=data, setting=one) for one in ACIC_SETTINGS}
    )
