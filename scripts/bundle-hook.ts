import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build, type Plugin } from "esbuild";
import { noticesFor } from "./notices.ts";

// Makes the one file that `sluicegate hook` loads, and V8's compiled form of it.

const { BUNDLE, COMPILED, loadHook } = createRequire(import.meta.url)("../dist/cli/start.cjs");

/** Few hooks need these, and they are large, so they stay in node_modules. */
const SELDOM = [
  "zod",
  "yaml",
  "smol-toml",
  "jose",
  "pg",
  "micromark-util-decode-string",
  "markdown-it",
  "parse5",
  "@csstools/css-tokenizer",
];
/** Beside our own modules and Node's. Only named imports can be deferred. */
const DEFERRED = [
  ...SELDOM.filter((name) => name !== "pg" && name !== "markdown-it"),
  "unbash",
  "jsonc-parser",
  "child_process",
];

/**
 * As `import defer` would: a module runs when one of its exports is first used. Most hooks then never build a schema or
 * load a parser. Our modules do nothing on import, and the kernel, but for its markup parsers, is left as it is.
 */
const deferred: Plugin = {
  name: "deferred",
  setup: ({ onResolve, onLoad }) => {
    onResolve({ filter: /./ }, ({ path, resolveDir, namespace, kind }) => {
      if (namespace === "deferred") return undefined;
      if (path.startsWith("node:") || DEFERRED.includes(path)) return { path, namespace: "deferred" };
      const own = relative(".", resolve(resolveDir, path)).replaceAll("\\", "/");
      return kind !== "entry-point" && /^src\/(?!kernel\/(?!markup)).*\.ts$/.test(own)
        ? { path: `./${own}`, namespace: "deferred" }
        : undefined;
    });
    onLoad({ filter: /./, namespace: "deferred" }, ({ path }) => ({
      resolveDir: resolve(),
      contents: `let it; module.exports = Object.create(new Proxy({}, { get: (_, name) => (it ??= require(${JSON.stringify(path)}))[name] }));`,
    }));
  },
};

const SQLITE = "@photostructure/sqlite";

/** The driver's own loader searches for its binary. This goes straight to the usual one, and leaves the rest to it. */
const quickSqlite: Plugin = {
  name: "quick-sqlite",
  setup: ({ onResolve, onLoad }) => {
    onResolve({ filter: new RegExp(`^${SQLITE}$`) }, ({ path, namespace }) =>
      namespace === "sqlite" ? { path, external: true } : { path, namespace: "sqlite" },
    );
    onLoad({ filter: /./, namespace: "sqlite" }, () => ({
      contents: `const { existsSync } = require("node:fs");
        try {
          const modules = require.resolve.paths("${SQLITE}").find((each) => existsSync(each + "/${SQLITE}"));
          const libc = existsSync("/etc/alpine-release") ? "musl" : "glibc";
          const target = process.platform + "-" + process.arch;
          process.dlopen(module, modules + "/${SQLITE}/prebuilds/" + target + "/@photostructure+sqlite." + libc + ".node");
        } catch {
          module.exports = require("${SQLITE}");
        }`,
    }));
  },
};

/** Runs the usual events once, so that the functions which they need are among those compiled. */
const warmUp = async (): Promise<Buffer> => {
  const folder = mkdtempSync(join(tmpdir(), "sluicegate-build-"));
  const policy = join(folder, "sluicegate.yaml");
  writeFileSync(
    policy,
    JSON.stringify({ version: 1, grants: [{ tool: "file.write", args: { path: `${folder}/*` } }] }),
  );
  process.env = { PATH: process.env.PATH, HOME: folder, TMPDIR: folder, SLUICEGATE_HOME: `${folder}-state` };
  const command = `sluicegate hook claude-code --policy ${policy}`;
  mkdirSync(join(folder, ".claude"));
  writeFileSync(
    join(folder, ".claude/settings.json"),
    JSON.stringify({ hooks: { PreToolUse: [{ matcher: "*", hooks: [{ type: "command", command }] }] } }),
  );
  writeFileSync(
    join(folder, ".mcp.json"),
    JSON.stringify({ mcpServers: { notes: { command: "npx", args: ["-y", "notes"] } } }),
  );
  const calls = {
    Read: { file_path: "a" },
    Edit: { file_path: "a", new_string: "b" },
    Bash: { command: "ls -la && grep -rn 'b' a | head" },
  };
  try {
    // The first use of a policy or a store is rare, so another process takes that path.
    execFileSync(process.execPath, ["dist/cli/start.cjs", "hook", "claude-code", "--policy", policy], {
      input: JSON.stringify({ hook_event_name: "SessionStart", session_id: "s" }),
    });
    const { bundle, script } = loadHook();
    for (const [tool_name, tool_input] of Object.entries(calls))
      for (const hook_event_name of ["PreToolUse", "PostToolUse"]) {
        const event = { hook_event_name, session_id: "s", cwd: folder, tool_name, tool_input, tool_response: "a" };
        const { failure } = await bundle.answer("claude-code", policy, event);
        if (failure) throw new Error(failure);
      }
    return script.createCachedData();
  } finally {
    for (const each of [folder, `${folder}-state`]) rmSync(each, { recursive: true, force: true });
  }
};

const { outputFiles, metafile } = await build({
  entryPoints: ["src/cli/commands/hook.ts"],
  write: false,
  metafile: true,
  bundle: true,
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: SELDOM,
  alias: { "zod/mini": fileURLToPath(import.meta.resolve("zod/mini")) },
  minify: true,
  plugins: [quickSqlite, deferred],
  supported: { "dynamic-import": false },
  define: { "import.meta.url": "bundleUrl" },
  banner: {
    js: '(function (module, require, __filename) { "use strict"; const bundleUrl = require("node:url").pathToFileURL(__filename).href;',
  },
  footer: { js: "})" },
});
writeFileSync(`${BUNDLE}.LICENSES.txt`, noticesFor(Object.keys(metafile.inputs)));
// ASCII is quicker to read and to hold. Only regular expressions have anything else, and an escape means the same there.
const text = (outputFiles[0]?.text ?? "").replace(
  /[\u0080-\uffff]/g,
  (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
);
if (!existsSync(COMPILED) || readFileSync(BUNDLE, "utf8") !== text) {
  for (const name of readdirSync("dist/cli")) if (name.endsWith(".cache")) rmSync(`dist/cli/${name}`, { force: true });
  writeFileSync(BUNDLE, text);
  writeFileSync(COMPILED, await warmUp());
}
