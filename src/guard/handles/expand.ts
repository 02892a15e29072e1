import { SluicegateError } from "../../base/errors.ts";
import type { Json } from "../../kernel/json.ts";
import { childrenOf, isList, isObject, scalarsIn } from "../../kernel/json.ts";
import type { Label } from "../../kernel/label.ts";
import { isTrusted, joinAll, uncalledFor } from "../../kernel/label.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import type { Hidden } from "./rows.ts";
import { findHidden, HANDLE_ID, textOfValue, unknownHandle } from "./rows.ts";

/** `{{h_…}}`, or a part of one: `{{h_….items.0.title}}`. */
const REFERENCE = new RegExp(`\\{\\{(${HANDLE_ID.source})((?:\\.[^.{}]{1,200}){0,16})\\}\\}`, "g");
const MAX_EXPANDED_LENGTH = 20_000_000;

interface Expanded<T> {
  readonly value: T;
  readonly label: Label;
}

/** Puts values in place of handles, in one pass: a handle's name inside a value stays text, and so fetches nothing. */
export const expand = async (
  rows: ConversationRows,
  given: Json,
  unknown: "fails" | "stays" = "fails",
): Promise<Expanded<Json>> => {
  const texts = scalarsIn(given).filter((each) => typeof each === "string");
  const found = new Map<string, Hidden>();
  for (const [, id = ""] of texts.flatMap((text) => [...text.matchAll(REFERENCE)])) {
    const hidden = found.get(id) ?? (await findHidden(rows, id));
    if (hidden !== undefined) found.set(id, hidden);
    else if (unknown === "fails") throw unknownHandle();
  }
  let length = 0;
  // A missing part is null and not an error, as an error would tell the model what the value holds.
  const resolve = (id: string, path: string): Json => {
    if (!found.has(id)) return `{{${id}${path}}}`;
    const part = path
      .split(".")
      .slice(1)
      .reduce<Json>(
        (value, key) => childrenOf(value).find(([each]) => String(each) === key)?.[1] ?? null,
        found.get(id)?.value ?? null,
      );
    length += textOfValue(part).length;
    if (length > MAX_EXPANDED_LENGTH)
      throw new SluicegateError(
        "input/too-large",
        "these handles stand for more than 20,000,000 characters",
        "pass fewer",
      );
    return part;
  };
  const substitute = (value: Json): Json => {
    if (isList(value)) return value.map(substitute);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, substitute(child)]));
    if (typeof value !== "string") return value;
    const [first] = value.matchAll(REFERENCE);
    if (first?.[0] === value) return resolve(first[1] ?? "", first[2] ?? "");
    return value.replace(REFERENCE, (_whole, id, path) => textOfValue(resolve(id, path)));
  };
  // As with what the model has read, a hijacker may not spend an earlier request's data on this one's names.
  const isStale = ({ request }: Hidden): boolean => request !== rows.state.requests && !isTrusted(rows.state.label);
  return {
    value: found.size === 0 ? given : substitute(given),
    label: joinAll([...found.values()].map((each) => (isStale(each) ? uncalledFor(each.label) : each.label))),
  };
};
