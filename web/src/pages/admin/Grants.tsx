import { Plus } from "lucide-react";
import { useId, useState } from "react";
import { useRecords } from "../../api/hooks";
import { fullName, nameParts } from "../../api/names";
import { joined, keywords, name, sql, type Statement } from "../../api/sql";
import { useSession } from "../../app/session";
import { useParameter } from "../../app/url";
import { SearchBox, Select } from "../../ui/controls";
import { Checkbox, DialogButton, Field, FormDialog, SelectField } from "../../ui/forms";
import { Badge } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { AdminPage, change, type Choices, matches, Remove, useChoices, useRoleNames } from "./AdminPage";

interface Grant {
  privilege: string;
  granted_on: string;
  name: string;
  granted_to: string;
  grantee_name: string;
  grant_option: string;
}

const kindOf = (grant: Grant) => grant.granted_on.replace("CORTEX_AGENT", "AGENT").replaceAll("_", " ");
const plural = (kind: string) => `${kind.replace(/Y$/, "IE")}S`;
const isRole = (kind: string) => kind.endsWith("ROLE");

/** What follows GRANT or REVOKE. `object` is a name as the server shows it. */
function subject(privileges: string[], kind: string, object: Statement): Statement {
  if (isRole(kind)) return sql`${keywords(kind)} ${object}`;
  return sql`${joined(privileges.map(keywords))} ON ${keywords(kind)} ${kind === "ACCOUNT" ? sql`` : object}`;
}

const COLUMNS: TableColumn<Grant>[] = [
  {
    title: "Privilege",
    cell: (grant) => (
      <>
        {grant.privilege} {grant.grant_option === "true" && grant.privilege !== "OWNERSHIP" && <Badge>may grant</Badge>}
      </>
    ),
  },
  { title: "Kind", cell: (grant) => kindOf(grant).toLowerCase(), minor: true },
  { title: "Object", share: 2, cell: (grant) => (grant.granted_on === "ACCOUNT" ? "The account" : grant.name) },
  {
    title: "",
    width: 52,
    cell(grant) {
      const what = subject([grant.privilege], kindOf(grant), keywords(grant.name));
      const revoke = () => change(sql`REVOKE ${what} FROM ROLE ${name(grant.grantee_name)}`);
      return (
        grant.privilege !== "OWNERSHIP" && (
          <Remove label={`Revoke ${what.text.trim()}`} onConfirm={revoke}>
            {grant.grantee_name} loses it at once.
          </Remove>
        )
      );
    },
  },
];

export function Grants() {
  const [role, setRole] = useParameter("role", useSession().role);
  const [words, setWords] = useParameter("q");
  const roles = useRoleNames();
  const choices = useChoices().data;
  const grants = useRecords<Grant>(sql`SHOW GRANTS TO ROLE ${name(role)}`);
  const holders = useRecords<Grant>(sql`SHOW GRANTS OF ROLE ${name(role)}`).data?.filter(
    (grant) => grant.privilege !== "OWNERSHIP",
  );
  const found = grants.data?.filter((grant) => matches(words, grant.privilege, kindOf(grant), grant.name));
  const dialog = (close: () => void) => choices && <GrantForm role={role} choices={choices} close={close} />;
  return (
    <AdminPage
      actions={
        <DialogButton kind="primary" icon={Plus} dialog={dialog}>
          Grant
        </DialogButton>
      }
    >
      <div className="row wrap">
        <Select label="Role" choices={[...new Set([...roles, role])]} value={role} onChange={setRole} />
        <SearchBox label="Search grants" value={words} onChange={setWords} />
      </div>
      {holders && (
        <div className="row wrap">
          <span className="muted">
            {role === "PUBLIC" ? "Everyone holds this role." : holders.length ? "Held by" : "Nobody holds this role."}
          </span>
          {holders.map(({ granted_to: kind, grantee_name: holder }) => (
            <Badge key={kind + holder} tone={kind === "USER" ? "accent" : "neutral"}>
              {kind.toLowerCase()} {holder}
            </Badge>
          ))}
        </div>
      )}
      <Loaded
        query={{ ...grants, data: found }}
        empty={<Empty title={words ? "No grant matches" : "This role has no grants of its own"} />}
      >
        {(rows) => <Table label="Grants" columns={COLUMNS} rows={rows} fill />}
      </Loaded>
    </AdminPage>
  );
}

