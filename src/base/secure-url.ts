import { SluicegateError } from "./errors.ts";

/** A URL's `hostname`, which the parser has brought to one spelling, or an address to listen on. */
export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\]|::1)$/.test(host);

/** Whether a credential may be sent there: it is encrypted or stays on this machine, and holds no login of its own. */
export const isSecureUrl = (text: string): boolean => {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  return username + password === "" && (protocol === "https:" || (protocol === "http:" && isLoopback(hostname)));
};

export const SECURE_URL_HELP = "use https (or http on loopback), with no login in it";

export const secureUrl = (text: string, what = "this"): URL => {
  if (!isSecureUrl(text))
    throw new SluicegateError("input/bad-address", `${what} is not a usable URL`, SECURE_URL_HELP);
  return new URL(text);
};
