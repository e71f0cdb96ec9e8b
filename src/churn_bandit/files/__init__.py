"""Reads CSV files as people save them, and spells their numbers and dates the plain way."""
