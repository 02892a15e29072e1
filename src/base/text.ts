import { isList, isObject, type Json } from "../kernel/json.ts";

export const plural = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`;

/** A pattern that matches exactly this text, with or without the `u` flag. */
export const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** One word for a POSIX shell. */
export const shellWord = (word: string): string =>
  /^[\w@+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** The value with every string in it changed. Keys stay. */
export const mapStrings = (value: Json, change: (text: string) => string): Json => {
  if (typeof value === "string") return change(value);
  if (isList(value)) return value.map((each) => mapStrings(each, change));
  return isObject(value)
    ? Object.fromEntries(Object.entries(value).map(([key, each]) => [key, mapStrings(each, change)]))
    : value;
};
