# A made-up firm that hires out bicycles. The tests take its values from the samples.
name: bicycle_hire
description: Bicycle hire, in dollars.
tables:
  - name: riders
    synonyms: [customers]
    base_table: {database: D, schema: S, table: RIDERS}
    primary_key: {columns: [rider_id]}
    dimensions:
      - {name: rider_name, expr: name, data_type: VARCHAR, sample_values: [Ada Núñez, Omar Lind, Pia Lind]}
      - {name: tier, expr: tier, data_type: VARCHAR, sample_values: [Gold, Silver, Student]}
      - {name: home_country, expr: country, data_type: VARCHAR, sample_values: [Germany, France, United States]}
      - {name: is_insured, expr: insured, data_type: BOOLEAN}
    time_dimensions:
      - {name: signup_date, expr: signup_date, data_type: DATE}
    facts:
      - {name: age, expr: age, data_type: INTEGER}
    metrics:
      - {name: rider_count, expr: COUNT(rider_id)}
  - name: bikes
    base_table: {database: D, schema: S, table: BIKES}
    primary_key: {columns: [bike_id]}
    dimensions:
      - {name: bike_name, expr: name, data_type: VARCHAR, sample_values: [Comet, May]}
      - {name: frame_type, expr: frame, data_type: VARCHAR, sample_values: [Cargo, Folding, Racing]}
    facts:
      - {name: purchase_price, expr: price, data_type: FLOAT}
  - name: rentals
    base_table: {database: D, schema: S, table: RENTALS}
    primary_key: {columns: [rental_id]}
    dimensions:
      - {name: rental_id, expr: rental_id, data_type: INTEGER}
      - {name: rental_status, expr: status, data_type: VARCHAR, sample_values: [Booked, Cancelled, Finished]}
      - {name: channel, expr: channel, data_type: VARCHAR, sample_values: [Kiosk, Phone, Web]}
      - {name: tariff, expr: tariff, data_type: VARCHAR, sample_values: [Standard, Student]}
      - {name: track, expr: track, data_type: VARCHAR, sample_values: [Gravel, Paved]}
      - {name: origin_dock, expr: origin, data_type: VARCHAR, sample_values: [Harbour, Museum]}
      - {name: destination_dock, expr: destination, data_type: VARCHAR, sample_values: [Harbour, Museum]}
    time_dimensions:
      - {name: ride_date, expr: ride_date, data_type: DATE, description: The default date for rentals.}
      - {name: created_date, expr: created_date, data_type: DATE}
      - {name: cancel_date, expr: cancel_date, data_type: DATE, description: NULL unless cancelled.}
    facts:
      - {name: rental_amount, expr: amount, data_type: FLOAT}
      - {name: ride_minutes, expr: minutes, data_type: INTEGER}
      - {name: discount_amount, expr: discount, data_type: FLOAT}
    metrics:
      - {name: revenue, expr: SUM(rental_amount)}
      - {name: rental_count, expr: COUNT(rental_id)}
      - {name: average_ride_minutes, expr: AVG(ride_minutes)}
      - {name: dsc_amt, expr: SUM(discount_amount), description: Discounts granted}
      - {name: cancellation_rate, expr: "COUNT_IF(status = 'Cancelled') / COUNT(*)"}
    filters:
      - {name: long_rides, expr: minutes > 120}
  - name: repairs
    base_table: {database: D, schema: S, table: REPAIRS}
    primary_key: {columns: [repair_id]}
    dimensions:
      - {name: fault, expr: fault, data_type: VARCHAR, sample_values: [Brakes, Puncture]}
      - {name: mechanic, expr: mechanic, data_type: VARCHAR, sample_values: [Jo Berg]}
    time_dimensions:
      - {name: reported_date, expr: reported, data_type: DATE}
      - {name: fixed_date, expr: fixed, data_type: DATE}
    facts:
      - {name: repair_cost, expr: cost, data_type: FLOAT}
    metrics:
      - {name: total_repair_cost, expr: SUM(repair_cost), description: Counted by fixed date.}
      - {name: repair_count, expr: COUNT(repair_id)}
  - name: wallets
    base_table: {database: D, schema: S, table: WALLETS}
    primary_key: {columns: [rider_id, month_end]}
    time_dimensions:
      - {name: snapshot_date, expr: month_end, data_type: DATE}
    facts:
      - {name: credit_amount, expr: credit, data_type: FLOAT}
    metrics:
      - name: credit_balance
        expr: SUM(credit_amount)
        non_additive_dimensions: [{table: wallets, dimension: snapshot_date, sort_direction: ascending}]
relationships:
  - {name: a, left_table: rentals, right_table: riders, relationship_columns: [{left_column: rider_id, right_column: rider_id}]}
  - {name: b, left_table: rentals, right_table: bikes, relationship_columns: [{left_column: bike_id, right_column: bike_id}]}
  - {name: c, left_table: repairs, right_table: bikes, relationship_columns: [{left_column: bike_id, right_column: bike_id}]}
  - {name: d, left_table: wallets, right_table: riders, relationship_columns: [{left_column: rider_id, right_column: rider_id}]}
