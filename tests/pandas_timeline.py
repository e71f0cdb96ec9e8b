"""The timeline once more, in plain pandas, as an oracle for the SQL."""

import pandas as pd


def timeline(events, date, months=4, active_amount=30):
    """`events` has customer_id, event_at, is_trade, quantity, value, and any of the id columns."""
    events = events.assign(day=events["event_at"].dt.normalize())
    events["amount"] = events["value"].where(events["is_trade"], 0).round(4)
    events["items"] = events["quantity"].where(events["is_trade"], 0)
    is_purchase = events["is_trade"] & (events["quantity"] >= 0) & (events["value"] >= 0)
    events["purchase"] = events.get("order_id", events["day"]).where(is_purchase)
    events["purchase_day"] = events["day"].where(is_purchase)

    def between(start, end):
        return events[(events["event_at"] >= start) & (events["event_at"] < end)]

    def measures(rows):
        groups = rows.groupby("customer_id")
        distinct = {"products": "product_id", "sellers": "seller_id"}
        distinct |= {f"categories_{level}": f"category_{level}" for level in range(3)}
        return pd.DataFrame(
            {
                "products_seen": groups["product_id"].count(),
                "amount_bought": groups["amount"].sum().round(4),
                "items_bought": groups["items"].sum(),
                "purchases": groups["purchase"].nunique(),
            }
            | {
                f"distinct_{name}": groups[key].nunique()
                for name, key in distinct.items()
                if key in rows
            }
        )

    window = measures(between(date - pd.DateOffset(months=months), date))
    window = window[window["amount_bought"] >= active_amount]
    recent = measures(between(date - pd.DateOffset(months=1), date)).reindex(window.index).fillna(0)
    result = window.join((recent / window.where(window > 0)).add_suffix("_trend"))

    life = events[events["event_at"] < date].groupby("customer_id")
    result["lifetime_amount"] = life["amount"].sum()
    result["lifetime_purchases"] = life["purchase"].nunique()
    result["tenure_days"] = (date - life["day"].min()).dt.days
    result["amount_per_day"] = result["lifetime_amount"] / result["tenure_days"]
    result["purchases_per_day"] = result["lifetime_purchases"] / result["tenure_days"]
    result["days_since_last_purchase"] = (date - life["purchase_day"].max()).dt.days
    result["days_since_last_event"] = (date - life["day"].max()).dt.days
    days = events.loc[events["event_at"] < date, ["customer_id", "purchase_day"]].dropna()
    days = days.drop_duplicates().sort_values("purchase_day")
    gaps = days.groupby("customer_id")["purchase_day"].diff().dt.days
    result["usual_purchase_gap_days"] = gaps.groupby(days["customer_id"]).mean()

    end = date + pd.DateOffset(months=months)
    buyers = between(date, end).dropna(subset="purchase")["customer_id"]
    is_closed = end <= events["day"].max() + pd.Timedelta(days=1)
    result["churned"] = 1.0 - result.index.isin(buyers) if is_closed else float("nan")
    return result.reset_index().assign(reference_date=date)
