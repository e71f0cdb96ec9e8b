import pandas as pd
import pytest

from churn_bandit.errors import ChurnError
from churn_bandit.report.page import render
from tests.browser import look_at
from tests.samples import FEATURES, campaign

NAME = "<script>document.body.remove()</script> $5 or $10 'off'"


def test_a_useless_campaign_is_inconclusive_and_its_name_stays_text(project):
    with pytest.raises(ChurnError, match="run dbt build first"):
        project.report_tables()
    past = campaign(5000, effect=0).replace({"treatment": {"email": NAME}})
    project.load(observations=past, treatments=pd.DataFrame({"treatment": [NAME], "cost": [1]}))
    project.run(feature_columns=FEATURES, default_value=100, budget=1000)
    effect = project.table("churn_treatment_effects").iloc[0]
    assert effect["naive_difference"] < -0.1
    assert effect["note"] == "inconclusive"

    page = render(project.report_tables())
    for width in (375, 1200):
        seen = look_at(page, project.folder, width)
        assert "The evidence is inconclusive" in seen["text"]
        assert NAME in seen["text"]
        assert seen["images"] > 8
        assert [seen[key] for key in ("scripts", "broken_images", "remote", "overflow")] == [0] * 4


def test_the_browser_would_notice_a_fault(tmp_path):
    page = '<script></script><img src="data:,"><a href="x" style="display:block;width:900px">x</a>'
    seen = look_at(page, tmp_path, 375)
    assert min(seen[key] for key in ("scripts", "broken_images", "remote", "overflow")) > 0
