import { readingsOf } from "../../guard/detectors/unmask.ts";

const MAX_NAME = 256;

/** Names with one skeleton look the same at a glance. */
export const skeletonOf = (name: string): string =>
  (readingsOf(name.slice(0, MAX_NAME))[0] ?? "")
    .split("\n", 1)
    .join("")
    .replaceAll("rn", "m")
    .replace(/[1i]/g, "l")
    .replaceAll("0", "o")
    .replace(/[-_. ]/g, "");

/** Latin letters mixed with others that can pass for them, or with invisible ones. */
export const mixesScripts = (name: string): boolean =>
  /[a-z]/i.test(name) && /[\p{Script=Cyrillic}\p{Script=Greek}\p{Default_Ignorable_Code_Point}]/u.test(name);
