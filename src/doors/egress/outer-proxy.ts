import { hostnameOf, isLoopback, portOf } from "./target.ts";

const isExempt = (list: string, site: URL): boolean =>
  list
    .toLowerCase()
    .split(/[\s,]+/)
    .some((each) => {
      const [, name = each, port] = /^(.*?[^:]):(\d+)$/.exec(each) ?? [];
      const fits = `.${hostnameOf(site)}`.endsWith(`.${name.replace(/^\*?\./, "")}`);
      return each === "*" || (name !== "" && fits && (port === undefined || Number(port) === portOf(site)));
    });

/** The user's own proxy for a site, as the real environment names it. */
export const outerProxyFor = (site: URL, env: NodeJS.ProcessEnv): URL | undefined => {
  const variable = (name: string): string => env[name] || env[name.toUpperCase()] || "";
  const given = variable(site.protocol === "https:" ? "https_proxy" : "http_proxy") || variable("all_proxy");
  if (given === "" || isLoopback(site) || isExempt(variable("no_proxy"), site)) return undefined;
  const address = given.includes("://") ? given : `http://${given}`;
  return /^https?:/.test(address) && URL.canParse(address) ? new URL(address) : undefined;
};

export const loginFor = ({ username, password }: URL): Record<string, string> => {
  const login = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  return username === "" ? {} : { "proxy-authorization": `Basic ${login}` };
};
