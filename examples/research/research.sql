-- A research agent over two sources: customer accounts in a table, and what is known of companies in Neo4j.
-- ORGANIZATION_ID joins them. docs/graph.md explains each part.
CREATE DATABASE neo4j_agent;
CREATE SCHEMA neo4j_agent.neo4j_agent_schema;

-- Applying again leaves these two alone, so set your own with ALTER SECRET and ALTER CONNECTION.
CREATE SECRET IF NOT EXISTS neo4j_login TYPE = PASSWORD USERNAME = 'neo4j' PASSWORD = 'change-me';
CREATE CONNECTION IF NOT EXISTS companies TYPE = NEO4J URI = 'neo4j://127.0.0.1:7687' SECRET = neo4j_login
  DATABASE = 'neo4j' MAX_ROWS = 200 MAX_BYTES = 65536 MAX_PATH_LENGTH = 4;

CREATE VIEW customer_accounts AS
SELECT account_id, organization_id, account_name, segment, arr_usd,
       DATEADD(day, days_left, CURRENT_DATE) AS renewal_date, health
FROM (VALUES
  ('ACC-1', 'org-quillon',    'Quillon Voice',     'Mid-market',  140000,  30, 'Green'),
  ('ACC-2', 'org-tessary',    'Tessary',           'Enterprise',  980000,  35, 'Amber'),
  ('ACC-3', 'org-hullworks',  'Hullworks',         'Enterprise',  560000,  90, 'Green'),
  ('ACC-4', 'org-cirrowell',  'Cirrowell',         'Enterprise',  390000,  15, 'Red'),
  ('ACC-5', 'org-keystile',   'Keystile',          'Mid-market',  210000, 160, 'Green'),
  ('ACC-6', 'org-bluefinch',  'Blue Finch',        'Enterprise', 1250000,  70, 'Amber'),
  ('ACC-7', 'org-ventrix',    'Ventrix Systems',   'Enterprise', 1800000, 220, 'Red'),
  ('ACC-8', 'org-ledgerlark', 'Ledgerlark, Inc.',  'Enterprise',  730000, 100, 'Green')
) AS listed (account_id, organization_id, account_name, segment, arr_usd, days_left, health);

CREATE SEMANTIC VIEW customer_accounts_sv
  TABLES (accounts AS customer_accounts PRIMARY KEY (account_id) WITH SYNONYMS = ('customers'))
  FACTS (accounts.arr_usd AS arr_usd COMMENT = 'Annual recurring revenue, in dollars')
  DIMENSIONS (
    accounts.account_id AS account_id,
    accounts.organization_id AS organization_id COMMENT = 'The id of the company in the graph',
    accounts.account_name AS account_name,
    accounts.segment AS segment,
    accounts.renewal_date AS renewal_date,
    accounts.health AS health
  )
  METRICS (accounts.total_arr AS SUM(arr_usd));

CREATE FUNCTION query_neo4j(cypher VARCHAR, params OBJECT DEFAULT {}) RETURNS VARIANT
AS $$ CYPHER('companies', cypher, params) $$;

CREATE FUNCTION generate_embeddings(input_text VARCHAR) RETURNS ARRAY
AS $$ EMBED_TEXT(input_text) $$;

