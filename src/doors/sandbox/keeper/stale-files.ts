import { join } from "node:path";
import { askGit } from "../../../guard/workspace/git.ts";
import { runsOutsideByName } from "../../../guard/workspace/runs-later.ts";
import { listed } from "../files/quarantine.ts";
import { committedForm, plainBytes, type Repository } from "../files/repository.ts";
import { asBytes } from "../files/survey.ts";

export const headOf = (repository: Repository | undefined): string | undefined =>
  repository && askGit(repository.top, "rev-parse", "--verify", "--quiet", "HEAD")?.[0];

/** A checkout in the sandbox cannot change what runs outside. The next `git add -A` would then commit the old file. */
export class StaleFiles {
  #paths: readonly string[] = [];

  /** Call it after a command that ran git. `before` was the commit when that started. Gives a notice while any is stale. */
  check(repository: Repository | undefined, before: string | undefined): string[] {
    if (repository === undefined) return [];
    const { top } = repository;
    const now = headOf(repository);
    const moved = before && now && before !== now ? askGit(top, "diff-tree", "-r", "--name-only", before, now) : [];
    const suspects = new Set([
      ...this.#paths,
      ...(moved ?? []).filter(runsOutsideByName).map((name) => join(top, name)),
    ]);
    const textOf = (bytes: Buffer | undefined): string | undefined => bytes?.toString().replaceAll("\r\n", "\n");
    this.#paths = [...suspects].filter((path) => textOf(committedForm(repository, path)) !== textOf(plainBytes(path)));
    if (this.#paths.length === 0) return [];
    const names = listed(top, this.#paths.map(asBytes));
    return [
      `these files run outside the sandbox, so git could not bring them in line with this commit: ${names}. Keep them out of your commits, or ask to update them with \`OUTSIDE_SANDBOX=1 git restore FILE\``,
    ];
  }
}
