"""The only part of the library that knows dbt or a database."""
