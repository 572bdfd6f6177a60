MATCH p = (a:A {id: $id})-[r:T|U*1..3 WHERE r.x * 2 > 1]->(b) ((c)<--(d)){1,2} (e)--{,4}(`f``g`) // note
RETURN length(p), 1.5e-3, 0x1F, 'it\'s \u00E9', "é" /* comment */ ORDER BY b.名前 LIMIT 5;
