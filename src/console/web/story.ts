import type { Story } from "../shapes.ts";
import { get } from "./client.ts";
import {
  badge,
  button,
  type Child,
  code,
  forCaller,
  foreign,
  h,
  heading,
  meta,
  muted,
  plural,
  row,
  section,
} from "./dom.ts";
import { picture } from "./picture.ts";
import { timeline } from "./timeline.ts";
import { act, confirmed, type Refresh, type Screen } from "./view.ts";

const freezer = ({ scope, conversation, frozen }: Story, refresh: Refresh): HTMLElement => {
  const [verb, done, means] = frozen
    ? ["Thaw", "Thawed", "Its calls will be decided as before. Its labels stay, and revoked tokens stay revoked."]
    : ["Freeze", "Frozen", "Every call of it and of its workers will be denied. Its tokens are revoked for good."];
  return button(verb, frozen ? "" : "danger", async () => {
    const body = [h("p", "title", foreign(conversation)), muted(means)];
    if (!(await confirmed(`${verb} this conversation?`, verb, ...body))) return;
    if (await act(verb.toLowerCase(), { id: scope }, done)) await refresh();
  });
};

const mandateOf = ({ scope, mandate }: Story, refresh: Refresh): Child => {
  if (mandate === undefined) return false;
  const end = button("End the request", "danger", async () => {
    const means = muted("Its grants lapse. The conversation goes on, and keeps its labels.");
    if (!(await confirmed("End the request in progress?", "End it", means))) return;
    if (await act("mandate/end", { id: scope, request: mandate.request }, "The request has ended")) await refresh();
  });
  const grants = mandate.grants.map(({ tool, limits }) => meta(h("strong", {}, code(tool)), ...limits.map(foreign)));
  const terms = h("div", {}, ...(grants.length > 0 ? grants : [muted("It has no grants.")]));
  return section("Mandate", "What the request in progress allows.", h("ul", "panel", row("", terms, end)));
};

export const story: Screen = async (query, refresh) => {
  const told = await get<Story>("conversation", query);
  const { scope, conversation, caller, steps, badges, flow } = told;
  const facts = h("span", "meta", ...badges.map(badge), forCaller(caller), h("span", {}, plural(steps, "step")));
  const caveat = "Labels cover a whole conversation, so a line shows what may have flowed, not what did.";
  const moments = timeline(told, query);
  const log = section("Timeline", "Every decision and change of label. Content is never kept.", ...moments);
  if (query.has("page")) Object.assign(log, { tabIndex: -1 }).setAttribute("aria-current", "location");
  const top = heading(foreign(conversation), facts, freezer(told, refresh));
  return [top, section("Data flow", caveat, picture(scope, flow)), mandateOf(told, refresh), log];
};
