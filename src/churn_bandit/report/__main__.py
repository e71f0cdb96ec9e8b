"""python -m churn_bandit.report [--output FILE] [dbt's options, such as --target]"""

import argparse
import sys
from pathlib import Path

from churn_bandit.errors import ChurnError
from churn_bandit.report.page import render
from churn_bandit.report.tables import fetch_tables


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m churn_bandit.report",
        description="Writes the report of the last dbt build. Other options are passed to dbt.",
        allow_abbrev=False,
    )
    parser.add_argument("--output", type=Path, default=Path("churn_report.html"))
    options, dbt_options = parser.parse_known_args()
    try:
        page = render(fetch_tables(dbt_options))
        options.output.write_text(page, encoding="utf-8")
    except (ChurnError, OSError) as error:
        sys.exit(str(error))
    print(f"Report: {options.output.resolve()}")


if __name__ == "__main__":
    main()
