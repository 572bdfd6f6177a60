/** "1234567.50" as "1,234,567.50", digit for digit. */
export const grouped = (number: string | number) =>
  String(number).replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${grouped(count)} ${count === 1 ? one : many}`;

const DATE_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** An ISO time, or milliseconds, in the reader's zone. Text without a zone is taken as UTC. */
export function dateTime(time: string | number | null | undefined): string {
  if (!time) return "";
  const date = new Date(
    typeof time === "string" && /^[\d-]+[ T][\d:.]+$/.test(time) ? `${time.replace(" ", "T")}Z` : time,
  );
  return Number.isNaN(date.getTime()) ? String(time) : DATE_TIME.format(date);
}

export const duration = (milliseconds: number) =>
  milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;

const SMALL = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });
const LARGE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const PERCENT = new Intl.NumberFormat("en-US", { style: "percent", maximumSignificantDigits: 4 });

/** A measure, for reading: exact up to four decimals, and rounded past that. */
export function figure(text: string, asPercent = false): string {
  const number = Number(text);
  if (!Number.isFinite(number)) return text;
  if (asPercent) return PERCENT.format(number);
  if (/^-?\d+(\.\d{1,4})?$/.test(text)) return grouped(text);
  return (Math.abs(number) < 1000 ? SMALL : LARGE).format(text as `${number}`);
}

/** JSON laid out for reading, and any other text as it is. */
export function indented(text: string) {
  try {
    // A number may have more digits than JavaScript keeps.
    return /^\s*[[{]/.test(text) && !/[\d.]{16}/.test(text) ? JSON.stringify(JSON.parse(text), null, 2) : text;
  } catch {
    return text;
  }
}
