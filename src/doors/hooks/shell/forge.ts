import { readFileSync, statSync } from "node:fs";
import { isRealRepository, remotesOf } from "../repository.ts";
import { listing, placeOf, reading, type Step } from "../steps.ts";
import { type Parsed, type Program, picksFields, withOptions } from "./program.ts";

const READS = /^(?:pr (?:view|list|diff|checks|status)|issue (?:view|list|status)|run (?:view|list|watch)|repo view)$/;
const READ_OPTIONS = `-R: --repo: --json: -q: --jq: -L: --limit: --state: --label: --author: --branch: --head: --base:
  --workflow: --job: --search: --comments --log --log-failed --name-only --watch --exit-status`;
const POSTS = /^(?:pr|issue) (?:create|comment|edit)$/;
const POST_OPTIONS = `-R: --repo: -d --draft -f --fill -t: --title: -b: --body: -F: --body-file: -B: --base: -H: --head:
  -l: --label:`;
/** A number, a branch or a repository. With one more part it would name another host. */
const AT_THIS_HOST = /^[\w-][\w.-]*(?:\/\w[\w.-]*)?$/;
// A fixed line that the client adds. Its link carries nothing.
const SIGNATURE = /\[Claude Code\]\(https:\/\/claude\.(?:com\/claude-code|ai\/code)\)/g;

const bodyIn = ({ around, input }: Parsed, file: string): string | undefined => {
  if (file === "-") return input;
  const path = placeOf(around, file);
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : undefined;
};

/** GitHub's `gh`. Reading tells only the code host, which holds the project already, what was asked. */
export const gh: Program = ({ args: [noun, verb, ...args], ...invocation }) => {
  const { around, script } = invocation;
  const remotes = isRealRepository(around.cwd) ? remotesOf(around.cwd, "fetch") : undefined;
  const host = /^https:\/\/[^/]+\//.exec(remotes?.[0] ?? "")?.[0];
  const isRead = READS.test(`${noun} ${verb}`);
  if (remotes === undefined || host === undefined || !(isRead || POSTS.test(`${noun} ${verb}`))) return undefined;
  return withOptions(isRead ? READ_OPTIONS : POST_OPTIONS, (parsed) => {
    const [named, files] = [parsed.given("-R", "--repo"), parsed.given("-F", "--body-file")];
    const stays = (each: string): boolean => AT_THIS_HOST.test(each) || (isRead && each.startsWith(host));
    if (![...named, ...parsed.operands].every(stays) || !parsed.given("-q", "--jq").every(picksFields))
      return undefined;
    if (isRead) return [{ tool: "forge.read", args: { command: script } }];
    const reads = files.map((file) => reading(around, file));
    const bodies = reads.every(({ tool }) => tool === "file.read")
      ? files.map((file) => bodyIn(parsed, file))
      : [undefined];
    if (bodies.includes(undefined)) return undefined;
    const data = [["gh", noun, verb, ...args].join(" "), ...bodies].join("\n\n").replace(SIGNATURE, "Claude Code");
    const targets = named.length > 0 ? named.map((repository) => host + repository) : remotes;
    return [
      listing(around.cwd),
      ...reads,
      ...targets.map((remote): Step => ({ tool: "forge.post", args: { remote, data } })),
    ];
  })({ ...invocation, args });
};
