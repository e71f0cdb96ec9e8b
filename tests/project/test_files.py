"""CSV as spreadsheets save it."""

import pandas as pd
import pytest

CLEAN = "customer_id,event_at,amount\n007,2025-04-03,1234.5\n7,2025-04-23,2.25\n"
EUROPEAN = "customer_id;event_at;amount\n007;2025-04-03;1.234,5\n7;2025-04-23;2,25\n"
AMBIGUOUS = CLEAN.replace("2025-04-03", "03/04/2025").replace("2025-04-23", "05/04/2025")


def saved(project, content):
    path = project.folder / 'l\'été "25".csv'
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    project.inputs = {"events": str(path)}
    return project


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("\ufeff" + CLEAN.replace("\n", "\r\n"), {}),
        ("Sales report\n\n" + CLEAN, {"skip": 2}),
        (CLEAN.replace("\n7", "\n\n,,\n7") + ",,\n\n", {}),
        (EUROPEAN, {"decimal_separator": ",", "thousands": "."}),
        (CLEAN.replace("2025-04-03", "03/04/2025").replace("2025-04-23", "23/04/2025"), {}),
        (
            CLEAN.replace("2025-04-03", "3 Apr 2025").replace("2025-04-23", "23 Apr 2025"),
            {"dateformat": "%d %b %Y"},
        ),
        (CLEAN.replace("04-03", "04-03T02:00:00+02:00"), {}),
        (
            CLEAN.replace("amount", "amount,é").replace("5\n", "5,é\n").encode("latin-1"),
            {"encoding": "latin-1"},
        ),
    ],
)
def test_a_file_reads_as_the_clean_one(project, content, options):
    saved(project, content).run("+churn_stg_events", csv_options={"events": options})
    rows = project.working("churn_stg_events")[["customer_id", "event_at", "amount"]]
    assert rows.to_numpy().tolist() == [
        ["007", pd.Timestamp("2025-04-03"), 1234.5],
        ["7", pd.Timestamp("2025-04-23"), 2.25],
    ]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (AMBIGUOUS, "churn_csv_options.events.dateformat"),
        (EUROPEAN, "churn_csv_options.events.decimal_separator"),
        (CLEAN.replace("1234.5", '"1,234"'), "churn_csv_options.events.decimal_separator"),
        (CLEAN.replace("007", "é").encode("latin-1"), "encoding"),
    ],
)
def test_what_is_ambiguous_names_the_option_to_set(project, content, option):
    assert option in saved(project, content).refusal("+churn_stg_events")
