SELECT * FROM (SELECT s, n FROM t) PIVOT (SUM(n) FOR s IN ('x' AS x, 'y')) p
EXCEPT SELECT MAX(t.a), MIN(w.b) FROM t ASOF JOIN u w MATCH_CONDITION (t.d >= w.d) ON t.a = w.a
  NATURAL FULL JOIN (VALUES (1, 'a')) z (k, l) GROUP BY ROLLUP (k, l)
UNION SELECT a, x FROM (SELECT a, b, 1 AS c FROM t) UNPIVOT (x FOR k IN (b, c))
