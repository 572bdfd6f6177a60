// Who is signed in, and in which role. Each tab has its own role; a new one starts with the last that was chosen.

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useCallback, useEffect, useState } from "react";
import { api, ApiError, credentials } from "../api/http";
import { Failure, Loading } from "../ui/states";
import { SignIn } from "./SignIn";

interface Identity {
  user: string;
  role: string;
  /** Those that the user may take. */
  roles: string[];
  csrf: string;
}

interface Session extends Identity {
  takeRole: (role: string) => void;
  signOut: () => void;
}

const SESSION = "/api/web/session";
const Context = createContext<Session | null>(null);

export const useSession = () => use(Context) as Session;

/** Text that is not saved yet, or null. It outlasts a reload and a change of page or role, and ends with the tab or on signing out. */
export function useDraft(name: string): [string | null, (text: string | null) => void] {
  const key = `draft:${useSession().user}:${name}`;
  const [draft, setDraft] = useState(() => sessionStorage.getItem(key));
  const keep = useCallback(
    (text: string | null) => {
      setDraft(text);
      if (text === null) sessionStorage.removeItem(key);
      else sessionStorage.setItem(key, text);
    },
    [key],
  );
  return [draft, keep];
}

export function SignedIn({ children }: { children: ReactNode }) {
  const [state, setState] = useState<Identity | Error | "out">();

  const refresh = useCallback(async (wanted?: string) => {
    try {
      const identity = await api<Identity>(SESSION);
      const key = `role:${identity.user}`;
      const choices = [wanted, sessionStorage.getItem(key), localStorage.getItem(key)];
      const role = choices.find((choice) => choice && identity.roles.includes(choice)) ?? identity.role;
      sessionStorage.setItem(key, role);
      if (wanted) localStorage.setItem(key, role);
      Object.assign(credentials, { csrf: identity.csrf, role });
      setState({ ...identity, role });
    } catch (error) {
      Object.assign(credentials, { csrf: "", role: "" });
      setState(error instanceof ApiError && error.status === 401 ? "out" : (error as Error));
    }
  }, []);

  useEffect(() => {
    const look = () => void refresh();
    credentials.refused = () => {
      credentials.csrf = "";
      look();
    };
    look();
  }, [refresh]);

  if (state === undefined) return <Loading />;
  if (state === "out") return <SignIn onDone={() => void refresh()} />;
  if (state instanceof Error) return <Failure error={state} retry={() => void refresh()} />;
  const session: Session = {
    ...state,
    takeRole: (role) => void refresh(role),
    signOut() {
      sessionStorage.clear();
      void api(SESSION, { method: "DELETE" }).finally(() => refresh());
    },
  };
  return (
    <Context value={session}>
      <Cache key={`${state.user}\n${state.role}`}>{children}</Cache>
    </Context>
  );
}

// Nothing that one role has read is shown to the next.
function Cache({ children }: { children: ReactNode }) {
  const [client] = useState(() => {
    const always = { retry: false, networkMode: "always" } as const;
    return new QueryClient({ defaultOptions: { queries: always, mutations: always } });
  });
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
