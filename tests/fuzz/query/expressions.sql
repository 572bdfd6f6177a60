SELECT j:"a b".k[0]::STRING || $$x$$, TRY_CAST(s AS NUMBER(10, 2)), CASE a WHEN 1 THEN -f ELSE b % 2 END,
  DATEADD(month, 1, d), EXTRACT(year FROM ts), TO_CHAR(d, 'YYYY-MM-DD'), TO_CHAR(n, '$9,999.00'), {'a': [1, NULL]},
  s ILIKE ANY ('a%', '\x41_'), (a, b) IN ((1, 2)), a > ALL (SELECT a FROM u), IFF(ok, ROUND(n, 1), DIV0(n, a)),
  SUM(f) OVER (ORDER BY d ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), REGEXP_SUBSTR(s, '(a)b', 1, 1, 'e')
FROM t
