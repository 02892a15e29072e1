import type { Policy } from "../../guard/policy/policy.ts";
import type { Item } from "./item.ts";
import { scanModelFile } from "./models/index.ts";

export interface ScanOptions {
  readonly policy?: Policy | undefined;
}

export const scanPaths = (paths: readonly string[], _options: ScanOptions = {}): Promise<Item[]> =>
  Promise.all(
    paths.map(
      async (path): Promise<Item> =>
        (await scanModelFile(path).catch(() => undefined)) ?? { kind: "unknown", name: path, path, findings: [], notScanned: "it is of no kind that the scan knows" },
    ),
  );
