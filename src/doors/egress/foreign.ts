import { holdsCredential, namesACredential } from "../../guard/secrets/credentials.ts";
import type { Headers } from "./headers.ts";

const ALSO_A_CREDENTIAL = /(?:^|[_-])(?:auth|authentication|jwt|sig|signature|(?:access|app|private)key)(?:$|[_-])/i;
// Ordinary clients send these, and none says whose account it is.
const HARMLESS =
  /^(?:(?:x-)?idempotency-key|npm-auth-type|max_?tokens|(?:next|page|next_?page|continuation|pagination|sync)[_-]?token)$/i;

const isCredential = (name: string, value: string): boolean =>
  holdsCredential(value) || (!HARMLESS.test(name) && (namesACredential(name) || ALSO_A_CREDENTIAL.test(name)));

/** Whether a header or a query parameter could sign a request in, by its name or by the shape of its value. */
export const carriesCredential = (headers: Headers, query: string): boolean =>
  [...headers].some(([name, values]) => values.some((value) => isCredential(name, value))) ||
  [...new URLSearchParams(query.replaceAll(";", "&"))].some(([name, value]) => isCredential(name, value));
