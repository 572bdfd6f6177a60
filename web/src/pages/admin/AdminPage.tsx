// What the pages of Admin share.

import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { useApi, useRecords } from "../../api/hooks";
import { run, sql, type Statement } from "../../api/sql";
import { go } from "../../app/url";
import { Tabs } from "../../ui/controls";
import { DialogButton, FormDialog } from "../../ui/forms";
import { Page } from "../../ui/layout";
import { toast } from "../../ui/toast";

const TABS = [
  ["/admin", "Users"],
  ["/admin/roles", "Roles"],
  ["/admin/grants", "Grants"],
  ["/admin/tokens", "Tokens"],
  ["/admin/connections", "Connections"],
  ["/admin/models", "Models"],
] as const;

export function AdminPage({ actions, children }: { actions?: ReactNode; children: ReactNode }) {
  const [location] = useLocation();
  return (
    <Page title="Admin" actions={actions} tabs={<Tabs label="Admin" choices={TABS} value={location} onChange={go} />}>
      {children}
    </Page>
  );
}

export interface ConnectionType {
  name: string;
  schemes: string[];
  preset_uri: string;
  options: { name: string; text: boolean; preset: string; required: boolean }[];
}

export interface Choices {
  default_model: string | null;
  kinds: { name: string; inside: string; privileges: string[] }[];
  connection_types: ConnectionType[];
}

export const useChoices = () => useApi<Choices>("/api/web/choices");

const useNames = (statement: Statement) => useRecords<{ name: string }>(statement).data?.map((one) => one.name) ?? [];
export const useRoleNames = () => useNames(sql`SHOW ROLES`);
export const useUserNames = () => useNames(sql`SHOW USERS`);

export const matches = (words: string, ...texts: (string | null)[]) =>
  texts.join(" ").toLowerCase().includes(words.toLowerCase());

/** Runs a statement, and shows its warnings. */
export async function change(statement: Statement) {
  const { warnings } = await run(statement);
  if (warnings?.length) toast(warnings.map((warning) => warning.message).join(" "));
}

/** An icon that asks before it removes something. `label` is a verb and its object. */
export function Remove({
  label,
  onConfirm,
  children,
}: {
  label: string;
  onConfirm: () => Promise<unknown>;
  children: ReactNode;
}) {
  return (
    <DialogButton
      icon={Trash2}
      label={label}
      dialog={(close) => (
        <FormDialog
          title={`${label}?`}
          submit={label.split(" ")[0] ?? label}
          danger
          onClose={close}
          onSubmit={onConfirm}
        >
          <p>{children}</p>
        </FormDialog>
      )}
    />
  );
}
