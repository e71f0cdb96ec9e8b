churn_bandit:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('CHURN_DUCKDB_PATH', 'warehouse.duckdb') }}"
      # One model uses every core. Several large ones at once could run out of their shared memory.
      threads: 1
      settings:
        # DuckDB spills to disk beyond this. Left to itself it takes 80% of the machine's memory.
        memory_limit: "{{ env_var('CHURN_DUCKDB_MEMORY', '1500MB') }}"
    postgres:
      type: churn_postgres
      host: "{{ env_var('PGHOST', 'localhost') }}"
      port: "{{ env_var('PGPORT', '5432') | int }}"
      user: "{{ env_var('PGUSER', 'postgres') }}"
      password: "{{ env_var('PGPASSWORD', '') }}"
      dbname: "{{ env_var('PGDATABASE', 'postgres') }}"
      schema: public
      threads: 4
    spark:
      type: churn_spark
      path: "{{ env_var('CHURN_SPARK_PATH', 'spark_warehouse') }}"
      # With a Spark Connect address, such as sc://host:15002, the path is not used.
      remote: "{{ env_var('SPARK_REMOTE', '') }}"
      schema: main
      threads: 4
