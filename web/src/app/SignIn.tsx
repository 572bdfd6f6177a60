import { useState } from "react";
import { api } from "../api/http";
import { Button } from "../ui/controls";
import { Field, Form } from "../ui/forms";
import { Notice } from "../ui/layout";
import mark from "./mark.svg";
import { go } from "./url";

/** By password or token; or, at the link that the first start prints, by choosing the first user's password. */
export function SignIn({ onDone }: { onDone: () => void }) {
  const [code, setCode] = useState(new URLSearchParams(location.hash.slice(1)).get("code"));
  const [byToken, setByToken] = useState(false);

  function leaveLink() {
    setCode(null);
    go("/ask", { replace: true });
  }

  async function submit(values: Record<string, string>) {
    await api("/api/web/session", { body: code ? { ...values, code } : values });
    if (code) leaveLink();
    onDone();
  }

  return (
    <main className="sign-in">
      <div className="card stack">
        <img src={mark} alt="" width={40} height={40} />
        <h1>{code ? "Welcome to Glossa" : "Sign in to Glossa"}</h1>
        {code && <p className="muted">Choose a password for the first user, ADMIN, who administers this server.</p>}
        {location.hash === "#used" && <Notice tone="warn">That link has expired or has been used.</Notice>}
        <Form key={`${code}${byToken}`} submit={code ? "Set password and sign in" : "Sign in"} onSubmit={submit}>
          {code ? (
            <Field
              label="Password"
              name="password"
              type="password"
              autoComplete="new-password"
              hint="At least 12 characters."
              minLength={12}
              required
              autoFocus
            />
          ) : byToken ? (
            <Field label="Access token" name="token" type="password" required autoFocus />
          ) : (
            <>
              <Field label="User" name="user" autoComplete="username" required autoFocus />
              <Field label="Password" name="password" type="password" autoComplete="current-password" required />
            </>
          )}
        </Form>
        <Button kind="quiet" onClick={code ? leaveLink : () => setByToken(!byToken)}>
          {code ? "I have a user already" : byToken ? "Use a password" : "Use an access token"}
        </Button>
      </div>
    </main>
  );
}
