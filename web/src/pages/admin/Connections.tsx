import { Cable, Plus, Sparkles } from "lucide-react";
import { useState } from "react";
import { useChange, useRecords } from "../../api/hooks";
import { name, sql } from "../../api/sql";
import { useParameter } from "../../app/url";
import { Button } from "../../ui/controls";
import { Badge } from "../../ui/layout";
import { Empty, ErrorNotice, Loaded } from "../../ui/states";
import { Table, type TableColumn } from "../../ui/Table";
import { AdminPage, change, type ConnectionType, Remove, useChoices } from "./AdminPage";
import { ConnectionForm, isModel } from "./ConnectionForm";

interface Connection {
  name: string;
  type: string;
  uri: string;
  owner: string;
}

/** A model is a connection too, and has a page of its own. */
export function Connections({ models }: { models: boolean }) {
  const [open, setOpen] = useParameter("name");
  const [adding, setAdding] = useState(false);
  const choices = useChoices();
  const all = useRecords<Connection>(sql`SHOW CONNECTIONS`);
  const properties = useRecords<{ property: string; value: string | null }>(
    open ? sql`DESCRIBE CONNECTION ${name(open)}` : null,
  );
  const makeDefault = useChange((model: string) => change(sql`ALTER ACCOUNT SET DEFAULT_MODEL = ${name(model)}`));
  const types: ConnectionType[] = choices.data?.connection_types.filter((type) => isModel(type) === models) ?? [];
  const rows = choices.data && all.data?.filter((one) => types.some((type) => type.name === one.type));
  const noun = models ? "model" : "connection";

  const standing: TableColumn<Connection> = {
    title: "",
    width: 124,
    numeric: true,
    cell: (one) =>
      one.name === choices.data?.default_model ? (
        <Badge tone="accent">Default</Badge>
      ) : (
        <Button kind="quiet" onClick={() => makeDefault.mutate(one.name)}>
          Make default
        </Button>
      ),
  };
  const columns: TableColumn<Connection>[] = [
    { title: "Name", cell: (one) => one.name },
    { title: "Type", cell: (one) => one.type, width: 180, minor: models },
    { title: "Address", cell: (one) => one.uri, minor: true },
    { title: "Owner", cell: (one) => one.owner, width: 160, minor: true },
    ...(models ? [standing] : []),
    {
      title: "",
      width: 52,
      cell: (one) => (
        <Remove label={`Drop ${one.name}`} onConfirm={() => change(sql`DROP CONNECTION ${name(one.name)}`)}>
          Whatever uses it stops working. Its secret is kept.
        </Remove>
      ),
    },
  ];
  const empty = models ? (
    <Empty icon={Sparkles} title="No models">
      Glossa needs none. With one, it also answers questions that its own reader cannot read.
    </Empty>
  ) : (
    <Empty icon={Cable} title="No connections">
      A connection names a warehouse, a graph or an MCP server, and the secret to sign in with.
    </Empty>
  );
  const stored =
    properties.data && Object.fromEntries(properties.data.map(({ property, value }) => [property, value ?? ""]));

  return (
    <AdminPage
      actions={
        <Button kind="primary" icon={Plus} disabled={!rows} onClick={() => setAdding(true)}>
          Add {noun}
        </Button>
      }
    >
      <ErrorNotice error={makeDefault.error ?? properties.error} />
      <Loaded query={{ ...all, data: rows, error: all.error ?? choices.error }} empty={empty}>
        {(found) => (
          <Table label={`${noun}s`} columns={columns} rows={found} onOpen={(one) => setOpen(one.name)} fill />
        )}
      </Loaded>
      {adding && <ConnectionForm title={`Add ${noun}`} types={types} close={() => setAdding(false)} />}
      {stored && properties.isFetchedAfterMount && rows?.some((one) => one.name === open) && (
        <ConnectionForm title={open} types={types} existing={{ name: open, stored }} close={() => setOpen("")} />
      )}
    </AdminPage>
  );
}
