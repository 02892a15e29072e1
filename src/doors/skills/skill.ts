import { SluicegateError } from "../../base/errors.ts";
import type { DelegateOptions } from "../../guard/agents/delegation.ts";
import type { Conversation, Worker } from "../../guard/conversation.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Manifest } from "../../guard/supply/manifest.ts";
import type { Provenance } from "../../guard/supply/provenance.ts";
import { grantsFor, interpretersOf, SCRIPT_TOOL, type ToolMap } from "./grants.ts";
import { runInSandbox, type ScriptResult } from "./script.ts";

export interface Loaded {
  readonly folder: string;
  readonly provenance: Provenance;
  readonly manifest: Manifest;
  /** The bytes that were verified. The folder is never read again. */
  readonly files: ReadonlyMap<string, Buffer>;
  readonly policy: Policy;
  readonly policyFile: string;
  readonly tools: ToolMap;
}

/** A worker, less its token: the skill chose those grants, and a tool server would take them for the user's. */
export interface SkillRun extends Omit<Worker, "token"> {
  /** The body of SKILL.md, for the worker's model. */
  readonly instructions: string;
  readonly files: readonly string[];
  /** The entries of `allowed-tools` that grant nothing. */
  readonly ignored: readonly string[];
  read(file: string): Promise<string>;
  /** A guarded call to `skill_script`. Throws a `Refusal` unless the skill declares it and the rules allow it. */
  runScript(script: string, args?: readonly string[]): Promise<ScriptResult>;
}

/** Its words are given out only to a conversation, so that none can reach a model unlabelled. */
export class Skill {
  readonly folder: string;
  readonly provenance: Provenance;
  readonly #loaded: Loaded;
  readonly #trusted: boolean;

  constructor(loaded: Loaded) {
    this.folder = loaded.folder;
    this.provenance = loaded.provenance;
    this.#loaded = loaded;
    this.#trusted = loaded.provenance.state === "pinned" || loaded.provenance.state === "signed";
  }

  get #label(): string {
    return `skill ${this.provenance.sha256.slice(0, 12)}`;
  }

  async #show(conversation: Conversation, texts: readonly string[]): Promise<void> {
    if (!this.#trusted) await conversation.sawUntrusted(`the unpinned ${this.#label}`, texts);
  }

  #bytesOf(file: string): Buffer {
    const bytes = this.#loaded.files.get(file);
    if (bytes) return bytes;
    throw new SluicegateError("input/missing-file", "the skill has no such file", "give a path from its `files`");
  }

  /** For the list of skills in a prompt. */
  async describeTo(conversation: Conversation): Promise<{ name: string; description: string }> {
    const { name, description } = this.#loaded.manifest;
    await this.#show(conversation, [name, description]);
    return { name, description };
  }

  /** Delegates a task to a worker that may call only what the skill declares, and no more than its parent may. */
  async start(parent: Conversation, options: Pick<DelegateOptions, "task" | "expires">): Promise<SkillRun> {
    const { instructions, allowedTools } = this.#loaded.manifest;
    const files = [...this.#loaded.files.keys()];
    const { grants, ignored } = grantsFor(allowedTools, files, this.#loaded.tools);
    // The instructions stay out of the task, where a handle that they name would be filled in.
    const { token: _token, ...worker } = await parent.delegate({ ...options, grants, subject: this.#label });
    await this.#show(worker.conversation, [instructions]);
    return {
      ...worker,
      instructions,
      files,
      ignored,
      read: async (file): Promise<string> => {
        const text = this.#bytesOf(file).toString();
        await this.#show(worker.conversation, [text]);
        return text;
      },
      runScript: (script, args = []): Promise<ScriptResult> => this.#run(worker.conversation, script, args),
    };
  }

  async #run(conversation: Conversation, script: string, args: readonly string[]): Promise<ScriptResult> {
    const { policy, policyFile, files } = this.#loaded;
    this.#bytesOf(script);
    const [program] = interpretersOf(script);
    if (program === undefined)
      throw new SluicegateError(
        "input/wrong-format",
        "this file is not a script",
        "give one that ends in .py, .sh, .js, .mjs or .cjs",
      );
    return conversation.call(SCRIPT_TOOL, { script, args }, (checked) =>
      runInSandbox(policy, policyFile, {
        ...checked,
        program,
        files: [...files].map(([name, bytes]) => [name, bytes.toString("base64")]),
      }),
    );
  }
}
