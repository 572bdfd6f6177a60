# The ontology: what the company's words mean, as its stewards approved them.
domains:
  - name: Finance
    description: Figures as the accounts report them.
    nodes:
      - name: Gross Revenue
        kind: METRIC
        definition: The value of all orders, before refunds.
        formula: SUM(order_amount)
        synonyms: [bookings]
        relationships:
          - {type: DERIVES, target: Net Revenue}
          - {type: DERIVES, target: Margin}
        representations:
          - {semantic_view: alder.sales.sales, member: orders.gross_revenue}
      - name: Net Revenue
        kind: METRIC
        definition: Gross revenue less the refunds paid in the same period.
        formula: gross_revenue - COALESCE(total_refunded, 0)
        synonyms: [net sales]
        representations:
          - {semantic_view: alder.sales.sales, member: net_revenue}
      - name: Margin
        kind: METRIC
        definition: Gross revenue less the cost of the coffee, in dollars.
        formula: SUM(order_amount - order_cost)
        synonyms: [gross profit]
        representations:
          - {semantic_view: alder.sales.sales, member: orders.gross_profit}
      - name: Customer Lifetime Value
        kind: METRIC
        definition: The net revenue expected from a customer over the next three years.
        synonyms: [CLV]

  - name: Sales
    description: The words of the sales team.
    nodes:
      - name: Active Customer
        kind: TERM
        definition: A customer who placed at least one order in the period.
        synonyms: [buying customer]
      - name: Margin
        kind: METRIC
        definition: Gross profit as a fraction of cost.
        formula: SUM(order_amount - order_cost) / SUM(order_cost)
        synonyms: [markup]
