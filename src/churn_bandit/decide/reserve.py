"""What it costs to use a customer up: whoever is contacted is out of reach through the cooldown."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize

from churn_bandit.decide.allocation import Limits, Prices, relax, with_control
from churn_bandit.decide.offers import Offers
from churn_bandit.stats.arrays import Floats

# The share of an offer's value that is still there when a later round has room for it.
_LASTING_SHARE = 0.5
# The chance that, within one cooldown, a customer's uplifts change to those of any other.
_TURNOVER = 0.8
# A first round may be the only one, so it gives up at most this share of its profit to later ones.
_FIRST_ROUND_SHARE = 0.03


@dataclass(frozen=True)
class Reserve:
    """An offer is made only if it is worth more than keeping the customer free for later rounds."""

    cycle_prices: Prices  # were all the rounds of one cooldown decided at once
    least: float  # per unit of lifetime value, for the chance that anyone comes to need an offer
    scale: float

    @classmethod
    def of(
        cls, everyone: Offers, stands_for: float, limits: Limits, rounds_per_cooldown: float
    ) -> Self:
        """`everyone` includes those who are resting now. `limits` are one round's."""
        rounds = max(rounds_per_cooldown, 1)
        prices = relax(
            everyone.allowed_mean, everyone.cost, limits.scaled(rounds), stands_for
        ).prices
        surplus = _best_surplus(everyone, prices) / everyone.lifetime_value[:, 0].clip(min=1e-9)

        def worth_waiting(price: float) -> float:
            return float(
                _TURNOVER * (1 - 1 / rounds) * (surplus - price).clip(min=0).mean() - price
            )

        least = optimize.brentq(worth_waiting, 0, surplus.max() + 1)
        return cls(prices, least, float(rounds > 1))

    def __call__(self, offers: Offers) -> Floats:
        """A column, with each customer's reserve price."""
        later = _LASTING_SHARE * _best_surplus(offers, self.cycle_prices)
        return self.scale * np.maximum(later[:, None], self.least * offers.lifetime_value)

    def worthwhile(self, offers: Offers, value: Floats) -> Floats:
        """`value`, with -inf for an offer that may not be made or falls short of the reserve."""
        return np.where(offers.is_allowed & (value >= self(offers)), value, -np.inf)

    def for_a_first_round(self, offers: Offers, stands_for: float, limits: Limits) -> Self:
        def profit(scale: float) -> float:
            value = replace(self, scale=scale).worthwhile(offers, offers.mean)
            return float((relax(value, offers.cost, limits, stands_for).shares * offers.mean).sum())

        enough = (1 - _FIRST_ROUND_SHARE) * profit(0)
        scales = self.scale * 0.7 ** np.arange(10)
        return replace(self, scale=next((one for one in scales if profit(one) >= enough), 0.0))


def _best_surplus(offers: Offers, prices: Prices) -> Floats:
    return np.asarray(with_control(prices.surplus(offers.allowed_mean, offers.cost)).max(axis=1))
