import { join } from "node:path";
import {
  digest,
  GREETING,
  linkProgram,
  mockRegistry,
  PASSED,
  type Place,
  type SampleProject,
  TOOLS,
  tarball,
  toolchainVariables,
  writeFiles,
} from "./support.ts";

export type NodeManager = "npm" | "pnpm" | "yarn" | "berry" | "bun";

const PROGRAMS = {
  pnpm: "pnpm/bin/pnpm.cjs",
  yarn: "yarn/bin/yarn.js",
  berry: "@yarnpkg/cli-dist/bin/yarn.js",
  bun: `@oven/bun-${process.platform}-${process.arch === "arm64" ? "aarch64" : process.arch}/bin/bun`,
};

const pagesOf = (name: string, origin: string): Record<string, object> => {
  const manifest = { name, version: "1.0.0", main: "index.js" };
  const archive = tarball({
    "package/package.json": manifest,
    "package/index.js": `module.exports = "${GREETING}";\n`,
  });
  const path = `/npm/${name}/-/${name}-1.0.0.tgz`;
  const dist = {
    tarball: origin + path,
    shasum: digest("sha1", archive),
    integrity: `sha512-${digest("sha512", archive, "base64")}`,
  };
  const versions = { "1.0.0": { ...manifest, dist } };
  return {
    [`/npm/${name}`]: { name, "dist-tags": { latest: "1.0.0" }, versions, time: { "1.0.0": "2020-01-01T00:00:00Z" } },
    [path]: archive,
  };
};

/** It depends on `greeting`. The registry also has `farewell`, to add later. */
export const nodeProject = async ({ root, home }: Place, manager: NodeManager = "npm"): Promise<SampleProject> => {
  const registry = await mockRegistry((origin) => ({
    ...pagesOf("greeting", origin),
    ...pagesOf("farewell", origin),
    "/npm/-/npm/v1/security/advisories/bulk": {},
  }));
  const address = `${registry.origin}/npm/`;
  const program = manager === "berry" ? "yarn" : manager;
  const path = manager === "npm" ? [] : [linkProgram(home, program, join(TOOLS, "node_modules", PROGRAMS[manager]))];
  writeFiles(home, {
    ".npmrc": `registry=${address}\nupdate-notifier=false\n`,
    ...(manager === "yarn" && { ".yarnrc": `registry "${address}"\n` }),
    ...(manager === "berry" && { ".yarnrc.yml": `npmRegistryServer: ${address}\n` }),
  });
  writeFiles(root, {
    "package.json": {
      name: "sample",
      private: true,
      scripts: { build: "node build.js", test: "node check.js" },
      dependencies: { greeting: "^1.0.0" },
    },
    "build.js": 'require("node:fs").writeFileSync("built.json", JSON.stringify(require("greeting")));\n',
    "check.js": `require("node:assert").equal(require("./built.json"), "${GREETING}");\nconsole.log("${PASSED}");\n`,
    ".gitignore": "node_modules\nbuilt.json\n.pnp.*\n.yarn\n",
    ...(manager === "pnpm" && { "pnpm-workspace.yaml": "updateNotifier: false\n" }),
    ...(manager === "yarn" && { ".yarnrc": "disable-self-update-check true\n" }),
    ...(manager === "berry" && { ".yarnrc.yml": "unsafeHttpWhitelist: [localhost]\nenableTelemetry: false\n" }),
  });
  return {
    env: toolchainVariables(...path),
    install: `${program} install`,
    build: `${program} run build`,
    test: `${program} run test`,
    registry,
  };
};
