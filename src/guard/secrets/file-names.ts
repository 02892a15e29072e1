import type { SettingsFormat } from "./settings-files.ts";

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

const BACKUP = /(?:~|[._-](?:bak|backup|old|orig|save|copy|swp|\d+))+$/;
const EXAMPLE =
  /[._-](?:example|sample|template|tmpl|dist)(?:\.(?:json|ya?ml|toml|env|tfvars))?$|^(?:example|sample|template)\.env$/;
const ENV_FILE = /^\.env(?:rc)?(?:[._*?[-].*)?$|\.env$|^\.(?:dev\.vars(?:\..*)?|flaskenv|secrets)$/;

const SECRET_NAME = anyOf(
  ENV_FILE,
  /^[._](?:netrc|npmrc|pypirc|pgpass|git-credentials|htpasswd|s3cfg|boto|dockercfg|my\.cnf|terraformrc|claude\.json)$/,
  /^\.[\w-]*(?:[_-]token|[_-]pass(?:word)?)(?:\.txt)?$|^\.token$/,
  /^\.?credentials$|^\.?(?:credentials|secrets?)(?:\.[\w-]+)?\.(?:json|ya?ml|toml|ini|txt|properties)$/,
  /^(?:client_secret.*|service[_-]?account(?:[_-]?key)?|application_default_credentials)\.json$/,
  /^id_(?:rsa|ed25519|ecdsa|dsa)(?:[_-][\w-]*)?$|^kubeconfig$/,
  /\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|kubeconfig|tfstate|tfvars(?:\.json)?)$/,
);

const LOGIN_FOLDER =
  /(?:^|\/)(?:\.(?:ssh|aws|gnupg|kube|docker|azure|password-store)|\.config\/(?:gh|gcloud|glab-cli|rclone|sops)|keychains|keyrings)(?:\/|$)/;
const LOGIN_FILE =
  /(?:^|\/)(?:etc\/shadow|\.(?:codex|composer)\/auth\.json|\.gemini\/oauth_creds\.json|\.m2\/settings\.xml)$/;

/** Code, prose, lock files and media. A token in one is taken for a sample, since hiding it would break the project. */
const NEVER_SECRET = anyOf(
  /\.(?:[cm]?[jt]sx?|pyi?|pyc|go|rs|rb|php|java|kts?|scala|swift|cs|[ch]|[ch]pp|cc|mm?|dart|exs?|lua|zig|sql|proto|vue|svelte|astro)$/,
  /\.(?:mdx?|rst|adoc|html?|s?css|less|snap|map|lock|sum|diff|patch|svg|png|jpe?g|gif|webp|ico|woff2?|ttf|pdf|wasm|o|d|a|so|rlib|rmeta|class)$/,
  /^(?:package-lock\.json|pnpm-lock\.yaml|dockerfile|makefile)$/,
);

const SAMPLES_FOLDER = /(?:^|\/)(?:tests?|__tests__|spec|testdata|_*fixtures_*|_*mocks_*|docs?|examples?)\//;

const normal = (path: string): string => path.replaceAll("\\", "/").toLowerCase();
const fullNameOf = (path: string): string => normal(path).replace(/^.*\//s, "").slice(-255);
/** A backup holds what its original held. */
const nameOf = (path: string): string => fullNameOf(path).replace(BACKUP, "");

export const isExampleFile = (path: string): boolean => EXAMPLE.test(nameOf(path));

export const isInLoginFolder = (path: string): boolean => LOGIN_FOLDER.test(normal(path));

export const hasSecretName = (path: string): boolean =>
  !isExampleFile(path) && (SECRET_NAME.test(nameOf(path)) || LOGIN_FILE.test(normal(path)));

/** `.env`, keys and logins, by name alone. For a file on this machine, `holdsSecrets` knows better. */
export const isSecretFile = (path: string): boolean => hasSecretName(path) || isInLoginFolder(path);

export const isCodeOrProse = (path: string): boolean => NEVER_SECRET.test(fullNameOf(path));

export const isAmongSamples = (path: string): boolean => SAMPLES_FOLDER.test(normal(path));

export const formatOf = (path: string): SettingsFormat | undefined => {
  if (ENV_FILE.test(nameOf(path))) return "env";
  if (/^\.?npmrc$/.test(nameOf(path))) return "npmrc";
  return /(?:^|\/)(?:\.gitconfig|(?:[^/]*\.git\/(?:(?:modules|worktrees)\/.*\/)?|\.config\/git\/)config(?:\.worktree)?)$/.test(
    normal(path),
  )
    ? "git"
    : undefined;
};
