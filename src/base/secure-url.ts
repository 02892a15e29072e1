/** A URL's `hostname`, which the parser has brought to one spelling, or an address to listen on. */
export const isLoopback = (host: string): boolean => /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\]|::1)$/.test(host);

/** Whether a credential may be sent there: it is encrypted or stays on this machine, and holds no login of its own. */
export const isSecureUrl = (text: string): boolean => {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  return username + password === "" && (protocol === "https:" || (protocol === "http:" && isLoopback(hostname)));
};
