/** Names are in lower case, and a header that is repeated has several values. */
export type Headers = ReadonlyMap<string, readonly string[]>;

const FOR_ONE_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|expect|alt-svc)$/;
// With these, a server can act on another method, path or host than the one that was checked.
const OVERRIDES = /^(?:forwarded|x-forwarded-.*|x-(?:http-)?method(?:-override)?|x-(?:original|rewrite)-.*|x-host)$/;

export const without = (headers: Headers, isDropped: (name: string) => boolean): Headers =>
  new Map([...headers].filter(([name]) => !isDropped(name)));

/** The headers that may go on to the next hop. Some servers read "_" in a name as "-". */
export const endToEnd = (headers: NodeJS.Dict<string[]>): Headers =>
  without(new Map(Object.entries(headers).map(([name, values = []]) => [name, values])), (name) =>
    [FOR_ONE_HOP, OVERRIDES].some((pattern) => pattern.test(name.replaceAll("_", "-"))),
  );

export const flattened = (headers: Headers): string[] =>
  [...headers].flatMap(([name, values]) => values.flatMap((value) => [name, value]));
