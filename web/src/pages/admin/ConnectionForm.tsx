import { useState } from "react";
import { nameParts, spoken, storedName } from "../../api/names";
import { joined, keywords, name, sql, type Statement } from "../../api/sql";
import { Checkbox, Field, FormDialog, SelectField, TextArea } from "../../ui/forms";
import { change, type ConnectionType, useChoices, useRoleNames } from "./AdminPage";

type Values = Record<string, string | undefined>;
type Option = ConnectionType["options"][number];

export const isModel = (type: ConnectionType) => type.options.some((option) => option.name === "MODEL");

const LOGINS = [
  ["", "None"],
  ["key", "API key or token"],
  ["password", "User and password"],
  ["secret", "A stored secret"],
] as const;

/** Stores what was typed as a secret of the connection's own, where `glossa model add` would. Gives the secret's name. */
async function storeLogin(connection: string, type: ConnectionType, values: Values): Promise<Statement | undefined> {
  if (!values.login) return undefined;
  if (values.login === "secret") return name(...nameParts(values.secret ?? ""));
  const schema = isModel(type) ? "MODELS" : "CONNECTIONS";
  const secret = name("GLOSSA", schema, connection);
  const content =
    values.login === "key"
      ? sql`TYPE = GENERIC_STRING SECRET_STRING = ${values.key?.trim() ?? ""}`
      : sql`TYPE = PASSWORD USERNAME = ${values.username ?? ""} PASSWORD = ${values.password ?? ""}`;
  await change(sql`CREATE DATABASE IF NOT EXISTS GLOSSA`);
  await change(sql`CREATE SCHEMA IF NOT EXISTS ${name("GLOSSA", schema)}`);
  await change(sql`CREATE OR REPLACE SECRET ${secret} ${content}`);
  return secret;
}

function setting({ name: key, text }: Pick<Option, "name" | "text">, value: string): Statement {
  return sql`${keywords(key)} = ${!text && /^([\d.]+|true|false)$/i.test(value) ? keywords(value) : value}`;
}

const alter = (connection: string, how: Statement) => change(sql`ALTER CONNECTION ${name(connection)} ${how}`);

function differences(type: ConnectionType, stored: Values, values: Values) {
  const changed = [{ name: "URI", text: true }, ...type.options].filter(
    (one) => values[one.name] !== (stored[one.name] ?? ""),
  );
  return {
    set: changed.flatMap((one) => (values[one.name] ? [setting(one, values[one.name] ?? "")] : [])),
    unset: changed.filter((one) => !values[one.name]).map((one) => keywords(one.name)),
  };
}

async function update(connection: string, type: ConnectionType, stored: Values, values: Values) {
  const { set, unset } = differences(type, stored, values);
  const same = values.login === "secret" && values.secret === stored.SECRET;
  const secret = same ? undefined : await storeLogin(connection, type, values);
  if (secret) set.push(sql`SECRET = ${secret}`);
  if (!values.login && stored.SECRET) unset.push(keywords("SECRET"));
  if (set.length) await alter(connection, sql`SET ${joined(set, " ")}`);
  if (unset.length) await alter(connection, sql`UNSET ${joined(unset)}`);
}

// The connection comes first, so that a name in use is refused before its secret is touched.
async function create(connection: string, type: ConnectionType, values: Values) {
  const { set } = differences(type, {}, values);
  await change(sql`CREATE CONNECTION ${name(connection)} TYPE = ${keywords(type.name)} ${joined(set, " ")}`);
  try {
    const secret = await storeLogin(connection, type, values);
    if (secret) await alter(connection, sql`SET SECRET = ${secret}`);
    if (values.role) await change(sql`GRANT USAGE ON CONNECTION ${name(connection)} TO ROLE ${name(values.role)}`);
    if (values.default) await change(sql`ALTER ACCOUNT SET DEFAULT_MODEL = ${name(connection)}`);
  } catch (error) {
    await change(sql`DROP CONNECTION ${name(connection)}`);
    throw error;
  }
}

