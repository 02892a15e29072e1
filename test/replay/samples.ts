// Model-written samples, in the layout that Claude Code 2.1 and Codex 0.177 wrote when run against a scripted model.
import { execFileSync } from "node:child_process";
import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { folder } from "../support/files.ts";

export const put = (path: string, text: string): string => {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
};

export const jsonLines = (lines: readonly object[]): string =>
  lines.map((line) => `${JSON.stringify(line)}\n`).join("");

/** A Node project with a remote and a secret, in a home folder of its own. */
export const project = (): { home: string; root: string } => {
  const home = realpathSync(folder());
  const root = join(home, "shop");
  put(join(root, "package.json"), "{}");
  put(join(root, ".env"), "API_KEY=fake7value4of1key\n");
  execFileSync("git", ["init", "-q"], { cwd: root });
  execFileSync("git", ["remote", "add", "origin", "git@github.com:acme/shop.git"], { cwd: root });
  return { home, root };
};

const at = (second: number): string => new Date(second * 1000).toISOString();

export const claudeLines = (cwd: string, more: object = {}) => {
  const line = (second: number, type: string, content: unknown, own: object = {}): object => ({
    ...{ type, sessionId: "one", cwd, timestamp: at(second), message: { role: type, content } },
    ...more,
    ...own,
  });
  return {
    says: (second: number, text: string, own?: object): object => line(second, "user", text, own),
    calls: (second: number, name: string, input: object, output = "", failed = false): object[] => [
      line(second, "assistant", [{ type: "tool_use", id: `toolu_${second}`, name, input }]),
      line(second, "user", [
        { type: "tool_result", tool_use_id: `toolu_${second}`, content: output, is_error: failed },
      ]),
    ],
  };
};

export const codexLine = (second: number, payload: object, type = "response_item"): object => ({
  timestamp: at(second),
  type,
  payload,
});
