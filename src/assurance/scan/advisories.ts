import { entriesOf, itemsOf, stringsOf, valueAt } from "../../doors/hooks/settings/document.ts";
import { isObject, type Json } from "../../kernel/json.ts";
import type { Finding, Item } from "./item.ts";
import { finding, type Severity, type Where } from "./rules.ts";

const SEVERITIES = new Map<string, Severity>([
  ["info", "low"],
  ["low", "low"],
  ["moderate", "medium"],
  ["medium", "medium"],
  ["high", "high"],
  ["critical", "high"],
]);

const textAt = (value: Json | undefined, ...path: string[]): string => {
  const found = valueAt(value, ...path);
  return typeof found === "string" ? found : "";
};

/** `rating` is the advisory's own word. */
const vulnerable = (rating: string, where: Where, evidence: string): Finding => ({
  ...finding("vulnerable-package", SEVERITIES.get(rating.toLowerCase()) ?? "medium", where, evidence),
  ...(/^critical$/i.test(rating) && { isCritical: true }),
});

const fromNpm = (report: Json, path: string): Item[] =>
  entriesOf(valueAt(report, "vulnerabilities")).map(([name, entry]) => ({
    kind: "package",
    name: `npm:${name}`,
    path,
    findings: itemsOf(valueAt(entry, "via")).map((via) =>
      // A name in place of an advisory is a dependency, which has its own entry.
      isObject(via)
        ? vulnerable(textAt(via, "severity"), { path, place: name }, `${textAt(via, "url")} ${textAt(via, "title")}`)
        : vulnerable("low", { path, place: name }, `through ${String(via)}`),
    ),
  }));

const osvSeverity = (advisory: Json, groups: readonly Json[]): string => {
  const id = textAt(advisory, "id");
  if (id.startsWith("MAL-")) return "high";
  const group = groups.find((each) => stringsOf(valueAt(each, "ids")).includes(id));
  const score = Number.parseFloat(textAt(group, "max_severity"));
  if (Number.isNaN(score)) return textAt(advisory, "database_specific", "severity");
  return score >= 9 ? "critical" : score >= 7 ? "high" : score >= 4 ? "medium" : "low";
};

const fromOsv = (entry: Json, path: string): Item => {
  const name = textAt(entry, "package", "name");
  const found = (advisory: Json): Finding =>
    vulnerable(
      osvSeverity(advisory, itemsOf(valueAt(entry, "groups"))),
      { path, place: name },
      `${textAt(advisory, "id")} ${textAt(advisory, "summary")}`,
    );
  return {
    kind: "package",
    name: `${textAt(entry, "package", "ecosystem").toLowerCase()}:${name}`,
    path,
    version: textAt(entry, "package", "version") || undefined,
    findings: itemsOf(valueAt(entry, "vulnerabilities")).map(found),
  };
};

/** The packages in what `npm audit --json` or `osv-scanner --format json` printed. Undefined for any other JSON. */
export const packagesIn = (report: Json, path: string): Item[] | undefined => {
  if (valueAt(report, "auditReportVersion") === 2 && isObject(valueAt(report, "vulnerabilities")))
    return fromNpm(report, path);
  const results = valueAt(report, "results");
  const isOsv =
    Array.isArray(results) &&
    (results.length > 0 || valueAt(report, "experimental_config") !== undefined) &&
    results.every((each) => isObject(valueAt(each, "source")) && Array.isArray(valueAt(each, "packages")));
  return isOsv
    ? results.flatMap((each) => itemsOf(valueAt(each, "packages"))).map((each) => fromOsv(each, path))
    : undefined;
};