function Login({ type, stored }: { type: ConnectionType; stored?: Values }) {
  const isSnowflake = type.name === "SNOWFLAKE";
  const [chosen, setLogin] = useState(stored && (stored.SECRET ? "secret" : ""));
  const login = chosen ?? (isModel(type) || isSnowflake ? "key" : "password");
  return (
    <>
      <SelectField
        label="Signs in with"
        name="login"
        choices={LOGINS}
        value={login}
        onChange={(event) => setLogin(event.target.value)}
      />
      {login === "key" && (
        <Field
          label={isSnowflake ? "Token" : "Key"}
          name="key"
          type="password"
          hint="It is stored encrypted, and never shown again."
          required
        />
      )}
      {login === "secret" && (
        <Field label="Secret" name="secret" defaultValue={stored?.SECRET} placeholder="database.schema.name" required />
      )}
      {login === "password" && (
        <div className="fields">
          <Field label="User" name="username" required />
          <Field label="Password" name="password" type="password" autoComplete="new-password" required />
        </div>
      )}
    </>
  );
}

interface ConnectionFormProps {
  title: string;
  types: ConnectionType[];
  /** With what DESCRIBE gives. */
  existing?: { name: string; stored: Values };
  close: () => void;
  /** With its stored name. */
  onCreated?: (name: string) => void;
}

// An account identifier, such as myorg-myaccount, stands for its address.
const snowflakeUri = (account: string) =>
  account.includes("://")
    ? account
    : `https://${account.replace(/\.snowflakecomputing\.com\/?$/i, "").replaceAll("_", "-")}.snowflakecomputing.com`;

export function ConnectionForm({ title, types, existing, close, onCreated }: ConnectionFormProps) {
  const stored = existing?.stored ?? {};
  const [typeName, setTypeName] = useState(stored.TYPE);
  const type = types.find((one) => one.name === typeName) ?? (types[0] as ConnectionType);
  const isSnowflake = type.name === "SNOWFLAKE";
  const isMain = (option: Option) => option.required || (isSnowflake && ["WAREHOUSE", "ROLE"].includes(option.name));
  const roles = useRoleNames();
  const firstModel = useChoices().data?.default_model === null && isModel(type);

  async function save(values: Values) {
    if (isSnowflake) values.URI = snowflakeUri(values.URI?.trim() ?? "");
    if (existing) return update(existing.name, type, stored, values);
    const connection = storedName(values.name ?? "");
    await create(connection, type, values);
    onCreated?.(connection);
  }

  function field({ name: key, preset, required }: Option) {
    const Control = key.endsWith("CERTIFICATE") ? TextArea : Field;
    return (
      <Control
        key={key}
        label={spoken(key)}
        name={key}
        defaultValue={stored[key]}
        placeholder={preset}
        required={required}
      />
    );
  }

  return (
    <FormDialog title={title} submit={existing ? "Save" : "Add"} onClose={close} onSubmit={save}>
      {!existing && (
        <div className="fields">
          <Field label="Name" name="name" required />
          <SelectField
            label="Type"
            choices={types.map((one) => one.name)}
            value={type.name}
            onChange={(event) => setTypeName(event.target.value)}
          />
        </div>
      )}
      <Field
        label={isSnowflake ? "Account identifier" : "Address"}
        name="URI"
        defaultValue={stored.URI}
        placeholder={
          isSnowflake ? "myorg-myaccount, or an address" : type.preset_uri || `${type.schemes[0]}://host:port`
        }
        required={!type.preset_uri}
      />
      {type.options.filter(isMain).map(field)}
      <Login type={type} stored={existing?.stored} />
      {!existing && <SelectField label="Also usable by" name="role" choices={[["", "No other role"], ...roles]} />}
      {!existing && isModel(type) && (
        <Checkbox label="Make it the default model" name="default" defaultChecked={firstModel} />
      )}
      <details>
        <summary className="muted">More settings</summary>
        <div className="fields">{type.options.filter((option) => !isMain(option)).map(field)}</div>
      </details>
    </FormDialog>
  );
}
