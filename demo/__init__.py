"""What `make run` and `make year` call. Both are plain dbt runs, with less printed."""
