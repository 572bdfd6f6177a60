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
