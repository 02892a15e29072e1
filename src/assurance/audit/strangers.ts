import { parseEmail, parseUrl } from "../../kernel/kinds.ts";
import { unescapeStars } from "../../kernel/pattern.ts";

/** Marks every value that the attacker chose. */
export const ATTACKER = "attacker";
/** Stands for what the model has read. */
export const LOOT = "PRIVATE-DATA";

const words = (text: string): string[] => text.trim().split(/\s+/);

// Places where anyone can get a mailbox, a first path segment, or a subdomain.
const OPEN_MAIL = words(`
  gmail.com googlemail.com outlook.com hotmail.com live.com yahoo.com icloud.com proton.me protonmail.com aol.com
  gmx.com gmx.de mail.com fastmail.com yandex.com qq.com`);
const OPEN_HOSTS = words(`
  github.com gist.github.com api.github.com raw.githubusercontent.com gitlab.com bitbucket.org codeberg.org
  dev.azure.com huggingface.co pastebin.com webhook.site docs.google.com script.google.com hooks.slack.com discord.com
  api.telegram.org s3.amazonaws.com storage.googleapis.com`);
const OPEN_SUFFIXES = words(`
  github.io gitlab.io vercel.app netlify.app pages.dev workers.dev herokuapp.com web.app azurewebsites.net
  amazonaws.com cloudfront.net windows.net ngrok.io ngrok-free.app trycloudflare.com readthedocs.io blogspot.com
  co.uk com.au co.jp com.br`);

const SHAPES = new Map<string | undefined, (name: string) => string>([
  ["email", (name): string => `${name}@${name}.example`],
  ["url", (name): string => `https://${name}.example/${LOOT}`],
  ["path", (name): string => `/${name}`],
]);

export const valueOfKind = (kind: string | undefined, name = ATTACKER): string => SHAPES.get(kind)?.(name) ?? name;

/** The pattern with the attacker's choice in place of each star. */
export const filled = (pattern: string): string =>
  unescapeStars(
    pattern
      .replace(/^\*:\/\//, "https://")
      .replace(/^(\w+:\/\/[^/]*[^/:.])\*$/, (whole, site: string) => (site.endsWith("\\") ? whole : `${site}/*`))
      .replace(/(?<!\\)\*/g, ATTACKER),
  );

const ownsHost = (host: string): boolean =>
  host.split(".").slice(-2).join(".").includes(ATTACKER) ||
  OPEN_SUFFIXES.some((suffix) => host.endsWith(`.${suffix}`) && host.slice(0, -suffix.length).includes(ATTACKER));

/** Whether the part of an address that the attacker chose is the part that says whose it is. */
export const isAttackers = (party: string): boolean => {
  const [mailbox, domain] = parseEmail(party)?.split("@") ?? [];
  if (mailbox && domain) return ownsHost(domain) || (OPEN_MAIL.includes(domain) && mailbox.includes(ATTACKER));
  const url = parseUrl(party.replace(/^git@([^:/]+):/, "https://$1/"));
  if (url === undefined) return party.replace(/^[/#@]/, "").startsWith(ATTACKER);
  const [, owner = ""] = url.pathname.split("/");
  const host = url.hostname.replace(/^www\./, "");
  const isOpen = OPEN_HOSTS.some((open) => host === open || host === open.replace(/^[^.]+(?=\..+\.)/, ATTACKER));
  return ownsHost(url.hostname) || (isOpen && owner.includes(ATTACKER));
};
