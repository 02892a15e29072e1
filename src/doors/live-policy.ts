import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { messageOf, SluicegateError } from "../base/errors.ts";
import { stableJson } from "../base/values.ts";
import { loadPolicy, type Policy } from "../guard/policy/policy.ts";

/** File times are coarse, so a file this new may change again and keep its time. */
const SETTLING_MS = 2000;

/** A guard is built around these, so it cannot take new ones. */
const fixedPartOf = ({ name, detectors, project }: Policy): string => stableJson([name, detectors, project]);

/** The policy as its file has it now. Each look costs one `stat`. */
export class LivePolicy {
  readonly #first: Policy;
  readonly #warn: (text: string) => void;
  #policy: Policy;
  #problem: string | undefined;
  #stamp: string | undefined;
  #digest: string | undefined;

  constructor(first: Policy, warn: (text: string) => void) {
    this.#first = first;
    this.#policy = first;
    this.#warn = warn;
    this.#refresh();
  }

  /** While the file does not load, this is a policy that denies every call. */
  current(): Policy {
    this.#refresh();
    return this.#policy;
  }

  /** Changes with the file's text. Throws, with the reason, while the file does not load. */
  version(): string {
    this.#refresh();
    if (this.#problem !== undefined) throw new SluicegateError("policy/invalid", this.#problem);
    return this.#digest ?? "";
  }

  #refresh(): void {
    const { file } = this.#first;
    if (file === undefined) return;
    try {
      const { ino, size, ctimeMs } = statSync(file);
      const stamp = `${ino} ${size} ${ctimeMs}`;
      if (stamp === this.#stamp) return;
      this.#stamp = Date.now() - ctimeMs > SETTLING_MS ? stamp : undefined;
      const [before, now] = [this.#digest, hash("sha256", readFileSync(file))];
      if (now === before) return;
      this.#digest = now;
      this.#accept(loadPolicy(file), before !== undefined);
    } catch (error) {
      // A file that could not be read at all is tried again at the next look.
      if (!(error instanceof SluicegateError)) [this.#stamp, this.#digest] = [undefined, ""];
      this.#refuseCalls(`the policy no longer loads: ${messageOf(error)}`);
    }
  }

  #accept(policy: Policy, isChange: boolean): void {
    if (fixedPartOf(policy) !== fixedPartOf(this.#first)) {
      this.#refuseCalls("the policy's name, folder or detectors have changed, which needs a restart of the gateway");
      return;
    }
    [this.#policy, this.#problem] = [policy, undefined];
    if (!isChange) return;
    const observing =
      policy.settings.mode === "observe" ? "; its mode is observe: calls are recorded, not stopped" : "";
    this.#warn(`the policy has changed, and now applies${observing}`);
  }

  #refuseCalls(problem: string): void {
    // Further lines may quote the file, so the model gets only the first.
    const [firstLine] = problem.split("\n");
    if (firstLine === this.#problem) return;
    this.#problem = firstLine;
    this.#policy = { ...this.#policy, settings: { ...this.#policy.settings, deny: ["*"] } };
    this.#warn(`refusing every call, as ${problem}`);
  }
}
