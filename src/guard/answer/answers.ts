import { type Contract, UNKNOWN_RESULT } from "../../kernel/contract.ts";
import type { LiveGrant } from "../../kernel/grant.ts";
import { isObject } from "../../kernel/json.ts";
import { normalise, parseUrl } from "../../kernel/kinds.ts";
import { factKey } from "../../kernel/known.ts";
import { isTrusted, join, type Label, PUBLIC } from "../../kernel/label.ts";
import type { Safeguards } from "../calls/attempt.ts";
import { decideCall } from "../calls/decide-call.ts";
import type { Watcher } from "../detectors/watcher.ts";
import { parsedInput } from "../history/pieces.ts";
import type { StoredConversation } from "../state/stored-conversation.ts";
import { Defuser, type Judge, type Seam, type Use } from "./defuser.ts";
import { JsonDefuser } from "./json.ts";

/** The name under which a policy can grant addresses in answers. */
const ANSWER = "answer";

const FETCH: Contract = {
  effect: "fetch",
  args: [{ path: ["url"], role: "destination", kind: "url" }],
  returns: UNKNOWN_RESULT,
};

/** "example.com" has nowhere to put data: no path, and no subdomain that its owner could read. */
const isBareSite = (address: string): boolean => {
  const url = parseUrl(address);
  return url !== undefined && /^https?:\/\/(?:www\.)?[a-z\d-]+\.[a-z]+\/$/.test(url.href);
};

/** Makes a conversation's answers safe to show. `also` is the label of whatever is in one that the model has not seen. */
export class Answers {
  readonly #stored: StoredConversation;
  readonly #safeguards: Safeguards;
  readonly #watcher: Watcher | undefined;

  constructor(stored: StoredConversation, safeguards: Safeguards, watcher: Watcher | undefined) {
    this.#stored = stored;
    this.#safeguards = safeguards;
    this.#watcher = watcher;
  }

  /** Throws if a detector will not have the text shown. */
  async screen(text: string): Promise<void> {
    await this.#watcher?.screen("output", text);
  }

  /** `seam` carries what one part of an answer leaves open over to the next. */
  defuser(also: Label = PUBLIC, seam?: Seam): Defuser {
    const refused = new Set<string>();
    // A browser loads an image once, however often an answer shows it.
    const images = new Set<string>();
    const judge: Judge = {
      onlyObserves: this.#safeguards.policy.settings.mode === "observe",
      isWary: (): Promise<boolean> => this.#isWary(also),
      allows: async (address, use): Promise<boolean> => {
        const key = `${use} ${address}`;
        if (images.has(key) || (!refused.has(key) && (await this.#allows(address, use, also)))) {
          if (use === "image") images.add(key);
          return true;
        }
        refused.add(key);
        return false;
      },
    };
    return new Defuser(judge, seam);
  }

  jsonDefuser(): JsonDefuser {
    // A client may show the JSON as it stands, where a string's fences and backticks mark no code.
    return new JsonDefuser(() => this.defuser(PUBLIC, { tail: "\n\n" }));
  }

  async defuse(text: string, also?: Label): Promise<string> {
    await this.screen(text);
    const defuser = this.defuser(also);
    return (await defuser.push(text)) + (await defuser.endPart());
  }

  /** A tool's result that is the answer. If it is JSON, it stays JSON. */
  async defuseResult(text: string): Promise<string> {
    if (typeof parsedInput(text) !== "object") return this.defuse(text);
    await this.screen(text);
    const defuser = this.jsonDefuser();
    return (await defuser.push(text)) + (await defuser.endPart());
  }

  /** Whether answers are being changed, so that a door must hold back what it cannot defuse. */
  async areDefused(): Promise<boolean> {
    return this.#safeguards.policy.settings.mode !== "observe" && this.#isWary(PUBLIC);
  }

  /** Sources that an answer cites. One whose address may not be shown keeps only its site, or else is left out. */
  async defuseSources<Source>(sources: readonly Source[]): Promise<Source[]> {
    if (!(await this.areDefused())) return [...sources];
    const kept: Source[] = [];
    for (const source of sources) {
      const { url, title } = isObject(source) ? source : ({} as Record<string, unknown>);
      const shown: { url?: string; title?: string } = {};
      if (typeof title === "string") shown.title = await this.defuse(title);
      if (typeof url === "string") {
        shown.url = (await this.#allows(url, "link", PUBLIC)) ? url : `${parseUrl(url)?.origin}/`;
        if (shown.url !== url && !(isBareSite(shown.url) && (await this.#allows(shown.url, "link", PUBLIC)))) continue;
      }
      kept.push({ ...source, ...shown });
    }
    return kept;
  }

  async *defuseStream(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
    const defuser = this.defuser();
    let whole = "";
    for await (const chunk of chunks) {
      whole += chunk;
      const text = await defuser.push(chunk);
      if (text !== "") yield text;
    }
    // Too late for what has been shown, but it can still end the run.
    await this.screen(whole);
    const rest = await defuser.end();
    if (rest !== "") yield rest;
  }

  async #isWary(also: Label): Promise<boolean> {
    const label = join(await this.#stored.label(), also);
    return !isTrusted(label) || label.secret !== null;
  }

  /**
   * An image or a link is a fetch, and is decided as one. A link that the model can have put nothing into is pinned
   * for it. An image never is: with 26 of them to choose from, a model could spell out a secret with no click.
   */
  #allows(url: string, use: Use, also: Label): Promise<boolean> {
    return this.#stored.transact(async (rows) => {
      const quoted = (await rows.facts([factKey.quoted(normalise("url", url))])).size > 0;
      const pin: LiveGrant = { tool: ANSWER, args: { url }, id: ANSWER, from: "plan" };
      const grant = use === "link" && (quoted || isBareSite(url)) ? pin : undefined;
      const attempt = { tool: ANSWER, args: { url }, fallback: FETCH, grant, also, inAnswer: use };
      return (await decideCall(rows, this.#safeguards, attempt, "deny")).verdict === "allow";
    });
  }
}
