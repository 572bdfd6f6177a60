// The names of objects, as stored and as SQL spells them.

export const quoted = (part: string) => `"${part.replaceAll('"', '""')}"`;

/** Stored parts as one name, such as ALDER.SALES."My view": for URLs, routes and people. */
export const fullName = (...parts: string[]) =>
  parts.map((part) => (/^[A-Z_][A-Z0-9_$]*$/.test(part) ? part : quoted(part))).join(".");

/** The stored form of a name that someone typed: a plain word is folded to upper case, and anything else is kept. */
export function storedName(typed: string): string {
  const text = typed.trim();
  if (/^".*"$/s.test(text)) return text.slice(1, -1).replaceAll('""', '"');
  return /^[A-Za-z_][\w$]*$/.test(text) ? text.toUpperCase() : text;
}

/** The stored parts of a dotted name. */
export const nameParts = (name: string) => (name.match(/\s*"(?:[^"]|"")*"\s*(?=\.|$)|[^.]+/g) ?? []).map(storedName);

/** NET_REVENUE as "Net revenue". */
export function spoken(name: string): string {
  if (/[a-z]/.test(name) && /[A-Z ]/.test(name)) return name;
  const words = name.replaceAll("_", " ").toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
