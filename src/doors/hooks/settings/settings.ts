import { resolve } from "node:path";
import type { HookClient, Scope } from "../../../guard/workspace/client-files.ts";
import type { Json } from "../../../kernel/json.ts";
import { type Document, stringsOf, valueAt } from "./document.ts";
import { eventsOf, type FoundHook, ownHooksIn } from "./hook-layout.ts";
import { isOwnPrefix, PREFIX_VARIABLE } from "./own-commands.ts";
import type { ClientSetup } from "./setup.ts";

// What a client's settings files, taken together, say of our hooks and of our sandbox.

export interface Layer extends Document {
  readonly scope: Scope;
}

type Hooks = Pick<ClientSetup, "hooks" | "hooksFault">;
type Found = FoundHook & { readonly layer: Layer };

interface OffSwitch {
  readonly path: string[];
  readonly off: boolean;
  readonly sparesSystem?: boolean;
}

const OFF_SWITCHES: Readonly<Record<HookClient, readonly OffSwitch[]>> = {
  "claude-code": [
    { path: ["disableAllHooks"], off: true },
    { path: ["allowManagedHooksOnly"], off: true, sparesSystem: true },
  ],
  cursor: [],
  codex: [
    { path: ["features", "hooks"], off: false },
    { path: ["features", "codex_hooks"], off: false },
    { path: ["allow_managed_hooks_only"], off: true, sparesSystem: true },
  ],
  gemini: [
    { path: ["hooksConfig", "enabled"], off: false },
    { path: ["hooks", "enabled"], off: false },
    { path: ["tools", "enableHooks"], off: false },
  ],
};

const deciding = (layers: readonly Layer[], path: readonly string[]): Layer | undefined =>
  layers.findLast(({ value }) => valueAt(value, ...path) !== undefined);

export const setting = (layers: readonly Layer[], ...path: string[]): Json | undefined =>
  valueAt(deciding(layers, path)?.value, ...path);

const switchedOff = (client: HookClient, layers: readonly Layer[], found: readonly Found[]): Hooks["hooksFault"] => {
  const managed = found.every(({ layer }) => layer.scope === "system");
  for (const { path, off, sparesSystem } of OFF_SWITCHES[client]) {
    const layer = deciding(layers, path);
    if (!layer || valueAt(layer.value, ...path) !== off) continue;
    if (managed && (sparesSystem || (client === "claude-code" && layer.scope !== "system"))) continue;
    const name = path.join(".");
    return { place: layer.placeOf(path), cause: `${name} switches the hooks off`, fix: `remove ${name}` };
  }
  const names = found.flatMap(({ handler }) => [valueAt(handler, "name"), valueAt(handler, "command")]);
  for (const key of ["hooksConfig", "hooks"]) {
    const path = [key, "disabled"];
    const layer = layers.find(({ value }) => stringsOf(valueAt(value, ...path)).some((it) => names.includes(it)));
    if (layer)
      return { place: layer.placeOf(path), cause: "a hook is listed as disabled", fix: "take it off the list" };
  }
  return undefined;
};

export const hooksOf = (client: HookClient, layers: readonly Layer[], cwd: string): Hooks => {
  const all = layers.flatMap((layer) => ownHooksIn(layer.value, client).map((hook) => ({ ...hook, layer })));
  const last = all.at(-1);
  if (!last) return { hooks: undefined };
  const found = all.filter(({ policy }) => policy === last.policy);
  const place = last.layer.placeOf(found.find(({ layer }) => layer === last.layer)?.path ?? []);
  const missing = eventsOf(client).filter((event) => !found.some((hook) => hook.event === event && hook.complete));
  const hooksFault =
    missing.length > 0
      ? { place, cause: `no hook sees all of ${missing.join(", ")}`, fix: `run \`sluicegate install ${client}\`` }
      : switchedOff(client, layers, found);
  return hooksFault ? { hooks: undefined, hooksFault } : { hooks: { policy: resolve(cwd, last.policy), place } };
};

export const NO_SANDBOX: ClientSetup["sandbox"] = { enforced: false };

/** The other clients' commands are sent to the sandbox by the hooks alone. */
export const sandboxOf = (client: HookClient, layers: readonly Layer[], { hooks }: Hooks): ClientSetup["sandbox"] => {
  if (hooks === undefined || client !== "claude-code") return { enforced: hooks !== undefined };
  const faultAt = (path: string[], cause: string, fix: string): ClientSetup["sandbox"] => ({
    enforced: false,
    fault: { place: deciding(layers, path)?.placeOf(path) ?? hooks.place, cause, fix },
  });
  const [prefix, ownSandbox] = [
    ["env", PREFIX_VARIABLE],
    ["sandbox", "enabled"],
  ] as [string[], string[]];
  const reinstall = "run `sluicegate install claude-code`";
  if (setting(layers, ...prefix) === undefined) return faultAt(prefix, `${PREFIX_VARIABLE} is not set`, reinstall);
  if (!isOwnPrefix(setting(layers, ...prefix)))
    return faultAt(prefix, `${PREFIX_VARIABLE} is not Sluicegate's`, `remove it, and ${reinstall}`);
  return setting(layers, ...ownSandbox) === true
    ? faultAt(ownSandbox, "Claude Code's own sandbox is on, and the two do not nest", `turn it off, or ${reinstall}`)
    : { enforced: true };
};
