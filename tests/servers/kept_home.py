"""Writes homes/VERSION.zip, a backup of a home that has something of every kind: `./dev keep-home`.

Each release keeps one, and test_kept_homes.py holds every later release to opening it whole.
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

from conftest import ROOT, Server, glossa

HOMES = Path(__file__).parent / "homes"
PASSWORD = "a kept home's password"
SECRET = "a kept home's secret"

DEFINITIONS = f"""
USE SCHEMA alder.sales;
CREATE WAREHOUSE small STATEMENT_TIMEOUT_IN_SECONDS = 90;
ALTER ACCOUNT SET FISCAL_YEAR_START_MONTH = 2;
CREATE USER ada PASSWORD = $${PASSWORD}$$ DEFAULT_ROLE = sales_team;
GRANT ROLE sales_team TO USER ada;
GRANT SELECT ON FUTURE TABLES IN SCHEMA alder.sales TO ROLE sales_team;
CREATE TABLE staff (
  name VARCHAR NOT NULL, region VARCHAR DEFAULT 'North', pay NUMBER(10,2), share FLOAT, active BOOLEAN, born DATE,
  seen TIMESTAMP_NTZ, tags VARIANT);
INSERT INTO staff SELECT 'Zoë', 'North', 1200.50, 0.25, TRUE, '1990-02-03', '2026-01-02 03:04:05', PARSE_JSON('[1]');
INSERT INTO staff (name, region, pay) VALUES ('Li', 'South', 900);
CREATE VIEW payroll AS SELECT SUM(pay) AS total FROM staff;
CREATE ROW ACCESS POLICY north AS (r VARCHAR) RETURNS BOOLEAN -> CURRENT_ROLE() = 'ACCOUNTADMIN' OR r = 'North';
CREATE MASKING POLICY stars AS (v VARCHAR) RETURNS VARCHAR -> IFF(CURRENT_ROLE() = 'ACCOUNTADMIN', v, '***');
ALTER TABLE staff ADD ROW ACCESS POLICY north ON (region);
ALTER TABLE staff MODIFY COLUMN name SET MASKING POLICY stars;
CREATE FUNCTION doubled(n INT) RETURNS INT AS 'n * 2';
CREATE STAGE models;
SELECT SYSTEM$PUT_STAGE_FILE('@models/sales.yaml', $${(ROOT / "examples/sales/sales.yaml").read_text()}$$);
CREATE SECRET tools_key TYPE = GENERIC_STRING SECRET_STRING = $${SECRET}$$;
CREATE CONNECTION tools TYPE = MCP URI = 'http://127.0.0.1:1/mcp' SECRET = tools_key;
CREATE EXTERNAL MCP SERVER outside CONNECTION = tools;
CREATE MCP SERVER desk FROM SPECIFICATION $$
tools: [{{name: sales, type: CORTEX_AGENT_RUN, identifier: alder.sales.assistant, description: Answers.}}]$$;
CREATE CORTEX CONTEXT money FROM SPECIFICATION $$domains: [Finance]$$;
CREATE EXTERNAL AGENT elsewhere;
SYNC EXTERNAL AGENT elsewhere FROM
  $${{"turn_id": "a", "asked_at": "2026-10-01T10:00:00Z", "question_text": "asked elsewhere", "answer_text": "7"}}$$;
SELECT SYSTEM$UPDATE_ONTOLOGY_TERM('Finance.Margin', '{{"description": "What is left after the coffee."}}');
SELECT SYSTEM$DRAFT_ONTOLOGY_TERM('{{"name": "Spoilage", "domainName": "Finance", "description": "Beans lost."}}');
CREATE EVAL SUITE weekly FOR AGENT assistant AS $$
{{"question": "gross revenue in Q3 2026", "rows": [[32266.25]]}}
{{"question": "What is our carbon cost?", "expect": "decline"}}$$;
EXECUTE EVAL SUITE weekly
"""


def fill(home):
    # A home remembers from where it was applied, which must not be someone's checkout.
    example = Path(shutil.copytree(ROOT / "examples" / "sales", "project"))
    glossa(home, "load", *sorted(example.glob("data/*.csv")), "--into", "alder.sales")
    glossa(home, "apply", example)
    glossa(home, "sql", DEFINITIONS)
    first = json.loads(glossa(home, "--format", "json", "ask", "gross revenue in Q3 2026"))
    glossa(home, "ask", "--thread", str(first["thread_id"]), "by region")
    glossa(home, "turns", "rate", str(first["turn_id"]), "down")
    glossa(home, "feedback", "resolve", str(first["turn_id"]), "--note", "it was right")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        fill("home")
        Server("home").stop()  # makes the user ADMIN, with a token
        kept = HOMES / f"{glossa('home', '--version').split()[1]}.zip"
        glossa("home", "backup", "--replace", kept)
        kept.chmod(0o644)
        print(kept)


if __name__ == "__main__":
    main()
