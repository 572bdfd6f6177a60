import { useIsFetching } from "@tanstack/react-query";
import { BookOpen, Bot, Database, LogOut, MessageSquare, Moon, Settings, ShieldCheck, Sun } from "lucide-react";
import { Component, lazy, type ReactNode, Suspense, useEffect } from "react";
import { Link, Redirect, useLocation } from "wouter";
import { IconButton } from "../ui/controls";
import { Failure, Loading, NoSuchPage } from "../ui/states";
import { Toasts } from "../ui/toast";
import mark from "./mark.svg";
import { useSession } from "./session";
import { toggleTheme, useTheme } from "./theme";

const SECTIONS = [
  { path: "/ask", label: "Ask", Icon: MessageSquare, Pages: lazy(() => import("../pages/ask")) },
  { path: "/ontology", label: "Ontology", Icon: BookOpen, Pages: lazy(() => import("../pages/ontology")) },
  { path: "/data", label: "Data", Icon: Database, Pages: lazy(() => import("../pages/data")) },
  { path: "/agents", label: "Agents", Icon: Bot, Pages: lazy(() => import("../pages/agents")) },
  { path: "/admin", label: "Admin", Icon: Settings, Pages: lazy(() => import("../pages/admin")) },
];

function searchOnSlash(event: KeyboardEvent) {
  if (event.key !== "/" || event.ctrlKey || event.metaKey) return;
  if ((event.target as Element).closest("input, textarea, [contenteditable], dialog")) return;
  const box = document.querySelector<HTMLElement>("main [type=search], main textarea[role=combobox]");
  if (!box) return;
  event.preventDefault();
  box.focus();
}

// A list keeps its rows while others load, so something must say that they are not the last word.
const Fetching = () => useIsFetching() > 0 && <div className="fetching" />;

export function Shell() {
  const [location] = useLocation();
  const section = SECTIONS.find(({ path }) => `${location}/`.startsWith(`${path}/`));
  useEffect(() => {
    addEventListener("keydown", searchOnSlash);
    return () => removeEventListener("keydown", searchOnSlash);
  }, []);
  if (location === "/") return <Redirect to="/ask" replace />;
  return (
    <div className="shell">
      <a className="skip button" href="#main">
        Skip to the page
      </a>
      <Link className="brand" href="/ask" aria-label="Glossa">
        <img src={mark} alt="" width={24} height={24} />
        <span>Glossa</span>
      </Link>
      <nav className="sections" aria-label="Sections">
        {SECTIONS.map(({ path, label, Icon }) => (
          <Link key={path} href={path} aria-current={section?.path === path ? "page" : undefined}>
            <Icon />
            {label}
          </Link>
        ))}
      </nav>
      <Account />
      <main id="main" tabIndex={-1}>
        <Boundary key={section?.path} location={location}>
          <Suspense fallback={<Loading />}>{section ? <section.Pages /> : <NoSuchPage />}</Suspense>
        </Boundary>
      </main>
      <Fetching />
      <Toasts />
    </div>
  );
}

function Account() {
  const { user, role, roles, takeRole, refresh, signOut } = useSession();
  const dark = useTheme() === "dark";
  return (
    <div className="account">
      <label className="role" title="The role in use" onPointerEnter={refresh} onFocus={refresh}>
        <ShieldCheck />
        <select aria-label="Role in use" value={role} onChange={(event) => takeRole(event.target.value)}>
          {roles.map((name) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <div className="row tight">
        <span className="user truncate grow" title={user}>
          {user}
        </span>
        <IconButton icon={dark ? Sun : Moon} label={dark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
        <IconButton icon={LogOut} label="Sign out" onClick={signOut} />
      </div>
    </div>
  );
}

// A page that fails to load or draw leaves the navigation working.
class Boundary extends Component<{ location: string; children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  componentDidUpdate(before: { location: string }) {
    if (this.state.error && before.location !== this.props.location) this.setState({ error: undefined });
  }

  render() {
    const { error } = this.state;
    return error ? <Failure error={error} retry={() => location.reload()} /> : this.props.children;
  }
}
