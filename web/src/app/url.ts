// What a page shows is in its URL. Names go in the query, where any character survives.

import { navigate, useSearch } from "wouter/use-browser-location";

type Parameters = Record<string, string | number | null | undefined>;

/** href("/data/view", { name }) for a Link or a route. Empty parameters are left out. */
export function href(path: string, parameters: Parameters = {}): string {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  const query = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return query ? `${path}?${query}` : path;
}

/** Changes some of the page's parameters, without a new entry in the history unless `push`. */
export function setParameters(changes: Parameters, { push = false } = {}) {
  const current = Object.fromEntries(new URLSearchParams(location.search));
  navigate(href(location.pathname, { ...current, ...changes }), { replace: !push });
}

/** Like useState, for one parameter of the URL. */
export function useParameter(key: string, otherwise = ""): [string, (value: string) => void] {
  const value = new URLSearchParams(useSearch()).get(key) ?? otherwise;
  return [value, (next) => setParameters({ [key]: next === otherwise ? "" : next })];
}

/** Opens another page of the app. */
export const go = (to: string, options?: { replace: boolean }) => navigate(`/app${to}`, options);
