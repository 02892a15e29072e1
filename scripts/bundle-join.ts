import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

// Makes what a client starts in place of each shell command: one small file, and the two shell scripts that lead to it.

await build({
  entryPoints: ["src/cli/join/join.ts"],
  outfile: "dist/cli/join.cjs",
  bundle: true,
  platform: "node",
  target: "node20",
  define: { "import.meta.url": "bundleUrl" },
  banner: { js: 'const bundleUrl = require("node:url").pathToFileURL(__filename).href;' },
});
for (const name of ["shell-prefix", "enter"])
  writeFileSync(`dist/cli/${name}`, readFileSync(`src/cli/join/${name}.sh`), { mode: 0o755 });
copyFileSync("src/cli/join/gemini-policy.toml", "dist/cli/gemini-policy.toml");
