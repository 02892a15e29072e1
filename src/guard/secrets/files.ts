import { type JsonObject, textsIn } from "../../kernel/json.ts";

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?!.*\.(?:example|sample|template|dist)$)(?:rc|[.*?[][^/]*)?|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|claude\.json|credentials\.json)|id_(?:rsa|ed25519|ecdsa|dsa)|[^/]*\.(?:pem|key|p12|pfx|tfvars|tfstate)|etc\/shadow)$|(?:^|\/)(?:\.(?:ssh|aws|gnupg|kube|docker|azure)|\.config\/(?:gh|gcloud)|\.codex\/auth\.json|\.gemini\/oauth_creds\.json|keychains)(?:\/|$)/;

const NAMES_A_FILE = /^(?:(?:file_?)?paths?|filename|source|destination)$/i;

/** `.env`, keys and logins, by name alone. */
export const isSecretFile = (path: string): boolean => SECRET_FILE.test(path.replaceAll("\\", "/").toLowerCase());

/** The arguments of a server's tool that are paths, to judge by their names. */
export const filesNamedIn = (args: JsonObject): string[] =>
  Object.entries(args).flatMap(([name, value]) => (NAMES_A_FILE.test(name) ? textsIn(value) : []));
