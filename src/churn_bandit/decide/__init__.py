"""Who gets which treatment, within the budget, and with what probability."""
