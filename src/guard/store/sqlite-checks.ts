import { hash } from "node:crypto";

// SQLite does not notice a changed byte within a row, nor a row that damage has put out of reach.

const digest = (text: string): number => Number.parseInt(hash("sha256", text).slice(0, 12), 16);

/** Kept in each row. It finds accidents, not someone who can write to the file. */
export const checksum = (scope: string, key: string, value: string): number => digest(`${scope}\0${key}\0${value}`);

const RESTRAINING = /^(?:state$|revoked|(?:store|writer|spent|worker|opened)\/)/;

/** A row whose absence would allow more, such as a label or a count of uses. A second table says that it exists. */
export const isWitnessed = (scope: string, key: string): boolean =>
  scope === "home" || scope === "frozen" || scope === "clock" || RESTRAINING.test(key);

export const witnessOf = (scope: string, key: string): string => hash("sha256", `${scope}\0${key}`).slice(0, 20);