CREATE FUNCTION find_organizations(name VARCHAR) RETURNS VARIANT
AS $$ query_neo4j('
  MATCH (o:Organization) WHERE toLower(o.name) CONTAINS toLower($name)
  RETURN o.id AS organization_id, o.name AS name, left(o.summary, 120) AS summary, COUNT { (o)--() } AS relationships
  ORDER BY relationships DESC, organization_id LIMIT 10', {'name': name}) $$;

CREATE FUNCTION get_organization_investors(organization_id VARCHAR) RETURNS VARIANT
AS $$ query_neo4j('
  MATCH (o:Organization {id: $id})
  RETURN o.id AS organization_id, o.name AS name, COLLECT {
    MATCH (o)-[:HAS_INVESTOR]->(i) RETURN {id: i.id, name: i.name, type: labels(i)[0]} ORDER BY i.name
  } AS investors', {'id': organization_id}) $$;

-- Cypher takes no parameter for a path's length. MAX_DEPTH is a number, so it is safe to join into the text.
CREATE FUNCTION analyze_relationships(organization_id VARCHAR, limit INT DEFAULT 20, max_depth INT DEFAULT 2)
RETURNS VARIANT
AS $$ query_neo4j('
  MATCH path = (o:Organization {id: $id})--{1,' || max_depth || '}(other:Organization) WHERE other <> o
  RETURN DISTINCT other.id AS organization_id, other.name AS organization,
         [r IN relationships(path) | type(r)] AS relationships, length(path) AS distance
  ORDER BY distance, organization, relationships LIMIT $limit', {'id': organization_id, 'limit': limit}) $$;

CREATE FUNCTION search_news_articles(organization_id VARCHAR, topic VARCHAR, limit INT DEFAULT 20) RETURNS VARIANT
AS $$ query_neo4j('
  MATCH (:Organization {id: $id})<-[:MENTIONS]-(a:Article)-[:HAS_CHUNK]->(c:Chunk) WHERE c.embedding_sbert IS NOT NULL
  RETURN a.title AS title, a.date AS date, c.text AS text, vector.similarity.cosine(c.embedding_sbert, $topic) AS score
  ORDER BY score DESC LIMIT $limit', {'id': organization_id, 'topic': generate_embeddings(topic), 'limit': limit}) $$;

CREATE AGENT neo4j_research_agent
  COMMENT = 'Answers questions about our accounts and the companies around them.'
  FROM SPECIFICATION $$
models: {orchestration: auto}
instructions:
  orchestration: >
    Match an account to a company by organization_id, never by name: several companies can share one.
    For a company that is no account, get its id from find_organizations. Write Cypher only when no other tool fits.
tools:
  - tool_spec:
      type: cortex_analyst_text_to_sql
      name: customer_accounts
      description: Our accounts, with their revenue, renewal date, health and organization_id.
  - tool_spec:
      type: generic
      name: find_organizations
      description: Companies whose name holds a text, the best connected first.
      input_schema: {type: object, properties: {name: {type: string}}, required: [name]}
  - tool_spec:
      type: generic
      name: get_organization_investors
      description: The people and companies that have invested in one company.
      input_schema: {type: object, properties: {organization_id: {type: string}}, required: [organization_id]}
  - tool_spec:
      type: generic
      name: analyze_relationships
      description: The companies within a few steps of one company, and what links them.
      input_schema:
        type: object
        properties:
          organization_id: {type: string}
          limit: {type: integer, default: 20, minimum: 1, maximum: 200}
          max_depth: {type: integer, default: 2, minimum: 1, maximum: 4}
        required: [organization_id]
  - tool_spec:
      type: generic
      name: search_news_articles
      description: Passages of news about one company, the closest to a topic first.
      input_schema:
        type: object
        properties:
          organization_id: {type: string}
          topic: {type: string}
          limit: {type: integer, default: 20, minimum: 1, maximum: 200}
        required: [organization_id, topic]
  # Glossa adds the graph's schema to this description. Leave the tool out to allow only the queries above.
  - tool_spec:
      type: generic
      name: query_neo4j
      description: >
        Runs one Cypher query that reads, with its values written in. Aggregate, or add LIMIT 50.
        Organization.id is the organization_id. HAS_COMPETITOR may point either way.
      input_schema: {type: object, properties: {cypher: {type: string}}, required: [cypher]}
tool_resources:
  customer_accounts: {semantic_view: customer_accounts_sv}
  find_organizations: {type: function, identifier: find_organizations}
  get_organization_investors: {type: function, identifier: get_organization_investors}
  analyze_relationships: {type: function, identifier: analyze_relationships}
  search_news_articles: {type: function, identifier: search_news_articles}
  query_neo4j: {type: function, identifier: query_neo4j}
$$;

-- A role that can ask it. The functions run with their owner's rights, so it needs none on the connection or secret.
CREATE ROLE researcher;
GRANT USAGE ON DATABASE neo4j_agent TO ROLE researcher;
GRANT USAGE ON SCHEMA neo4j_agent_schema TO ROLE researcher;
GRANT SELECT ON VIEW customer_accounts TO ROLE researcher;
GRANT SELECT ON SEMANTIC VIEW customer_accounts_sv TO ROLE researcher;
GRANT USAGE ON ALL FUNCTIONS IN SCHEMA neo4j_agent_schema TO ROLE researcher;
GRANT USAGE ON AGENT neo4j_research_agent TO ROLE researcher;
