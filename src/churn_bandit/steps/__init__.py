"""What the dbt Python models call: tables in, statistics from the library, one table out."""
