import type { Place } from "../../doors/hooks/settings/setup.ts";
import { hasHooks } from "../../guard/workspace/client-files.ts";
import { matchesAddress } from "../../kernel/pattern.ts";
import type { PolicyFile } from "./policy-file.ts";
import type { Route } from "./routes.ts";
import { strangersIn } from "./search.ts";
import { BUILT_IN, UNSANDBOXED, type Workflow } from "./workflows.ts";

export interface Fix {
  readonly kind: "remove-leg" | "add-control" | "accept";
  readonly text: string;
}

/** The line that opens a path, and the cheapest way to close it. */
export interface Remedy {
  readonly place: Place;
  readonly fix: Fix;
}

const control = (place: Place, text: string): Remedy => ({ place, fix: { kind: "add-control", text } });
const removal = (place: Place, text: string): Remedy => ({ place, fix: { kind: "remove-leg", text } });

const INSTALL = "run `sluicegate init`, then `sluicegate install`";

const withNoPolicy = ({ tool: { provider } }: Route, { setup }: Workflow): Remedy => {
  if (setup?.hooksFault) return control(setup.hooksFault.place, `${setup.hooksFault.cause}: ${setup.hooksFault.fix}`);
  if (hasHooks(setup?.client ?? "")) return control(provider.place, INSTALL);
  if (provider.entry?.id === BUILT_IN) {
    const text = `${setup?.client} has no hooks: keep its own prompts on, and accept this on record`;
    return { place: provider.place, fix: { kind: "accept", text } };
  }
  const launch = setup?.servers.find(({ place }) => place === provider.place)?.launch;
  if (launch && "url" in launch) return removal(provider.place, `turn ${provider.name} off while you do not need it`);
  return control(provider.place, setup?.client === "unknown" ? "wrap the server in `sluicegate gateway`" : INSTALL);
};

const underPolicy = ({ tool, party, grant }: Route, { policy, placeOf }: PolicyFile, { setup }: Workflow): Remedy => {
  const { mode, circle } = policy.settings;
  if (mode === "observe") return control(placeOf("mode"), "set `mode: auto`");
  const wide = circle.findIndex((member) => party && strangersIn(member).length > 0 && matchesAddress(member, party));
  if (wide >= 0) return control(placeOf("circle", wide), `narrow "${circle[wide]}" in the circle to what you own`);
  if (grant === undefined) return removal(placeOf("tools", tool.name), `add ${tool.name} to \`deny\``);
  const place = placeOf("grants", grant);
  if (tool.name !== UNSANDBOXED) return control(place, `pin this grant for ${tool.name} to exact values, or remove it`);
  return setup?.sandbox.enforced
    ? removal(place, "remove this grant; commands in the sandbox stay quiet")
    : control(
        place,
        "set up the sandbox with `sluicegate install` and remove this grant, or accept the risk on record",
      );
};

export const remedyFor = (route: Route, workflow: Workflow): Remedy => {
  const source = route.tool.provider.guarding?.source;
  return source ? underPolicy(route, source, workflow) : withNoPolicy(route, workflow);
};
