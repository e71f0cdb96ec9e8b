"""Prints a frame as Markdown, ready for the docs."""

import pandas as pd


def print_markdown(title: str, frame: pd.DataFrame, digits: int = 2) -> None:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:,.{digits}f}"
        return str(value)

    frame = frame.reset_index()
    rows = [frame.columns, ["---"] * frame.shape[1], *frame.itertuples(index=False)]
    print(f"\n{title}\n", *(f"| {' | '.join(map(cell, row))} |" for row in rows), sep="\n")
