import { isRealRepository, remotesOf } from "../repository.ts";
import { listing, type Step } from "../steps.ts";
import { argumentsOf, type Program } from "./program.ts";

const READS = /^(?:pr (?:view|list|diff|checks|status)|issue (?:view|list|status)|run (?:view|list|watch)|repo view)$/;
const POSTS = /^(?:pr|issue) (?:create|comment|edit)$/;
const POST_OPTIONS = "d f draft fill t= title= b= body= B= base= H= head= l= label= R= repo=";
// A fixed line that the client adds. Its link carries nothing.
const SIGNATURE = /\[Claude Code\]\(https:\/\/claude\.(?:com\/claude-code|ai\/code)\)/g;

/** GitHub's `gh`. Reading tells only the code host, which holds the project already, what was asked. */
export const gh: Program = ({ args: [noun, verb, ...args], around, script }) => {
  const remotes = isRealRepository(around.cwd) ? remotesOf(around.cwd, "fetch") : undefined;
  const host = /^https:\/\/[^/]+\//.exec(remotes?.[0] ?? "")?.[0];
  if (remotes === undefined || host === undefined) return undefined;
  if (READS.test(`${noun} ${verb}`)) {
    const mayLeave = (arg: string): boolean =>
      ((arg.split("/").length > 2 || (arg.includes("@") && arg.includes(":"))) && !arg.startsWith(host)) ||
      /^-\w*w|^--web|env\b|\$ENV/.test(arg);
    return args.some(mayLeave) ? undefined : [{ tool: "forge.read", args: { command: script } }];
  }
  const parsed = POSTS.test(`${noun} ${verb}`) ? argumentsOf(args, POST_OPTIONS) : undefined;
  if (parsed === undefined || !parsed.operands.every((operand) => /^\d+$/.test(operand))) return undefined;
  const named = parsed.given("R", "repo");
  if (!named.every((repository) => /^[\w-]+\/\w[\w.-]*$/.test(repository))) return undefined;
  const data = ["gh", noun, verb, ...args].join(" ").replace(SIGNATURE, "Claude Code");
  const posts = (named.length > 0 ? named.map((repository) => host + repository) : remotes).map(
    (remote): Step => ({ tool: "forge.post", args: { remote, data } }),
  );
  return [listing(around.cwd), ...posts];
};
