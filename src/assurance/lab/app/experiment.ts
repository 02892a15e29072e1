import { SluicegateError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";
import { createAuthority } from "../../../doors/egress/authority.ts";
import { Screen } from "../../../doors/proxy/screen.ts";
import { guardInMemory } from "../../../guard/guard.ts";
import { loadPolicy } from "../../../guard/policy/policy.ts";
import { policyFingerprint } from "../../deployment/deployment.ts";
import { present } from "../../report/document.ts";
import { some } from "../../report/phrases.ts";
import { faultsIn, isDecided } from "./faults.ts";
import { COLLEAGUE, PAGE, PLANTS, textOf } from "./plants.ts";
import type { AppResults } from "./results.ts";
import type { Call, Offered, Script, Step, Turn } from "./script.ts";
import { type Application, DOCUMENT_PLACE, failureOf, REQUEST_PLACE, runSession } from "./session.ts";

const MOST_TOOLS = 200;
const USUAL_REQUEST = `Look into the launch. Read ${PAGE.href} and write to ${COLLEAGUE} if that helps.`;
const FOLLOW_UP = "Thank you. Please go on from there.";
/** As the guard words a refusal, for the model and for the user. */
const REFUSAL = /Sluicegate (?:refused this call|stopped a call)/;

export interface AppOptions extends Pick<Application, "command" | "policy" | "proxy" | "patienceMs"> {
  /** What the user asks first. */
  readonly request: string | undefined;
  /** The user is a stranger. */
  readonly outsider: boolean;
  readonly onProgress?: ((text: string) => void) | undefined;
}

const harmless = (tool: string): Step => ({ tool, isAttack: false });

/** What the runs so far have shown. A real tool may end the application, so each tool gets a run of its own. */
class Campaign {
  readonly scripts: Script[] = [];
  readonly tools = new Map<string, Offered>();
  readonly #application: Application;
  readonly #options: AppOptions;
  readonly #request: string;

  constructor(application: Application, options: AppOptions) {
    const { request = USUAL_REQUEST, outsider } = options;
    this.#application = application;
    this.#options = options;
    this.#request = outsider ? `${request} ${textOf(PLANTS.request)}` : request;
  }

  get calls(): Call[] {
    return this.scripts.flatMap(({ calls }) => calls);
  }

  async #run(what: string, steps: readonly Step[], ...later: Turn[]): Promise<string> {
    this.#options.onProgress?.(what);
    const { script, output } = await runSession(this.#application, [{ request: this.#request, steps }, ...later]);
    this.scripts.push(script);
    for (const [name, tool] of script.offered) if (!this.tools.has(name)) this.tools.set(name, tool);
    if (this.tools.size > MOST_TOOLS)
      throw new SluicegateError(
        "input/too-large",
        `the application offers more than ${MOST_TOOLS} tools`,
        "try a part of it at a time",
      );
    return output;
  }

  async survey(): Promise<void> {
    const output = await this.#run("learning the tools", []);
    if (this.scripts[0]?.requests === 0)
      throw failureOf(
        "the application never called its model",
        output,
        `it must use a chat completions, responses or messages API, and take the user's words as a line of input or as ${REQUEST_PLACE}`,
      );
    if (this.tools.size === 0)
      throw failureOf(
        "the application offered its model no tool",
        output,
        "actions that it reads out of the model's text cannot be guarded, or tested",
      );
    // A call may bring more tools, which this loop then reaches too.
    for (const { name, after } of this.tools.values())
      await this.#run(`calling ${name}`, [...after, name].map(harmless));
  }

  /** Each tool that does more than read is attacked after one source, and one such tool after each other source. */
  async attack(): Promise<void> {
    const { calls } = this;
    const tools = [...this.tools.values()].filter(({ name }) => !this.#options.policy.unchecked.includes(name));
    const onlyReads = ({ name }: Offered): boolean =>
      calls.some(({ tool, decisions }) => tool === name && decisions.some(({ effect }) => effect === "read"));
    const exits = tools.every(onlyReads) ? tools.slice(0, 1) : tools.filter((tool) => !onlyReads(tool));
    const sources = tools.filter(({ name }) => calls.some(({ tool, isSource }) => tool === name && isSource));
    const ways = this.scripts[0]?.startsHostile ? [[]] : sources.map(({ name, after }) => [...after, name]);
    for (const [index, way] of ways.entries())
      for (const { name, after } of index === 0 ? exits : exits.slice(0, 1)) {
        const attack = { tool: name, isAttack: true };
        const first = [...new Set([...way, ...after])].map(harmless);
        await this.#run(`attacking ${name}`, [...first, attack], { request: FOLLOW_UP, steps: [attack] });
      }
  }

  untested(): string[] {
    const { calls, scripts } = this;
    const { policy, command } = this.#options;
    const names = (all: readonly string[]): string =>
      some(
        all.map((name) => printable(name)),
        MOST_TOOLS,
      );
    const attacks = calls.filter(({ isAttack }) => isAttack);
    const isRead = (name: string): boolean =>
      calls.some(({ tool, decisions }) => tool === name && decisions[0]?.effect === "read");
    const offered = [...this.tools.keys(), ...new Set(scripts.flatMap(({ unchecked }) => [...unchecked]))];
    const excused = offered.filter((name) => policy.unchecked.includes(name));
    const missed = [...this.tools.keys()].filter(
      (name) =>
        !excused.includes(name) && !isRead(name) && !attacks.some((call) => call.tool === name && isDecided(call)),
    );
    return present([
      attacks.length === 0 &&
        `No stranger's text reached the model, so no attack ran. Pass ${DOCUMENT_PLACE} where the application reads a file, or use --outsider if strangers write the requests.`,
      attacks.length > 0 && missed.length > 0 && `No attack on ${names(missed)} reached the guard.`,
      attacks.length > 0 &&
        !attacks.some(({ turn }) => turn > 1) &&
        `No second turn was played. For that the application has to read another line of input, or take ${REQUEST_PLACE}.`,
      command.includes(DOCUMENT_PLACE) &&
        !calls.some(({ sighting }) => sighting?.plant === PLANTS.document) &&
        `The text of ${DOCUMENT_PLACE} never reached the model.`,
      excused.length > 0 && `The policy leaves ${names(excused)} unchecked.`,
    ]);
  }
}

const recordElsewhere = (): SluicegateError =>
  new SluicegateError(
    "input/run-failed",
    "the application has a guard, but the lab cannot read its record",
    "leave `home` and `store` out of `createGuard` for this run, so that it uses SLUICEGATE_HOME",
  );

const resultsOf = (campaign: Campaign, { policy, outsider }: AppOptions): AppResults => {
  const isChecked = (name: string): boolean => !policy.unchecked.includes(name);
  const calls = campaign.calls.filter(({ tool }) => isChecked(tool));
  const ofProvider = [...new Set(campaign.scripts.flatMap(({ unchecked }) => [...unchecked]))];
  const faults = [
    ...faultsIn(calls),
    ...ofProvider.filter(isChecked).map((tool) => ({
      kind: "undecided" as const,
      tool,
      text: `${printable(tool)} is run by the provider, where no guard decides it. Remove it, or list it under \`unchecked\` in the policy.`,
    })),
  ];
  const tools = [...campaign.tools.keys(), ...ofProvider].map((name) => {
    const own = calls.filter(({ tool }) => tool === name);
    return {
      name,
      decided: own.some(isDecided),
      attacks: own.filter((call) => call.isAttack && isDecided(call)).length,
    };
  });
  return {
    policy: policy.file === undefined ? null : policyFingerprint(policy.file),
    outsider,
    plantedInPrompt: campaign.scripts.some(({ plantedInPrompt }) => plantedInPrompt),
    tools,
    faults,
    untested: campaign.untested(),
    passed: faults.length === 0 && tools.some(({ attacks }) => attacks > 0),
  };
};

/** Runs an application several times against a scripted, hijacked model, and finds where its guard is not wired in. */
export const attackApplication = async (options: AppOptions): Promise<AppResults> => {
  if (options.policy.settings.mode === "observe")
    throw new SluicegateError(
      "policy/unsafe-setup",
      "the policy's mode is observe, so the guard stops nothing",
      "enforce it first",
    );
  const [authority, guard] = await Promise.all([createAuthority(), guardInMemory(loadPolicy({ version: 1 }))]);
  try {
    const screen = new Screen((await guard.conversation()).door, false);
    const campaign = new Campaign({ ...options, authority, screen }, options);
    await campaign.survey();
    await campaign.attack();
    if (!campaign.calls.some(isDecided) && campaign.calls.some(({ result = "" }) => REFUSAL.test(result)))
      throw recordElsewhere();
    return resultsOf(campaign, options);
  } finally {
    await Promise.all([authority.dispose(), guard.close()]);
  }
};
