{#
    dbt run-operation churn_erase_customers --args '{customer_ids: [a, b]}'

    Logged rows stay, under a random id, so that totals add up. A digest of each id is kept apart
    from them, so that an input which still holds the customer cannot bring them back.
#}
{% macro churn_erase_customers(customer_ids=none) %}
    {% set digests = [] %}
    {% for id in churn_checked_ids(customer_ids) %}
        {% do digests.append("('" ~ local_md5(id) ~ "')") %}
    {% endfor %}
    {% set kept = churn_open_for_operation() %}
    {% call statement('erase') %}
        create table if not exists {{ kept.erasures }} (id_digest text primary key, format_version integer);

        insert into {{ kept.erasures }}
        select id_digest, 2
        from (values {{ digests | join(', ') }}) as given (id_digest)
        where id_digest not in (select id_digest from {{ kept.erasures }})
    {% endcall %}
    {% set is_erased = churn_is_erased('customer_id', kept) %}
    {% set found = run_query('select count(distinct customer_id) from ' ~ kept.ledger ~ ' where ' ~ is_erased).rows[0][0] %}
    {{ churn_anonymise_erased(kept) }}
    {{ churn_finish_operation(kept, unsent=is_erased) }}
    {{ log('Erased ' ~ digests | length ~ ' ids, of which the log had ' ~ found ~ '. The next build clears the other tables.', info=true) }}
{% endmacro %}


{# The ids as staging reads them. YAML reads a bare 007 as 7, which would erase somebody else. #}
{% macro churn_checked_ids(given) %}
    {% set ids, typed = [], flags.INVOCATION_COMMAND or '' %}
    {% for id in (given if given is sequence and given is not string and given is not mapping else []) %}
        {% set is_as_typed = 'customer_ids' not in typed or modules.re.search('[\\[,\\s]' ~ id ~ '\\s*(,|\\]|$|\\n)', typed) %}
        {% if id is not string and not (id is integer and is_as_typed) %}
            {{ churn_fail('An id in customer_ids was read as ' ~ id ~ ', which may not be what you typed: put each id in quotes.') }}
        {% endif %}
        {% do ids.append(modules.re.sub('^(-?\\d+)\\.0+$', '\\1', id | string | trim)) %}
    {% endfor %}
    {% if not ids %}
        {{ churn_fail('customer_ids needs a list of ids, such as --args \'{customer_ids: ["007", "c42"]}\'.') }}
    {% endif %}
    {{ return(ids | unique(case_sensitive=true) | list) }}
{% endmacro %}


{% macro churn_is_erased(customer_id, stored) -%}
    {{ return('coalesce(md5(' ~ customer_id ~ ') in (select id_digest from ' ~ stored.erasures ~ '), false)' if stored.erasures else 'false') }}
{%- endmacro %}


{% macro churn_anonymise_erased(log) %}
    {% set stored = churn_stored_logs()[log.place] %}
    {% if stored.erasures %}
        {% call statement('anonymise') %}
            with stand_ins as materialized (
                select customer_id, 'erased ' || cast(gen_random_uuid() as text) as random_id
                from (select distinct customer_id from {{ log.ledger }}) as customers
                where {{ churn_is_erased('customer_id', stored) }}
            )

            update {{ log.ledger }} as ledger
            set customer_id = stand_ins.random_id, erased_at = {{ churn_utc_now() }}
            from stand_ins
            where ledger.customer_id = stand_ins.customer_id
        {% endcall %}
    {% endif %}
{% endmacro %}
