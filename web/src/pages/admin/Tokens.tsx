import { KeyRound, Plus, RefreshCw } from "lucide-react";
import { useState } from "react";
import { useRecords } from "../../api/hooks";
import { quoted, storedName } from "../../api/names";
import { name, records, sql, type Statement } from "../../api/sql";
import { useSession } from "../../app/session";
import { useParameter } from "../../app/url";
import { Select } from "../../ui/controls";
import { dateTime } from "../../ui/format";
import { Dialog, DialogButton, Field, FormDialog, SelectField } from "../../ui/forms";
import { Badge, Code, Notice } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { AdminPage, change, Remove, useRoleNames, useUserNames } from "./AdminPage";

interface Token {
  name: string;
  role_restriction: string | null;
  expires_at: string;
  status: string;
  comment: string | null;
}

function columnsOf(user: string, issue: (alteration: Statement) => Promise<void>): TableColumn<Token>[] {
  const rotating = (token: Token) => (close: () => void) => (
    <FormDialog
      title={`Rotate ${token.name}?`}
      submit="Rotate"
      onClose={close}
      onSubmit={() => issue(sql`ROTATE PAT ${name(token.name)}`)}
    >
      <p>The token gets a new secret. The old one works for another 24 hours.</p>
    </FormDialog>
  );
  return [
    { title: "Token", cell: (token) => token.name },
    { title: "Restricted to", cell: (token) => token.role_restriction, minor: true },
    { title: "Comment", cell: (token) => token.comment, minor: true },
    { title: "Expires", cell: (token) => dateTime(token.expires_at), width: 180, minor: true },
    {
      title: "Status",
      width: 96,
      cell: ({ status }) => (
        <Badge tone={status === "ACTIVE" ? "good" : "warn"}>{status.charAt(0) + status.slice(1).toLowerCase()}</Badge>
      ),
    },
    {
      title: "",
      width: 92,
      cell: (token) => (
        <>
          <DialogButton icon={RefreshCw} label={`Rotate ${token.name}`} dialog={rotating(token)} />
          <Remove
            label={`Remove ${token.name}`}
            onConfirm={() => change(sql`ALTER USER ${name(user)} REMOVE PAT ${name(token.name)}`)}
          >
            Whatever signs in with it stops working at once.
          </Remove>
        </>
      ),
    },
  ];
}

export function Tokens() {
  const [user, setUser] = useParameter("user", useSession().user);
  const [secret, setSecret] = useState<string>();
  const users = useUserNames();
  const roles = useRoleNames();
  const tokens = useRecords<Token>(sql`SHOW USER PATS FOR USER ${name(user)}`);

  async function issue(alteration: Statement) {
    const [issued] = await records<{ token_secret: string }>(sql`ALTER USER ${name(user)} ${alteration}`);
    setSecret(issued?.token_secret);
  }
  const add = ({ token = "", role = "", days = "", comment = "" }) =>
    issue(
      sql`ADD PAT ${name(storedName(token))} ${role ? sql`ROLE_RESTRICTION = ${quoted(role)}` : sql``} DAYS_TO_EXPIRY = ${Number(days)} COMMENT = ${comment}`,
    );

  const adding = (close: () => void) => (
    <FormDialog title={`New token for ${user}`} submit="Create" onClose={close} onSubmit={add}>
      <Field label="Name" name="token" required />
      <div className="fields">
        <SelectField label="Restricted to" name="role" choices={[["", "Any role of the user"], ...roles]} />
        <Field label="Days until it expires" name="days" type="number" min={1} defaultValue={15} required />
      </div>
      <Field label="Comment" name="comment" />
    </FormDialog>
  );

  return (
    <AdminPage
      actions={
        <DialogButton kind="primary" icon={Plus} dialog={adding}>
          New token
        </DialogButton>
      }
    >
      <div className="row">
        <Select label="User" choices={[...new Set([...users, user])]} value={user} onChange={setUser} />
      </div>
      <Loaded
        query={tokens}
        empty={
          <Empty icon={KeyRound} title="No tokens">
            Programs, drivers and MCP clients sign in with a token.
          </Empty>
        }
      >
        {(rows) => <Table label="Tokens" columns={columnsOf(user, issue)} rows={rows} fill />}
      </Loaded>
      {secret && (
        <Dialog title="The token's secret" onClose={() => setSecret(undefined)}>
          <Notice tone="warn">Copy it now: it is not shown again.</Notice>
          <Code>{secret}</Code>
        </Dialog>
      )}
    </AdminPage>
  );
}
