import { join } from "node:path";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";

/** What compilers and package managers need in a sandbox that hides the home folder. */
export interface Toolchains {
  /** Programs and their libraries, which hold no login. */
  readonly readable: readonly string[];
  /** Caches that nothing outside the sandbox uses. They exist. */
  readonly writable: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
}

const TOOLS_IN_HOME = [
  ...[".gitconfig", ".config/git/config", ".config/git/ignore"],
  ...[".nvm", ".volta", ".asdf", ".pyenv", ".rbenv", ".rustup", ".cargo/bin", ".bun/bin", ".deno/bin", ".local/lib"],
  ...["fnm", "mise/installs", "pipx/venvs", "uv/python", "uv/tools"].map((name) => `.local/share/${name}`),
];

export const toolchainsFor = (_policy: Policy, machine: Machine): Toolchains => ({
  readable: TOOLS_IN_HOME.map((name) => join(machine.home, name)),
  writable: [],
  environment: {},
});
