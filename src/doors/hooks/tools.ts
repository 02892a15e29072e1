import { z } from "zod";
import { catalogFile } from "../../guard/catalog.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import { type JsonObject, textsIn } from "../../kernel/json.ts";
import type { HookClient } from "../clients/setup.ts";
import { realPlace } from "./places.ts";
import { shellSteps } from "./shell/shell.ts";
import { allOf, fetching, listing, reading, runningAnything, type Scene, type Step, writing } from "./steps.ts";

const PATH_KEYS = [
  "file_path",
  "filePath",
  "absolute_path",
  "notebook_path",
  "target_file",
  "path",
  "paths",
  "dir_path",
  "include",
];
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

const pathsIn = (input: JsonObject): string[] => PATH_KEYS.flatMap((key) => textsIn(input[key] ?? null));
const some = (steps: Step[] | undefined): Step[] | undefined => (steps?.length ? steps : undefined);

/** The kinds of tool in `catalog/clients.yaml`. */
const KINDS: Record<string, (scene: Scene, input: JsonObject) => Step[] | undefined> = {
  shell: (scene, { command, dir_path: folder = "." }) => {
    if (typeof command !== "string" || typeof folder !== "string") return undefined;
    const steps = shellSteps({ ...scene, cwd: String(reading(scene, folder).args.path) }, command);
    return some(steps) ?? [{ tool: "agent.note", args: {} }];
  },
  read: (scene, input) => {
    const searches = "pattern" in input || "paths" in input || "include" in input;
    const named = [...pathsIn(input), ...textsIn(input.glob ?? null)];
    return [...(pathsIn(input).length > 0 ? [] : ["."]), ...named].map((path) => reading(scene, path, searches));
  },
  list: ({ cwd }) => [listing(realPlace(cwd))],
  write: (scene, input) => {
    const content = JSON.stringify(
      Object.fromEntries(Object.entries(input).filter(([key]) => !PATH_KEYS.includes(key))),
    );
    return some(pathsIn(input).map((path) => writing(scene, path, content)));
  },
  patch: (scene, input) => {
    const patch = textsIn(input).join("\n");
    return some([...patch.matchAll(PATCHED_FILE)].map(([, path = ""]) => writing(scene, path.trim(), patch)));
  },
  // Gemini's tool takes its addresses from a prompt. Elsewhere the prompt stays with the model.
  fetch: (_scene, { url, prompt }) =>
    some(allOf((typeof url === "string" ? [url] : (String(prompt).match(/\S+:\/\/\S+/g) ?? [])).map(fetching))),
  search: (_scene, input) => [{ tool: "web.search", args: { query: textsIn(input).join(" ") } }],
  note: () => [{ tool: "agent.note", args: {} }],
};

const clientsSchema = z.record(z.string(), z.partialRecord(z.enum(Object.keys(KINDS)), z.array(z.string())));

/** What one of a client's own tools does. */
export const stepsFor = (client: HookClient, scene: Scene, tool: string, input: JsonObject): Step[] => {
  const kinds = readYaml(catalogFile("clients.yaml"), clientsSchema, "policy")[client] ?? {};
  const [kind = ""] = Object.entries(kinds).find(([, tools]) => tools?.includes(tool)) ?? [];
  const steps = KINDS[kind]?.(scene, input) ?? [runningAnything(scene, `${tool} ${JSON.stringify(input)}`)];
  return [...new Map(steps.map((step) => [JSON.stringify(step), step])).values()];
};
