// A request or a reply is read as far as the guard needs it, and the rest is kept as it came.

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export const listOf = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(fieldsOf) : []);

export const textOf = (value: unknown): string => (typeof value === "string" ? value : "");

/** Token counts of two replies, added up. With a `sign` of -1, the second is taken from the first. */
export const addedUp = (a: unknown, b: unknown, sign = 1): unknown => {
  if (typeof a === "number" && typeof b === "number") return a + sign * b;
  if (!isFields(a) || !isFields(b)) return b ?? a;
  return Object.fromEntries(Object.keys({ ...a, ...b }).map((key) => [key, addedUp(a[key], b[key], sign)]));
};
