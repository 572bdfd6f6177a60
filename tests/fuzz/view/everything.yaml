name: v
description: >
  Folded
tables:
  - name: t
    base_table: &base {database: db, schema: s, table: t}
    unique_keys: [{columns: [k]}]
    time_dimensions: [{name: d, expr: d, data_type: DATE}]
    measures: [{name: n, expr: n * rate, default_aggregation: sum, synonyms: ["x"]}]
    filters: [{name: big one, expr: n > 1}]
    metrics:
      - {name: m, expr: SUM(n), access_modifier: private_access, using_relationships: [one]}
      - {name: late, expr: COUNT(*), non_additive_dimensions: [{table: t, dimension: d, null_order: first}]}
  - name: u
    base_table: *base
    primary_key: {columns: [a]}
    dimensions: [{name: s, expr: s, sample_values: ['a', 1], is_enum: true, cortex_search_service: {service: f}}]
relationships:
  - {name: one, left_table: t, right_table: u, relationship_columns: [{left_column: b, right_column: a}]}
variables: [{name: rate, data_type: NUMBER, default_value: 2}]
metrics: [{name: r, expr: t.m / t.late}]
verified_queries: [{name: q, question: "q?", sql: SELECT d FROM __t, verified_at: 1}]
module_custom_instructions: {sql_generation: g}
