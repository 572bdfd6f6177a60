// A made-up graph of companies, for cypher-shell. Every company, person and article in it is fiction, model-written.
CREATE CONSTRAINT organization_id IF NOT EXISTS FOR (o:Organization) REQUIRE o.id IS UNIQUE;

UNWIND [
  ['quillon', 'Quillon Voice', 'Speech recognition for call centres', 'Speech', 'Lisbon', 420, 6.1e7, false],
  ['tessary', 'Tessary', 'Chat and shared documents for teams', 'Workplace software', 'Toronto', 2300, 8.8e8, true],
  ['hullworks', 'Hullworks', 'Tools to package and ship software', 'Infrastructure', 'Hamburg', 640, 1.4e8, false],
  ['cirrowell', 'Cirrowell', 'A platform for large-scale analytics', 'Infrastructure', 'Toronto', 2900, 7.6e8, true],
  ['keystile', 'Keystile', 'Sign-in and identity as a service', 'Security', 'Lisbon', 880, 2.2e8, false],
  ['bluefinch', 'Blue Finch', 'Supported open-source operating systems', 'Infrastructure', 'Hamburg', 9100, 2.9e9, true],
  ['bluefinch-bakery', 'Blue Finch', 'A chain of bakeries', 'Food', 'Lisbon', 75, 4.0e6, false],
  ['bluefinch-air', 'Blue Finch', 'A charter airline', 'Transport', 'Toronto', 130, 2.7e7, false],
  ['ventrix', 'Ventrix Systems', 'Virtual machines for data centres', 'Infrastructure', 'Toronto', 21000, 9.3e9, true],
  ['ledgerlark', 'Ledgerlark, Inc.', 'Payroll and planning software', 'Workplace software', 'Hamburg', 7400, 3.1e9, true],
  ['graphmoor', 'Graphmoor', 'A database for connected data', 'Infrastructure', 'Hamburg', 700, 1.2e8, false],
  ['graphmoor-labs', 'Graphmoor Labs', 'The research arm of Graphmoor', 'Infrastructure', 'Lisbon', 40, null, false],
  ['marlowe-robots', 'Marlowe Pike', 'Robots for warehouses', 'Robotics', 'Hamburg', 310, 4.5e7, false],
  ['marlowe-insurer', 'Marlowe Pike', 'An insurer of ships and cargo', 'Finance', 'Lisbon', 1200, 6.0e8, true],
  ['marlowe-studio', 'Marlowe Pike', 'A studio for animated films', 'Media', 'Toronto', 55, 3.0e6, false],
  ['fernhollow', 'Fernhollow Capital', 'A venture fund for young software firms', 'Finance', 'Toronto', 35, null, false],
  ['tidewright', 'Tidewright Partners', 'A growth fund', 'Finance', 'Hamburg', 60, null, false],
  ['siliqua', 'Siliqua Chips', 'Processors for servers', 'Hardware', 'Lisbon', 5200, 1.9e9, true]
] AS row
MERGE (o:Organization {id: 'org-' + row[0]})
SET o += {name: row[1], summary: row[2], nbrEmployees: row[5], revenue: row[6], isPublic: row[7], isDissolved: false}
MERGE (category:IndustryCategory {name: row[3]})
MERGE (city:City {name: row[4]})
MERGE (country:Country {name: {Lisbon: 'Portugal', Toronto: 'Canada', Hamburg: 'Germany'}[row[4]]})
MERGE (o)-[:HAS_CATEGORY]->(category)
MERGE (o)-[:IN_CITY]->(city)
MERGE (city)-[:IN_COUNTRY]->(country);

UNWIND [
  ['oduya', 'Imre Oduya', 'An early investor in databases'],
  ['valcourt', 'Senna Valcourt', 'A founder who now invests'],
  ['brandvold', 'Tomas Brandvold', 'An executive in enterprise software'],
  ['achterberg', 'Noor Achterberg', 'A researcher in speech']
] AS row
MERGE (p:Person {id: 'person-' + row[0]}) SET p.name = row[1], p.summary = row[2];

UNWIND [
  ['cirrowell', 'HAS_INVESTOR', 'person-valcourt'], ['cirrowell', 'HAS_INVESTOR', 'org-fernhollow'],
  ['cirrowell', 'HAS_INVESTOR', 'org-siliqua'], ['ventrix', 'HAS_INVESTOR', 'org-tidewright'],
  ['ventrix', 'HAS_INVESTOR', 'org-siliqua'], ['quillon', 'HAS_INVESTOR', 'org-fernhollow'],
  ['tessary', 'HAS_INVESTOR', 'org-tidewright'], ['bluefinch', 'HAS_INVESTOR', 'person-brandvold'],
  ['hullworks', 'HAS_INVESTOR', 'person-oduya'], ['graphmoor', 'HAS_INVESTOR', 'person-oduya'],
  ['marlowe-robots', 'HAS_INVESTOR', 'org-fernhollow'], ['marlowe-insurer', 'HAS_INVESTOR', 'org-tidewright'],
  ['tessary', 'HAS_COMPETITOR', 'org-ledgerlark'], ['hullworks', 'HAS_COMPETITOR', 'org-cirrowell'],
  ['hullworks', 'HAS_COMPETITOR', 'org-bluefinch'], ['graphmoor', 'HAS_COMPETITOR', 'org-cirrowell'],
  ['graphmoor', 'HAS_SUBSIDIARY', 'org-graphmoor-labs'], ['ventrix', 'HAS_SUPPLIER', 'org-siliqua'],
  ['quillon', 'HAS_SUPPLIER', 'org-keystile'], ['quillon', 'HAS_CEO', 'person-achterberg'],
  ['ledgerlark', 'HAS_CEO', 'person-brandvold'], ['tessary', 'HAS_BOARD_MEMBER', 'person-valcourt']
] AS row
MATCH (o:Organization {id: 'org-' + row[0]}), (other:Organization|Person {id: row[2]})
CREATE (o)-[:$(row[1])]->(other);

UNWIND [
  ['Quillon Voice names a new chief', '2026-03-02T09:00Z', 0.6, ['quillon'],
   ['Noor Achterberg takes over as chief executive of Quillon Voice after six years leading its research.',
    'The company plans to double its Lisbon office by the end of the year.']],
  ['Call centres go quiet in an outage', '2026-06-18T14:30Z', -0.7, ['quillon', 'keystile'],
   ['A fault in sign-in at Keystile kept the customers of Quillon Voice offline for five hours.']],
  ['Cirrowell cuts its forecast', '2026-08-11T07:15Z', -0.5, ['cirrowell'],
   ['Cirrowell expects lower sales this year and will lay off a tenth of its staff.',
    'Analysts point to customers who are moving to Hullworks and Graphmoor.']],
  ['Ventrix weighs a sale', '2026-09-25T16:45Z', 0.0 / 0.0, ['ventrix', 'tidewright'],
   ['Tidewright Partners is in talks to buy the rest of Ventrix Systems.']]
] AS row
CREATE (a:Article {title: row[0], date: datetime(row[1]), sentiment: row[2], summary: row[4][0], author: 'News desk',
                   siteName: 'The Made-Up Ledger'})
FOREACH (text IN row[4] | CREATE (a)-[:HAS_CHUNK]->(:Chunk {text: text}))
WITH a, row UNWIND row[3] AS company
MATCH (o:Organization {id: 'org-' + company})
CREATE (a)-[:MENTIONS]->(o);
