-- The agent: it looks terms up in the ontology, then asks the semantic view.
CREATE AGENT alder.sales.assistant
  COMMENT = 'Answers sales questions with governed definitions.'
  FROM SPECIFICATION $$
experimental:
  EnableSnowscopeBusinessOntologySearch: true
tools:
  - tool_spec: {type: snowscope_search, name: business_ontology}
  - tool_spec: {type: cortex_analyst_text_to_sql, name: sales_analyst}
tool_resources:
  business_ontology: {corpus: businessOntology}
  sales_analyst: {semantic_view: alder.sales.sales}
$$;

-- A role that can ask it, and that reads the Sales domain but not Finance.
CREATE ROLE sales_team;
GRANT USAGE ON DATABASE alder TO ROLE sales_team;
GRANT USAGE ON SCHEMA alder.sales TO ROLE sales_team;
GRANT SELECT ON ALL TABLES IN SCHEMA alder.sales TO ROLE sales_team;
GRANT SELECT ON SEMANTIC VIEW alder.sales.sales TO ROLE sales_team;
GRANT USAGE ON AGENT alder.sales.assistant TO ROLE sales_team;
GRANT READ ON ONTOLOGY DOMAIN Sales TO ROLE sales_team;
