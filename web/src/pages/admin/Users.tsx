import { Plus } from "lucide-react";
import { useState } from "react";
import { useRecords } from "../../api/hooks";
import { storedName } from "../../api/names";
import { joined, keywords, name, sql, type Statement } from "../../api/sql";
import { useSession } from "../../app/session";
import { useParameter } from "../../app/url";
import { Button, SearchBox } from "../../ui/controls";
import { dateTime } from "../../ui/format";
import { Checkbox, Field, FormDialog, SelectField } from "../../ui/forms";
import { Badge } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { AdminPage, change, matches, Remove, useRoleNames } from "./AdminPage";

interface User {
  name: string;
  display_name: string | null;
  email: string | null;
  default_role: string | null;
  type: string | null;
  disabled: string;
  created_on: string;
}

const COLUMNS: TableColumn<User>[] = [
  { title: "User", cell: (user) => user.name },
  { title: "Name", cell: (user) => user.display_name, minor: true },
  { title: "Email", cell: (user) => user.email, minor: true },
  { title: "Default role", cell: (user) => user.default_role, minor: true },
  {
    title: "Status",
    width: 100,
    cell: (user) =>
      user.disabled === "true" ? <Badge tone="warn">Disabled</Badge> : <Badge tone="good">Active</Badge>,
  },
  { title: "Created", cell: (user) => dateTime(user.created_on), width: 180, minor: true },
  {
    title: "",
    width: 52,
    cell: (user) => (
      <Remove label={`Drop ${user.name}`} onConfirm={() => change(sql`DROP USER ${name(user.name)}`)}>
        Their sessions and tokens end at once. This is final.
      </Remove>
    ),
  },
];

export function Users() {
  const [words, setWords] = useParameter("q");
  const [open, setOpen] = useParameter("user");
  const [adding, setAdding] = useState(false);
  const users = useRecords<User>(sql`SHOW USERS`);
  const user = users.data?.find((one) => one.name === open);
  const found = users.data?.filter((one) => matches(words, one.name, one.display_name, one.email));
  return (
    <AdminPage
      actions={
        <Button kind="primary" icon={Plus} onClick={() => setAdding(true)}>
          New user
        </Button>
      }
    >
      <SearchBox label="Search users" value={words} onChange={setWords} />
      <Loaded query={{ ...users, data: found }} empty={<Empty title="No user matches" />}>
        {(rows) => <Table label="Users" columns={COLUMNS} rows={rows} onOpen={(one) => setOpen(one.name)} fill />}
      </Loaded>
      {adding && <UserForm held={[]} close={() => setAdding(false)} />}
      {user && <EditUser user={user} close={() => setOpen("")} />}
    </AdminPage>
  );
}

function EditUser({ user, close }: { user: User; close: () => void }) {
  const grants = useRecords<{ name: string; granted_on: string }>(sql`SHOW GRANTS TO USER ${name(user.name)}`);
  const held = grants.data?.filter((grant) => grant.granted_on === "ROLE").map((grant) => storedName(grant.name));
  return grants.isFetchedAfterMount && <UserForm user={user} held={held ?? []} close={close} />;
}

const TEXTS = ["display_name", "email", "default_role"] as const;

function UserForm({ user, held, close }: { user?: User; held: string[]; close: () => void }) {
  const session = useSession();
  const roles = useRoleNames().filter((role) => role !== "PUBLIC");
  const [chosen, setChosen] = useState(held);
  const [created, setCreated] = useState<string>();
  const [defaultRole, setDefaultRole] = useState(user ? (user.default_role ?? "") : undefined);

  // Only what differs is set, since users may change some of their own properties and not others.
  async function save(values: Record<string, string>) {
    const stored = user?.name ?? created ?? storedName(values.name ?? "");
    const changed = TEXTS.filter((key) => values[key] !== (user?.[key] ?? ""));
    const value = (key: string) => (key === "default_role" ? name(values[key] ?? "") : (values[key] ?? ""));
    const set: Statement[] = changed.filter((key) => values[key]).map((key) => sql`${keywords(key)} = ${value(key)}`);
    const unset = changed.filter((key) => !values[key]).map(keywords);
    if (values.type) set.push(sql`TYPE = SERVICE`);
    if (user && Boolean(values.disabled) !== (user.disabled === "true"))
      set.push(sql`DISABLED = ${Boolean(values.disabled)}`);
    const password = values.password ? sql`PASSWORD = ${values.password}` : undefined;
    if (!user && !created) {
      await change(sql`CREATE USER ${name(stored)} ${joined(set.splice(0).concat(password ?? []), " ")}`);
      setCreated(stored);
    } else if (password) {
      set.push(password);
    }
    for (const role of chosen.filter((one) => !held.includes(one)))
      await change(sql`GRANT ROLE ${name(role)} TO USER ${name(stored)}`);
    if (unset.length) await change(sql`ALTER USER ${name(stored)} UNSET ${joined(unset)}`);
    for (const role of held.filter((one) => !chosen.includes(one)))
      await change(sql`REVOKE ROLE ${name(role)} FROM USER ${name(stored)}`);
    if (set.length) await change(sql`ALTER USER ${name(stored)} SET ${joined(set, " ")}`);
    session.refresh();
  }

  return (
    <FormDialog title={user?.name ?? "New user"} submit={user ? "Save" : "Create"} onClose={close} onSubmit={save}>
      {!user && <Field label="User" name="name" readOnly={created !== undefined} required />}
      <div className="fields">
        <Field label="Display name" name="display_name" defaultValue={user?.display_name ?? ""} />
        <Field label="Email" name="email" defaultValue={user?.email ?? ""} />
      </div>
      <Field
        label={user ? "New password" : "Password"}
        name="password"
        type="password"
        autoComplete="new-password"
        hint={user ? "Setting one ends the sessions of the old one." : "Without one, they sign in by token."}
      />
      <fieldset>
        <legend>Roles</legend>
        {roles.map((role) => (
          <Checkbox
            key={role}
            label={role}
            checked={chosen.includes(role)}
            onChange={({ target }) =>
              setChosen(target.checked ? [...chosen, role] : chosen.filter((other) => other !== role))
            }
          />
        ))}
      </fieldset>
      <SelectField
        label="Default role"
        name="default_role"
        choices={[["", "PUBLIC"], ...new Set([...chosen, defaultRole ?? ""].filter(Boolean))]}
        value={defaultRole ?? chosen[0] ?? ""}
        onChange={(event) => setDefaultRole(event.target.value)}
      />
      {user ? (
        <Checkbox label="Disabled" name="disabled" defaultChecked={user.disabled === "true"} />
      ) : (
        <Checkbox label="A service, not a person" name="type" />
      )}
    </FormDialog>
  );
}
