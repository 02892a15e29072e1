import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";

const textAt = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

export const registryFor = (root: string): string => {
  const configured = [root, homedir()].map(
    (folder) => /^\s*registry\s*=\s*["']?([^\s"']+)/m.exec(textAt(join(folder, ".npmrc")))?.[1],
  );
  const address =
    [process.env.npm_config_registry, process.env.NPM_CONFIG_REGISTRY, ...configured].find(Boolean) ?? DEFAULT_REGISTRY;
  return address.replace(/\/\/[^/@]*@/, "//").replace(/\/?$/, "/");
};
