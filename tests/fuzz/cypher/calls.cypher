CALL db.index.vector.queryNodes('news', 5, $v) YIELD node AS call
CALL (call) { WITH call RETURN vector.similarity.cosine(call.set, [1, 2][0..1]) AS score } RETURN score
