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
    {% set given = 'select id_digest from (values ' ~ digests | join(', ') ~ ') as given (id_digest)' %}
    {% set is_given = 'md5(customer_id) in (' ~ given ~ ')' %}
    {% set found = run_query('select count(distinct customer_id) from ' ~ kept.ledger ~ ' where ' ~ is_given).rows[0][0] %}
    {{ churn_add_erasures(kept, given) }}
    {{ churn_apply_erasures(kept) }}
    {% set built = [] %}
    {% for id, node in graph.nodes.items() if id.startswith('model.churn_bandit.churn_') and id != churn_log_node().unique_id %}
        {% do built.append(node) %}
    {% endfor %}
    {{ churn_drop_file_tables() }}
    {{ churn_finish_operation(kept, built, 'customer_id', is_given) }}
    {{ log('Erased ' ~ digests | length ~ ' ids, of which the log had ' ~ found ~ '. The next build clears what is left.', info=true) }}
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


{# A query for the digests of erased ids, from whichever stored tables hold any; else none. #}
{% macro churn_erased_digests(stored) %}
    {% set queries = ['select id_digest from ' ~ stored.erasures] if stored.erasures else [] %}
    {% for table in [stored.ledger, stored.public_copy] if table and 'erased_digests' in churn_column_names(table) %}
        {% set carriers = ' from ' ~ table ~ ' where erased_digests is not null' %}
        {% do queries.append('select ' ~ churn_each_word('erased_digests') ~ ' as id_digest' ~ carriers)
            if run_query('select 1' ~ carriers ~ ' limit 1').rows %}
    {% endfor %}
    {{ return(queries | join(' union ') or none) }}
{% endmacro %}


{% macro churn_is_erased(customer_id, stored) -%}
    {% set digests = churn_erased_digests(stored) %}
    {{ return('coalesce(md5(' ~ customer_id ~ ') in (' ~ digests ~ '), false)' if digests else 'false') }}
{%- endmacro %}


{% macro churn_add_erasures(log, digests) %}
    {% set columns = {'id_digest': dbt.type_string(), 'format_version': 'integer'} %}
    {{ churn_add_columns(log.erasures, columns, key=['id_digest']) if not churn_column_names(log.erasures) }}
    {{ churn_insert(
        log.erasures,
        columns,
        'select id_digest, 2 as format_version from ((' ~ digests ~ ') except select id_digest from ' ~ log.erasures ~ ') as added'
    ) }}
{% endmacro %}


{# One row of the ledger, whoever's it is, carries all the digests, so that a backup of the log has them. #}
{% macro churn_apply_erasures(log) %}
    {% set digests = churn_erased_digests(churn_stored_logs()[log.place]) %}
    {% if digests %}
        {{ churn_add_erasures(log, digests) }}
        {{ churn_update(
            log.ledger,
            {'customer_id': "'erased ' || md5(" ~ churn_secret() ~ ' || customer_id)', 'erased_at': churn_utc_now()},
            'md5(customer_id) in (select id_digest from ' ~ log.erasures ~ ')'
        ) }}
        {% set all_digests = '(select ' ~ churn_joined('id_digest', ' ', 'id_digest') ~ ' from ' ~ log.erasures ~ ')' %}
        {% set is_outdated_carrier %}
            (reference_date, issue_number, customer_id) in (
                select reference_date, issue_number, customer_id
                from {{ log.ledger }}
                order by erased_digests is null, reference_date, issue_number, customer_id
                limit 1
            )
            and erased_digests is distinct from {{ all_digests }}
        {% endset %}
        {{ churn_update(log.ledger, {'erased_digests': all_digests}, is_outdated_carrier) }}
    {% endif %}
{% endmacro %}
