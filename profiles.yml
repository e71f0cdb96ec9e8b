churn_bandit:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('CHURN_DUCKDB_PATH', 'warehouse.duckdb') }}"
      threads: 2
    postgres:
      type: postgres
      host: "{{ env_var('PGHOST', 'localhost') }}"
      port: "{{ env_var('PGPORT', '5432') | int }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      schema: public
      threads: 2