const SCOPES = [
  ["", "One object"],
  ["ALL", "All in a schema"],
  ["FUTURE", "Future ones in a schema"],
] as const;

function GrantForm({ role, choices, close }: { role: string; choices: Choices; close: () => void }) {
  const [kind, setKind] = useState("SEMANTIC VIEW");
  const [wantedScope, setScope] = useState("");
  const list = useId();
  const known = choices.kinds.find((one) => one.name === kind);
  const inSchema = known?.inside === "SCHEMA";
  const scope = inSchema ? wantedScope : "";
  const listing = `SHOW ${plural(scope ? "SCHEMA" : kind)}${inSchema || kind === "SCHEMA" ? " IN ACCOUNT" : ""}`;
  type Listed = { name: string; database_name?: string; schema_name?: string };
  const objects = useRecords<Listed>(kind === "ACCOUNT" ? null : keywords(listing)).data ?? [];
  const names = objects.map((one) =>
    fullName(...[one.database_name, one.schema_name, one.name].filter((part) => part != null)),
  );

  function grant({ object = "", ...values }: Record<string, string>) {
    const privileges = known?.privileges.filter((privilege) => values[privilege]) ?? [];
    if (!isRole(kind) && privileges.length === 0) return Promise.reject(new Error("Choose at least one privilege."));
    const [, typed = object, signature = ""] = (kind === "FUNCTION" && /^(.*)(\([\w\s,]*\))$/.exec(object)) || [];
    const target = sql`${name(...nameParts(typed))}${keywords(signature)}`;
    const what = subject(privileges, scope ? `${scope} ${plural(kind)} IN SCHEMA` : kind, target);
    return change(sql`GRANT ${what} TO ROLE ${name(role)}${keywords(values.option ? " WITH GRANT OPTION" : "")}`);
  }

  const kinds = [
    ...new Set(["ROLE", "DATABASE ROLE", "APPLICATION ROLE", ...choices.kinds.map((one) => one.name)]),
  ].sort();
  return (
    <FormDialog title={`Grant to ${role}`} submit="Grant" onClose={close} onSubmit={grant}>
      <div className="fields">
        <SelectField
          label="Kind"
          choices={kinds.map((one) => [one, one.charAt(0) + one.slice(1).toLowerCase()])}
          value={kind}
          onChange={(event) => setKind(event.target.value)}
        />
        {inSchema && (
          <SelectField
            label="Which"
            choices={SCOPES}
            value={scope}
            onChange={(event) => setScope(event.target.value)}
          />
        )}
      </div>
      {kind !== "ACCOUNT" && (
        <Field
          key={listing}
          label={scope ? "Schema" : "Name"}
          name="object"
          list={list}
          hint={inSchema && "The role also needs USAGE on the database and the schema."}
          required
        />
      )}
      <datalist id={list}>
        {names.slice(0, 2000).map((one, at) => (
          <option key={at} value={one} />
        ))}
      </datalist>
      {!isRole(kind) && (
        <>
          <fieldset key={kind}>
            <legend>Privileges</legend>
            {known?.privileges.map((privilege, at) => (
              <Checkbox
                key={privilege}
                label={privilege}
                name={privilege}
                defaultChecked={at === 0 && /^(USAGE|SELECT)$/.test(privilege)}
              />
            ))}
          </fieldset>
          <Checkbox label="The role may grant them to others" name="option" />
        </>
      )}
    </FormDialog>
  );
}
