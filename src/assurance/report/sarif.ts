import { isAbsolute, relative, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { printable } from "../../base/printable.ts";
import type { Place } from "../../doors/hooks/settings/setup.ts";

/** A result in SARIF's own shape, but for its place. */
type SarifResult = Readonly<Record<string, unknown>> & { readonly place: Place };

/** Undefined if the file is not in the folder. */
export const pathWithin = (folder: string, file: string): string | undefined => {
  const path = relative(folder, file);
  return path === "" || path.split(sep)[0] === ".." || isAbsolute(path) ? undefined : path;
};

const uriOf = (file: string, cwd: string): string =>
  pathWithin(cwd, file)?.split(sep).map(encodeURIComponent).join("/") ?? pathToFileURL(file).href;

export const sarifResult = (ruleId: string, level: string, text: string, place: Place): SarifResult => ({
  ruleId,
  level,
  // SARIF reads brackets as links and braces as placeholders.
  message: {
    text: printable(text)
      .replace(/[\\[\]]/g, "\\$&")
      .replace(/[{}]/g, "$&$&"),
  },
  place,
});

export const asSarif = (titles: Record<string, string>, found: readonly SarifResult[], cwd: string): object => {
  const rules = Object.entries(titles).map(([id, text]) => ({ id, shortDescription: { text } }));
  // SARIF wants this list on every result of a run, or on none.
  const unsuppressed = found.some((each) => each.suppressions) ? { suppressions: [] } : {};
  const results = found.map(({ place: { file, line }, ...result }) => {
    const physicalLocation = { artifactLocation: { uri: uriOf(resolve(cwd, file), cwd) }, region: { startLine: line } };
    return { ...unsuppressed, ...result, locations: [{ physicalLocation }] };
  });
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "sluicegate", rules } }, results }],
  };
};
