"""More customers than a round holds at once."""

import json

import pytest

from tests.harness import assert_same
from tests.rounds import treated
from tests.samples import CATALOGUE, FEATURES, campaign

SETTINGS = {"feature_columns": FEATURES, "default_value": 100, "exploration_rate": 0.1}


def test_the_warehouse_holds_a_large_round_to_its_limits(warehouse):
    candidates = campaign(70_000, seed=1)[["customer_id", *FEATURES]]
    warehouse.load(observations=campaign(), candidates=candidates, treatments=CATALOGUE[:1])
    settings = SETTINGS | {"budget": 3000, "learning_share": 0.3}
    warehouse.run("+churn_assignments +churn_policy_values", **settings)
    assert len(warehouse.working("churn_prospect_sample")) == pytest.approx(50_000, rel=0.02)
    ranked = treated(warehouse.table("churn_assignments")).sort_values("priority")
    assert ranked["priority"].tolist() == list(range(1, len(ranked) + 1))
    assert 5995 <= len(ranked) <= 6000
    for top in (1000, 6000):
        assert (ranked["reason"][:top] == "exploration").mean() == pytest.approx(0.1, abs=0.025)
    graded = warehouse.table("churn_policy_values").query("budget_multiple == 1")
    assert graded.set_index("policy")["cost"]["churn_bandit"] == pytest.approx(3000, rel=0.2)

    work, draws = f"{warehouse.schema}_churn_work", warehouse.working("churn_draws")
    for change, served, reason in [
        (f"update {work}.churn_draws set expected_cost = 1", 3000, "over budget"),
        (f"update {work}.churn_catalogue set capacity = 2000", 2000, "over capacity"),
    ]:
        warehouse.execute(change)
        preview = warehouse.run("churn_queue churn_preview", **settings).working("churn_preview")
        assert len(treated(preview)) == served
        refused = preview[preview["treatment"] != draws["treatment"]]
        assert set(refused["reason"]) == {reason}
        assert (
            draws["surplus"][refused.index].max() <= draws["surplus"][treated(preview).index].min()
        )
        control = refused["arm_probabilities"].map(lambda text: json.loads(text)["control"])
        assert_same(
            control.to_frame("chance"), refused["assignment_probability"].to_frame("chance")
        )
