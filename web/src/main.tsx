import "./styles/tokens.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/controls.css";
import "./styles/content.css";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { SignedIn } from "./app/session";
import { Shell } from "./app/Shell";

createRoot(document.getElementById("root") as HTMLElement).render(
  <Router base="/app">
    <SignedIn>
      <Shell />
    </SignedIn>
  </Router>,
);
