import type { Item } from "./item.ts";
import { verdictOf } from "./verdict.ts";

const TYPES: Readonly<Record<Item["kind"], string>> = {
  server: "application",
  skill: "library",
  model: "machine-learning-model",
  template: "file",
  package: "library",
  unknown: "file",
};

const purlOf = ({ name, version }: Item): string | undefined => {
  const [, registry, path] = /^(npm|pypi):(@?\w[\w./-]*)$/.exec(name) ?? [];
  const encoded = path?.split("/").map(encodeURIComponent).join("/");
  return encoded && `pkg:${registry}/${encoded}${version === undefined ? "" : `@${encodeURIComponent(version)}`}`;
};

const componentOf = (item: Item, index: number, sha256: string | undefined): object => ({
  type: TYPES[item.kind],
  "bom-ref": `item-${index}`,
  name: item.name,
  version: item.version,
  purl: item.kind === "package" || item.kind === "server" ? purlOf(item) : undefined,
  hashes: sha256 === undefined ? undefined : [{ alg: "SHA-256", content: sha256.replace(/^sha256:/, "") }],
  properties: Object.entries({ kind: item.kind, path: item.path, verdict: verdictOf(item) }).map(([name, value]) => ({
    name: `sluicegate:${name}`,
    value,
  })),
});

/** CycloneDX 1.6. It has no time or serial number, so the same files give the same inventory. */
export const inventoryOf = (items: readonly Item[], hashes: ReadonlyMap<string, string>): object => ({
  bomFormat: "CycloneDX",
  specVersion: "1.6",
  version: 1,
  metadata: { tools: { components: [{ type: "application", name: "sluicegate" }] } },
  components: items.map((item, index) => componentOf(item, index, hashes.get(item.path))),
  vulnerabilities: items.flatMap(({ findings }, index) =>
    findings.map(({ rule, severity, message, evidence, fix, isCritical }, order) => ({
      "bom-ref": `finding-${index}-${order}`,
      id:
        (rule === "vulnerable-package"
          ? /\b(?:GHSA|CVE|PYSEC|MAL|GO|RUSTSEC)-[\w-]+/.exec(evidence)?.[0]
          : undefined) ?? rule,
      ratings: [{ severity: isCritical ? "critical" : severity }],
      description: message,
      detail: evidence,
      recommendation: fix,
      affects: [{ ref: `item-${index}` }],
    })),
  ),
});
