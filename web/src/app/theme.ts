// Light or dark: the system's choice until the user makes one.

import { useSyncExternalStore } from "react";

const system = matchMedia("(prefers-color-scheme: dark)");
const listeners = new Set<() => void>();
const current = () => localStorage.getItem("theme") ?? (system.matches ? "dark" : "light");

function apply() {
  document.documentElement.dataset.theme = current();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

system.addEventListener("change", apply);
apply();

export const useTheme = () => useSyncExternalStore(subscribe, current);

export function toggleTheme() {
  localStorage.setItem("theme", current() === "dark" ? "light" : "dark");
  apply();
}

export const isPhone = () => matchMedia("(max-width: 720px)").matches;
