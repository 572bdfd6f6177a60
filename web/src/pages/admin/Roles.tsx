import { Plus } from "lucide-react";
import { useRecords } from "../../api/hooks";
import { storedName } from "../../api/names";
import { name, sql } from "../../api/sql";
import { href, useParameter } from "../../app/url";
import { SearchBox } from "../../ui/controls";
import { DialogButton, Field, FormDialog } from "../../ui/forms";
import { Empty, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { AdminPage, change, matches, Remove } from "./AdminPage";

interface Role {
  name: string;
  /** Null for a built-in role. */
  owner: string | null;
  comment: string | null;
}

const COLUMNS: TableColumn<Role>[] = [
  { title: "Role", cell: (role) => role.name },
  { title: "Comment", cell: (role) => role.comment, minor: true },
  { title: "Owner", cell: (role) => role.owner || <span className="muted">Built in</span> },
  {
    title: "",
    width: 52,
    cell: (role) =>
      role.owner && (
        <Remove label={`Drop ${role.name}`} onConfirm={() => change(sql`DROP ROLE ${name(role.name)}`)}>
          Its grants go with it, and what it owns passes to the role in use. This is final.
        </Remove>
      ),
  },
];

export function Roles() {
  const [words, setWords] = useParameter("q");
  const roles = useRecords<Role>(sql`SHOW ROLES`);
  const found = roles.data?.filter((role) => matches(words, role.name, role.comment));
  const create = ({ role = "", comment = "" }) =>
    change(sql`CREATE ROLE ${name(storedName(role))} COMMENT = ${comment}`);
  const dialog = (close: () => void) => (
    <FormDialog title="New role" submit="Create" onClose={close} onSubmit={create}>
      <Field label="Name" name="role" required />
      <Field label="Comment" name="comment" />
    </FormDialog>
  );
  return (
    <AdminPage
      actions={
        <DialogButton kind="primary" icon={Plus} dialog={dialog}>
          New role
        </DialogButton>
      }
    >
      <SearchBox label="Search roles" value={words} onChange={setWords} />
      <Loaded query={{ ...roles, data: found }} empty={<Empty title="No role matches" />}>
        {(rows) => (
          <Table
            label="Roles"
            columns={COLUMNS}
            rows={rows}
            href={(role) => href("/admin/grants", { role: role.name })}
            fill
          />
        )}
      </Loaded>
    </AdminPage>
  );
}
