# The semantic view: how the tables join, and how each figure is computed.
name: sales
description: Orders and refunds of Alder Roasters, a made-up coffee wholesaler. Amounts are in dollars.

tables:
  - name: customers
    base_table: {database: alder, schema: sales, table: customers}
    primary_key: {columns: [customer_id]}
    dimensions:
      - {name: customer_name, expr: name}
      - {name: segment, expr: segment, synonyms: [customer type]}
      - {name: region, expr: region}

  - name: products
    base_table: {database: alder, schema: sales, table: products}
    primary_key: {columns: [product_id]}
    dimensions:
      - {name: product_name, expr: name}
      - {name: category, expr: category}

  - name: orders
    base_table: {database: alder, schema: sales, table: orders}
    primary_key: {columns: [order_id]}
    time_dimensions:
      - {name: order_date, expr: order_date}
    facts:
      - {name: order_amount, expr: amount}
      - {name: order_cost, expr: cost}
      - {name: kilos, expr: kilos}
    metrics:
      - {name: gross_revenue, expr: SUM(order_amount)}
      - {name: order_count, expr: COUNT(order_id)}
      - {name: kilos_sold, expr: SUM(kilos)}
      - {name: active_customers, expr: COUNT(DISTINCT customer_id)}
      - {name: gross_profit, expr: SUM(order_amount - order_cost)}
      - {name: markup, expr: gross_profit / SUM(order_cost)}

  - name: refunds
    base_table: {database: alder, schema: sales, table: refunds}
    primary_key: {columns: [refund_id]}
    time_dimensions:
      - {name: refund_date, expr: refund_date}
    dimensions:
      - {name: refund_reason, expr: reason}
    facts:
      - {name: refund_amount, expr: amount}
    metrics:
      - {name: total_refunded, expr: SUM(refund_amount)}

relationships:
  - name: orders_to_customers
    left_table: orders
    right_table: customers
    relationship_columns: [{left_column: customer_id, right_column: customer_id}]
  - name: orders_to_products
    left_table: orders
    right_table: products
    relationship_columns: [{left_column: product_id, right_column: product_id}]
  - name: refunds_to_orders
    left_table: refunds
    right_table: orders
    relationship_columns: [{left_column: order_id, right_column: order_id}]

metrics:
  - name: net_revenue
    expr: orders.gross_revenue - COALESCE(refunds.total_refunded, 0)
