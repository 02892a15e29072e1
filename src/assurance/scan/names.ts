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

/** One letter added, dropped or changed, or two neighbours swapped. */
export const isOneSlipFrom = (a: string, b: string): boolean => {
  if (a === b || Math.abs(a.length - b.length) > 1) return false;
  let at = 0;
  while (a[at] === b[at]) at++;
  const rest = (skipA: number, skipB: number): boolean => a.slice(at + skipA) === b.slice(at + skipB);
  return rest(1, 1) || rest(1, 0) || rest(0, 1) || (a[at] === b[at + 1] && a[at + 1] === b[at] && rest(2, 2));
};

/** Latin letters mixed with others that can pass for them, or with invisible ones. */
export const mixesScripts = (name: string): boolean =>
  /[a-z]/i.test(name) && /[\p{Script=Cyrillic}\p{Script=Greek}\p{Default_Ignorable_Code_Point}]/u.test(name);
