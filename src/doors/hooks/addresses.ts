import { commandsOf } from "./script-words.ts";

export interface Address {
  readonly url: string;
  readonly method: string;
}

const IMPLIED: readonly (readonly [option: RegExp, method: string])[] = [
  [/^(?:-[a-zA-Z]*I[a-zA-Z]*|--head|--spider)$/, "HEAD"],
  [/^(?:-[sSLfi]*G|--get)$/, "GET"],
  [/^-[sSLfi]*T|^--upload-file/, "PUT"],
  [/^-[sSLfi]*[dF]|^--(?:data|form|json|post-)/, "POST"],
];
/** After these an address is data, and is not fetched. */
const TAKES_A_VALUE = /^(?:-[deHxA]|--(?:data[\w-]*|referer|header|proxy|json|user-agent|post-data))$/;

const addressesOf = (words: readonly string[]): Address[] => {
  const at = words.findIndex((word) => /^(?:.*\/)?(?:curl|wget)$/.test(word));
  if (at < 0) return [];
  const args = words.slice(at + 1);
  const options = words[at]?.endsWith("wget") ? args.filter((arg) => arg.startsWith("--")) : args;
  const stated = /(?:^|\0)(?:-[sSLfi]*X|--request|--method)[\0=]?(\w+)/.exec(args.join("\0"))?.[1]?.toUpperCase();
  const method = stated ?? IMPLIED.find(([option]) => options.some((arg) => option.test(arg)))?.[1] ?? "GET";
  return args
    .filter(
      (arg, index) => /^https?:\/\//i.test(arg) && URL.canParse(arg) && !TAKES_A_VALUE.test(args[index - 1] ?? ""),
    )
    .map((url) => ({ url, method }));
};

/** The addresses that a script spells out for `curl` or `wget`. A hint for asking early: it can miss any request. */
export const addressesIn = (command: string): Address[] => {
  const found = /curl|wget/.test(command) ? commandsOf(command).flatMap(addressesOf) : [];
  return [...new Map(found.map((each) => [`${each.method} ${each.url}`, each])).values()];
};
