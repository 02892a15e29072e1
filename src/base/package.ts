import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** A path within the installed package. The hook's bundle is as deep in it as this file is, so it holds there too. */
export const packageFile = (path: string): string => fileURLToPath(new URL(`../../${path}`, import.meta.url));

export const packageVersion = (): string => JSON.parse(readFileSync(packageFile("package.json"), "utf8")).version;

/** What the `sluicegate` command runs. */
export const COMMAND = packageFile("dist/cli/start.cjs");
