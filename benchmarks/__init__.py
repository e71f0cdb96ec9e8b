"""Benchmarks. Each runs from a make target and prints the table that the docs show."""
