// Who is signed in, and in which role. Each tab has its own role; a new one starts with the last that was chosen.

import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createContext, type ReactNode, use, useCallback, useEffect, useRef, useState } from "react";
import { api, ApiError, credentials } from "../api/http";
import { Failure, Loading } from "../ui/states";
import { toast } from "../ui/toast";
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
  /** Reads the roles anew, as grants may have changed. */
  refresh: () => void;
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
      sessionStorage.removeItem(key);
      try {
        if (text !== null) sessionStorage.setItem(key, text);
      } catch {
        toast("This text is too long to outlast a reload.");
      }
    },
    [key],
  );
  return [draft, keep];
}

export function SignedIn({ children }: { children: ReactNode }) {
  const [state, setState] = useState<Identity | Error | "out">();

  const latest = useRef(0);

  const refresh = useCallback(async () => {
    const number = ++latest.current;
    try {
      const identity = await api<Identity>(SESSION);
      if (number !== latest.current) return;
      const key = `role:${identity.user}`;
      const choices = [sessionStorage.getItem(key), localStorage.getItem(key)];
      const role = choices.find((choice) => choice && identity.roles.includes(choice)) ?? identity.role;
      sessionStorage.setItem(key, role);
      Object.assign(credentials, { csrf: identity.csrf, role });
      setState({ ...identity, role });
    } catch (error) {
      if (number !== latest.current) return;
      const out = error instanceof ApiError && error.status === 401;
      // A moment without the server does not take the page, and what was typed in it, away.
      if (!out && credentials.csrf) return toast((error as Error).message);
      Object.assign(credentials, { csrf: "", role: "" });
      setState(out ? "out" : (error as Error));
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
    takeRole(role) {
      for (const storage of [sessionStorage, localStorage]) storage.setItem(`role:${state.user}`, role);
      void refresh();
    },
    refresh: () => void refresh(),
    signOut() {
      sessionStorage.clear();
      api(SESSION, { method: "DELETE" }).then(refresh, (error: Error) => toast(`Not signed out. ${error.message}`));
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
    return new QueryClient({
      defaultOptions: { queries: { ...always, refetchOnWindowFocus: false }, mutations: always },
    });
  });
  return <QueryClientProvider client={client}>{children}</QueryClientProvider>;
}
