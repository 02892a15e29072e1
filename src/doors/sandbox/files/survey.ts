import { chmodSync, type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { homedir } from "node:os";
import { dirname, relative } from "node:path";
import { hasCode } from "../../../base/errors.ts";
import { holdsSecrets, isSecretFile } from "../../../guard/secrets/files.ts";
import { runsOutsideByName } from "../../../guard/workspace/runs-later.ts";
import { plainBytes } from "./repository.ts";

/** What a folder holds that the sandbox must not read, reach or change. Paths are byte strings: see `asBytes`. */
export interface Survey {
  readonly secrets: string[];
  readonly sockets: string[];
  /** Symbolic links among the project's own files. */
  readonly links: string[];
  /** What `git rebase --continue` would do next. */
  readonly rebasePlans: string[];
  /** Of a folder that runs outside as a whole, only the folder is listed. */
  readonly runOutside: string[];
  /** The settings and hooks of whatever git could take for a repository, and each `.git` that points elsewhere. */
  readonly runByGit: string[];
}

// A name need not be UTF-8, so paths are held here with one character for each byte.
export const asBytes = (path: string): string => Buffer.from(path).toString("latin1");
export const onDisk = (bytes: string): Buffer => Buffer.from(bytes, "latin1");
export const asText = (bytes: string): string => onDisk(bytes).toString();

/** Packages bring test keys and editors' settings, which are not the user's and which nothing acts on. */
const INSTALLED = /(?:^|\/)(?:node_modules|\.?venv|site-packages|\.git)\//;
const GIT_SETTINGS = /^(?:config|config\.worktree|commondir)$/i;
/** Gemini CLI takes its own variables from the project's `.env`. These would make it run or contact something else. */
const STEERS_A_CLIENT =
  /^\W*(?:export\s+)?(?:BASH\w*|PATH|HOME|SHELL|NODE_(?:OPTIONS|PATH|EXTRA_CA_CERTS|TLS\w+)|(?:LD|DYLD|GIT|XDG|OPENSSL|NPM_CONFIG|SLUICEGATE|SANDBOX|SEATBELT|CODE_ASSIST)_\w+|GEMINI_(?!API_KEY|MODEL)\w+|GOOGLE_\w+_URL|\w+_PROXY|EDITOR|VISUAL|BROWSER(?!=none$))\s*[=:]/im;
export const LONGEST_PATH = process.platform === "linux" ? 3500 : 700;
/** A change within the same tick of the file system's clock would not show in the folder's time. */
const SETTLED_MS = 50;

interface Listing {
  readonly changed: number;
  readonly folders: readonly string[];
  readonly found: Survey;
  /** Files whose text decides, and can change while the folder does not. */
  readonly candidates: readonly string[];
}

const nothing = (): Survey => ({ secrets: [], sockets: [], links: [], rebasePlans: [], runOutside: [], runByGit: [] });
const KINDS = Object.keys(nothing()) as (keyof Survey)[];

export const statsOf = (path: string): Stats | undefined => {
  try {
    return lstatSync(onDisk(path));
  } catch {
    return undefined;
  }
};

/** Its owner can lock a folder against us and leave it open to git. */
export const unlock = (folder: string): void => {
  const stats = statsOf(folder);
  if (stats?.isDirectory() && stats.uid === process.getuid?.()) chmodSync(onDisk(folder), stats.mode | 0o700);
};

const entriesOf = (folder: string, isUnlocked = false): Dirent[] => {
  try {
    // With "/." it also fails for a folder that can be listed but not entered.
    return readdirSync(onDisk(`${folder}/.`), { withFileTypes: true, encoding: "latin1" });
  } catch (cause) {
    if (hasCode(cause, "EACCES") && !isUnlocked) {
      unlock(folder);
      return entriesOf(folder, true);
    }
    return [];
  }
};

const steersGemini = (root: string): boolean => {
  const stats = statsOf(`${root}/.env`);
  if (stats === undefined || stats.isDirectory()) return false;
  if (![`${root}/.gemini/settings.json`, asBytes(`${homedir()}/.gemini`)].some(statsOf)) return false;
  const text = plainBytes(onDisk(`${root}/.env`))?.toString();
  return text === undefined || STEERS_A_CLIENT.test(text);
};

/** Walks a folder again and again. It reads only the folders that have changed, so most walks are quick. */
export class Surveyor {
  readonly #root: string;
  readonly #skipped: ReadonlySet<string>;
  #listings = new Map<string, Listing>();
  readonly #verdicts = new Map<string, readonly [changed: number, isSecret: boolean]>();

  constructor(root: string, skipped: readonly string[]) {
    this.#root = asBytes(root);
    this.#skipped = new Set(skipped.map(asBytes));
  }

  survey(): Survey {
    const all = nothing();
    const listings = new Map<string, Listing>();
    const folders = [this.#root];
    for (const folder of folders) {
      const stats = statsOf(folder);
      if (!stats?.isDirectory()) continue;
      const kept = this.#listings.get(folder);
      const listing = kept?.changed === stats.ctimeMs ? kept : this.#list(folder, stats.ctimeMs);
      listings.set(folder, listing);
      for (const each of listing.folders) folders.push(each);
      for (const kind of KINDS) all[kind].push(...listing.found[kind]);
      all.secrets.push(...listing.candidates.filter((path) => this.#isSecret(path)));
    }
    this.#listings = listings;
    const variables = `${this.#root}/.env`;
    if (!this.#skipped.has(variables) && steersGemini(this.#root)) all.runOutside.push(variables);
    return all;
  }

  #isSecret(path: string): boolean {
    const changed = statsOf(path)?.ctimeMs;
    if (changed === undefined) return false;
    const [when, before] = this.#verdicts.get(path) ?? [];
    const isSecret = when === changed && before !== undefined ? before : holdsSecrets(asText(path), asText(this.#root));
    if (Date.now() - changed > SETTLED_MS) this.#verdicts.set(path, [changed, isSecret]);
    return isSecret;
  }

  #list(folder: string, changed: number): Listing {
    const isSettled = Date.now() - changed > SETTLED_MS;
    const entries = entriesOf(folder);
    const has = (name: string): boolean => entries.some((entry) => entry.name.toLowerCase() === name);
    const isRepository = (has("objects") && has("refs")) || (has("head") && has("commondir"));
    const within = folder === this.#root ? "" : `${relative(this.#root, folder)}/`;
    const isOurs = !INSTALLED.test(within);
    const isListedAlready = within !== "" && runsOutsideByName(within);
    const isHooks =
      /\/hooks$/i.test(folder) && ["objects", "refs"].every((name) => statsOf(`${dirname(folder)}/${name}`));
    const [found, folders, candidates]: [Survey, string[], string[]] = [nothing(), [], []];
    for (const entry of entries) {
      const { name } = entry;
      const path = `${folder}/${name}`;
      if (this.#skipped.has(path)) continue;
      // No path reaches what lies deeper, so there is no telling what it holds.
      if (entry.isDirectory()) (path.length > LONGEST_PATH ? found.runByGit : folders).push(path);
      if (entry.isSocket()) found.sockets.push(path);
      if (name.toLowerCase() === ".git") {
        if (!entry.isDirectory()) found.runByGit.push(path);
      } else if (isHooks ? !name.endsWith(".sample") : isRepository && GIT_SETTINGS.test(name))
        found.runByGit.push(path);
      else if (isRepository && name.toLowerCase() === "hooks" && entry.isSymbolicLink()) found.runByGit.push(path);
      else if (isOurs && !isListedAlready && runsOutsideByName(within + name)) found.runOutside.push(path);
      if (isOurs && entry.isSymbolicLink()) found.links.push(path);
      if (name.toLowerCase() === "git-rebase-todo") found.rebasePlans.push(path);
      const isFile = entry.isFile() || entry.isFIFO();
      if (isOurs && isFile && (isSecretFile(within + name) || holdsSecrets(asText(path), asText(this.#root))))
        candidates.push(path);
    }
    // Whether a folder of hooks counts depends on its neighbours, so it is read each time.
    return { changed: isSettled && !/\/hooks$/i.test(folder) ? changed : Number.NaN, folders, found, candidates };
  }
}

export const surveyAll = (surveyors: readonly Surveyor[]): Survey => {
  const surveys = surveyors.map((each) => each.survey());
  const all = nothing();
  for (const kind of KINDS) all[kind].push(...new Set(surveys.flatMap((survey) => survey[kind])));
  return all;
};
