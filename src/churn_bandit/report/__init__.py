"""One self-contained HTML page, made from the warehouse's tables."""
