"""Review and history among signed-in users, over the SQL API."""

import json


def test_the_approver_is_another_user_whatever_the_roles(start_server):
    server = start_server()
    server.sql(
        """CREATE ROLE stewards; CREATE ROLE leads; SELECT SYSTEM$CREATE_ONTOLOGY_DOMAIN('Risk');
        SELECT SYSTEM$UPDATE_ONTOLOGY_DOMAIN('Risk', '{"separateApprover": true}');
        GRANT MODIFY ON ONTOLOGY DOMAIN risk TO ROLE stewards; GRANT MODIFY ON ONTOLOGY DOMAIN risk TO ROLE leads"""
    )
    author, peer = server.user("author", ["stewards", "leads"]), server.user("peer", ["stewards"])

    def call(token, role, function):
        body = {"statement": f"SELECT SYSTEM${function}", "role": role}
        reply = server.request("POST", "/api/v2/statements", token, json=body)
        assert reply.status_code == 200, reply.text
        return json.loads(reply.json()["data"][0][0])

    term = """DRAFT_ONTOLOGY_TERM('{"name": "Exposure", "domainName": "Risk"}')"""
    asset = """_ONTOLOGY_ASSET('Exposure', '{"refType": "DASHBOARD", "fqn": "daily"}')"""
    for draft, approve in [(term, "APPROVE_ONTOLOGY_TERM('Exposure')"), ("DRAFT" + asset, "APPROVE" + asset)]:
        assert not call(author, "STEWARDS", draft)["error"]
        for role in ("STEWARDS", "LEADS"):
            assert "did not write it" in call(author, role, approve)["errorMessage"]
        assert not call(peer, "STEWARDS", approve)["error"]

    events = call(author, "LEADS", "GET_ONTOLOGY_TERM_HISTORY('Exposure')")["events"]
    assert [event["changedBy"] for event in events] == ["AUTHOR", "PEER"] * 2
