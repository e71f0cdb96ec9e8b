"""Names of treatments match whatever their case and spacing, as they do in SQL."""


def name_key(name: str) -> str:
    return " ".join(name.lower().split())
