import type { Pulse } from "../shapes.ts";
import { alerts } from "./alerts.ts";
import { Failure, get, problemOf, signIn } from "./client.ts";
import { conversations } from "./conversations.ts";
import { byId, type Child, empty, h, heading, plural } from "./dom.ts";
import { grants } from "./grants.ts";
import { inbox } from "./inbox.ts";
import { listenForKeys } from "./keys.ts";
import { record } from "./record.ts";
import { story } from "./story.ts";
import type { Screen, Update } from "./view.ts";

const POLL_MS = 1000;
const SLOW_MS = 15_000;
const SCREENS = new Map<string, Screen>(Object.entries({ inbox, conversations, grants, alerts, record }));

interface Drawn {
  readonly parts: Child[];
  readonly update?: Update;
  /** The log's length at the time. */
  readonly seq?: number;
  /** It failed for a reason that may pass. */
  readonly shouldRetry?: boolean;
}

const main = byId("main");
let drawn: Drawn | undefined;
let turn = 0;

const isSignedOut = (error: unknown): boolean => error instanceof Failure && error.status === 401;

const failed = (error: unknown): Child[] => {
  if (!isSignedOut(error)) return [heading("Not available", ""), empty("This could not be loaded", problemOf(error))];
  return [
    heading("Not signed in", "A link signs in one tab, once."),
    empty("Get a new link", "Press Enter in the terminal that runs sluicegate console, and open the link it prints."),
  ];
};

const setText = (id: string, text: string): void => {
  // Writing the same text again would have a screen reader repeat it.
  if (byId(id).textContent !== text) byId(id).textContent = text;
};

const load = async (screen: Screen, query: URLSearchParams): Promise<Drawn> => {
  try {
    let update: Update | undefined;
    const { seq } = await get<Pulse>("pulse");
    const parts = await screen(query, draw, (given) => (update = given));
    return { parts, update, seq };
  } catch (error) {
    return { parts: failed(error), shouldRetry: error instanceof Failure && [0, 401, 503].includes(error.status) };
  }
};

const draw = async (): Promise<void> => {
  const mine = ++turn;
  await signIn();
  const [path = "", search] = location.hash.slice(1).split("?");
  const name = SCREENS.has(path) ? path : "inbox";
  const query = new URLSearchParams(search);
  const screen = query.has("scope") ? story : (SCREENS.get(name) ?? inbox);
  const next = await load(screen, query);
  if (mine !== turn) return;
  drawn = next;
  for (const link of byId("views").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  byId("stale").hidden = true;
  main.replaceChildren(h("div", {}, ...next.parts));
  const target = main.querySelector<HTMLElement>("[aria-current]");
  (target ?? main.querySelector("h1"))?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: target.ariaCurrent === "step" ? "center" : "start" });
};

const showTrouble = (trouble: string, state = "Offline"): void => {
  setText("trouble", trouble);
  setText("link", state);
  byId("link").className = state === "Live" ? "good" : "bad";
};

const beat = async (): Promise<void> => {
  const view = drawn;
  const pulse = await get<Pulse>("pulse");
  const waiting = pulse.waiting.length;
  showTrouble("", "Live");
  setText("waiting", waiting > 0 ? `${waiting}` : "");
  setText("open-alerts", pulse.alerts > 0 ? `${pulse.alerts}` : "");
  setText("news", `${plural(waiting, "call")} waiting, ${plural(pulse.alerts, "open alert")}`);
  document.title = waiting > 0 ? `(${waiting}) Sluicegate` : "Sluicegate";
  // A view that was drawn meanwhile knows more than this pulse does.
  if (view !== drawn) return;
  if (view?.shouldRetry) return draw();
  await view?.update?.(pulse);
  byId("stale").hidden = view?.update !== undefined || pulse.seq <= (view?.seq ?? pulse.seq);
};

const poll = async (): Promise<void> => {
  const slow = setTimeout(() => showTrouble("The store is slow to answer, so this page may be out of date."), SLOW_MS);
  await beat().catch((error: unknown) => {
    if (isSignedOut(error)) {
      showTrouble("", "Signed out");
      return drawn?.shouldRetry ? undefined : draw();
    }
    const isStore = error instanceof Failure && error.status === 503;
    const lead = isStore ? "The store is down, so calls are being refused. This page will recover by itself. " : "";
    return showTrouble(lead + problemOf(error));
  });
  clearTimeout(slow);
  setTimeout(poll, POLL_MS);
};

addEventListener("hashchange", () => {
  scrollTo(0, 0);
  void draw();
});
// A link to where the page already is fires no event, and should still lead there.
document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.getAttribute("href") === location.hash) void draw();
});
byId("stale").addEventListener("click", draw);
byId("skip").addEventListener("click", () => main.querySelector("h1")?.focus());
listenForKeys(draw);
await draw();
await poll();
