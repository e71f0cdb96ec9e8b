# For a project whose profile has type churn_postgres, and takes its schema from DBT_SCHEMA.
name: retention

on:
  pull_request:
  workflow_dispatch:
  schedule:
    # GitHub delays, and may drop, jobs that are due on the hour.
    - cron: "23 6 1 * *"

concurrency: retention-${{ github.event.number || 'issue' }}

jobs:
  build:
    if: github.event_name == 'pull_request' || github.ref_name == 'main'
    runs-on: ubuntu-latest
    env:
      PGHOST: ${{ secrets.PGHOST }}
      PGUSER: ${{ secrets.PGUSER }}
      PGPASSWORD: ${{ secrets.PGPASSWORD }}
      PGDATABASE: ${{ secrets.PGDATABASE }}
      DBT_SCHEMA: ${{ github.event_name != 'pull_request' && 'analytics' || format('pr_{0}', github.event.number) }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14"
      - run: pip install -r requirements.txt && dbt deps

      - name: Preview against production's log
        if: github.event_name == 'pull_request'
        run: |
          dbt build -s +package:churn_bandit \
            --vars "{churn_log_schema: analytics, churn_budget: 10000}"

      # The date is the first of the month, so running this again issues nothing new, unless the
      # round was withdrawn.
      - name: Issue this month's round
        if: github.event_name != 'pull_request'
        run: |
          dbt build -s +package:churn_bandit \
            --vars "{churn_issue: true, churn_reference_date: $(date -u +%Y-%m-01), churn_budget: 10000}"

      - run: python -m churn_bandit.report
      - uses: actions/upload-artifact@v4
        with:
          name: retention-report
          path: churn_report.html

      - name: Fail on a poor verdict, an undelivered round or an old fit
        if: github.event_name != 'pull_request'
        run: dbt test -s churn_alerts --warn-error
