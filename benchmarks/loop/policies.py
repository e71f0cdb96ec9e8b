"""Plays one policy through a scenario. Every round but the oracle's is a real dbt run."""

import tempfile
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from benchmarks.loop.scenarios import Scenario, World
from churn_bandit.decide.allocation import allocate
from churn_bandit.decide.offers import Economics, Offers, Posteriors, limits_of
from tests.harness import Project

OURS, FROZEN, GREEDY, RISK, ORACLE = POLICIES = [
    *("churn_bandit", "frozen model", "greedy team", "churn risk", "oracle")
]
WINDOW = pd.DateOffset(months=4)
CONTROL_SHARE = 0.1


@dataclass
class Game:
    scenario: Scenario
    world: World
    project: Project
    rng: np.random.Generator
    # Rivals keep no log, so this holds whom they chose, reached or not, and their controls.
    chosen_on: pd.Series = field(default_factory=lambda: pd.Series(dtype="datetime64[ns]"))
    trained_on: pd.Timestamp | None = None

    @property
    def catalogue(self) -> pd.DataFrame:
        return self.world.offers(self.scenario.months_each)

    @property
    def budget(self) -> float:
        return self.world.budget * self.scenario.months_each

    def build(self, select: str, refits: bool, command: str = "run", **settings: object) -> None:
        """Trains at first and, if it `refits`, for a new offer or a newly closed month."""
        today, first = self.world.today, self.scenario.dates[0]
        is_new = self.trained_on is None or (
            refits and len(self.catalogue) > len(self.project.working("churn_arms")) - 1
        )
        is_due = refits and today >= first + WINDOW and today.month != self.trained_on.month
        self.trained_on = today if is_new or is_due else self.trained_on
        # A stored fit refuses an offer that it has never heard of.
        if is_new:
            self.project.load(treatments=self.catalogue)
        self.project.load(**self.world.tables()).dbt(
            *(command, "--select", select, "--threads=1", "--no-write-json"),
            *([] if is_new or is_due else ["--exclude", "tag:churn_train"]),
            **{"reference_date": str(today.date())} | self.world.settings | settings,
        )

    def is_resting(self, customers: pd.Index) -> np.ndarray:
        return (self.chosen_on.reindex(customers) + WINDOW > self.world.today).to_numpy()


def issue(game: Game) -> tuple[pd.Series, dict[str, float]]:
    """The treatments of our round, and what it promised."""
    command = "build" if game.trained_on is None else "run"
    game.build(
        "+churn_round_forecast +churn_issued_assignments",
        True,
        command,
        budget=game.budget,
        issue=True,
    )
    forecast = game.project.query("select * from churn_round_forecast where is_total").iloc[0]
    promised = forecast.filter(regex="^net_profit").add_prefix("promised_")
    assigned = game.project.table("churn_assignments").set_index("customer_id")
    return assigned["treatment"], {**promised, **forecast.filter(regex="^learning_")}


def choose(policy: str, game: Game, truth: pd.DataFrame, true_cost: pd.DataFrame) -> pd.Series:
    """A rival's treatments. All have the budget, the capacities and the cooldown that we have."""
    catalogue = game.catalogue
    names, limits = catalogue["treatment"], limits_of(catalogue, game.budget)
    if policy == ORACLE:
        customers, value = truth.index, truth[names].to_numpy()
        cost = true_cost[names].to_numpy()
    else:
        # The frozen model is ours with learning switched off, so it keeps our holdout.
        settings = {} if policy == FROZEN else {"holdout_rate": 0}
        game.build("+churn_audience +churn_scores", policy == GREEDY, **settings)
        audience = game.project.working("churn_audience").query("excluded_because.isna()")
        customers = pd.Index(audience["customer_id"])
        value, cost = _believed(policy, game, audience, truth)
    if policy == GREEDY:
        limits = limits.scaled(1 / (1 - CONTROL_SHARE))
    arm = allocate(np.where(game.is_resting(customers)[:, None], -np.inf, value), cost, limits).arm
    chosen = pd.Series(names.to_numpy()[arm - 1], customers)[arm > 0]
    if policy == GREEDY:
        chosen[chosen.groupby(chosen).sample(frac=CONTROL_SHARE, random_state=game.rng).index] = (
            "control"
        )
    game.chosen_on = pd.Series(game.world.today, chosen.index).combine_first(game.chosen_on)
    return chosen


def _believed(
    policy: str, game: Game, audience: pd.DataFrame, truth: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray]:
    """The value that a rival puts on each offer, and its cost."""
    names, economics = game.catalogue["treatment"], Economics.of(audience, game.catalogue)
    scores = game.project.table("churn_scores").set_index("customer_id")
    risk = scores.loc[audience["customer_id"], ["churn_probability"]].to_numpy()
    estimates, cost = game.project.table("churn_uplift_posteriors"), economics.cost(1 - risk)
    if policy == RISK:  # It is told which one treatment truly earns most this way.

        def plan(name: str) -> np.ndarray:
            return np.where(names == name, risk * cost, -np.inf)

        def earns(name: str) -> float:
            arm = allocate(plan(name), cost, limits_of(game.catalogue, game.budget)).arm
            return truth.loc[audience["customer_id"][arm > 0], name].sum()

        return plan(max(names, key=earns)), cost
    value = np.full(cost.shape, -np.inf)
    if estimates.empty:  # The team starts with a random trial; a frozen model never starts.
        drawn = game.rng.integers(len(names), size=(len(cost), 1)) == np.arange(len(names))
        return np.where(
            drawn & (policy == GREEDY), game.rng.random((len(cost), 1)) * cost, value
        ), cost
    is_known = names.isin(estimates["treatment"]).to_numpy()
    posteriors = Posteriors.of(estimates, audience["customer_id"], names[is_known])
    offers = Offers.of(posteriors, Economics.of(audience, game.catalogue[is_known]), is_known)
    value[:, is_known], cost[:, is_known] = offers.mean, offers.cost
    return value, cost


def play(policy: str, scenario: Scenario, seed: int) -> pd.DataFrame:
    """One row per round: its true profit and, for ours, what was promised and later reported."""
    with tempfile.TemporaryDirectory() as folder:
        game = Game(scenario, scenario.world(seed), Project(folder), np.random.default_rng(seed))
        rounds = {}
        for date in scenario.dates:
            game.world.advance(date)
            truth, cost = game.world.true_profit_and_cost()
            given, said = issue(game) if policy == OURS else (choose(policy, game, truth, cost), {})
            treated = given[given != "control"]
            earned = truth.stack().loc[list(treated.items())].sum()
            rounds[date] = {"true_profit": earned, **treated.value_counts(), **said}
            game.world.contact(
                given if policy != OURS or "candidates" in game.project.inputs else treated
            )
        played = pd.DataFrame(rounds).T
        if policy != OURS:
            return played
        game.world.advance(scenario.dates[-1] + WINDOW + pd.offsets.MonthBegin(0))
        game.build("+churn_round_results", refits=False)
        results = game.project.table("churn_round_results").set_index("reference_date")
        reported = results.filter(regex="^net_profit")
        total = reported[results["is_total"]].max().add_prefix("total_")
        return played.join(reported.add_prefix("reported_")).assign(**total)
