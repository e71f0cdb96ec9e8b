copy (
    select
        household_id as customer_id,
        start_date as contacted_at,
        campaign_type as treatment
    from 'data/campaigns.parquet'
    join 'data/campaign_descriptions.parquet' using (campaign_id)
) to 'data/contacts.parquet'
