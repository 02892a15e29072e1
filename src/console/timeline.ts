import { reasonFor } from "../guard/approvals/wording.ts";
import type { Entry } from "../guard/records/entries.ts";
import type { Badge, Moment, Story } from "./shapes.ts";
import { unstacked, visible, visibleAddresses } from "./visible.ts";

const PAGE_LENGTH = 100;

const ANSWERS = new Map([
  ["no", "refused"],
  ["once", "approved it once"],
  ["conversation", "approved it for the conversation"],
  ["project", "approved it for the project"],
]);

const EVENTS = new Map([
  ["request-ended", "The request ended, and its mandate lapsed"],
  ["frozen", "Frozen by a person"],
  ["thawed", "Thawed by a person"],
  ["reset", "A person said that the model has started afresh"],
  ["alarm", "A detector raised an alarm"],
  ["endorsement", "A person endorsed a value"],
]);

export const outcomeOf = ({ verdict, approved, approvalId, objections = [] }: Entry): Badge => {
  if (verdict === "ask") return { text: "Asked", tone: "warn" };
  if (verdict !== "allow") return approvalId ? { text: "Held", tone: "warn" } : { text: "Refused", tone: "bad" };
  if (approved) return { text: "Approved", tone: "info" };
  return objections.length > 0 ? { text: "Only observed", tone: "bad" } : { text: "Allowed", tone: "good" };
};

const describe = (entry: Entry): [kind: string, title: string] => {
  const { type, tool = "", store, grants = [], action = "" } = entry;
  const granted = grants.length > 0 ? `grants ${grants.map((each) => each.tool).join(", ")}` : "grants nothing";
  const label = `${entry.trusted ? "trusted" : "untrusted"} and ${entry.secret ? "secret" : "private"}`;
  switch (type) {
    case "label":
      return ["Label", `After ${tool}, ${store ? `the store "${store}"` : "the conversation"} is ${label}`];
    case "approval":
      return ["Answer", `Asked about ${tool}, a person ${ANSWERS.get(entry.answer ?? "") ?? "answered"}`];
    case "request":
      return ["Request", `A new request ${granted}`];
    case "plan":
      return ["Request", `The planner ${granted}`];
    case "token":
      return ["Token", `A token was ${action}${entry.chain ? `: ${entry.chain.join(" → ")}` : ""}`];
    case "message":
      return ["Message", `A message was ${action}${entry.from ? `, from ${entry.from}` : ""}`];
    default:
      return ["Event", EVENTS.get(type) ?? type];
  }
};

const contentOf = (entry: Entry): Omit<Moment, "time" | "steps" | "times"> => {
  if (entry.type !== "decision") {
    const [text, title] = describe(entry);
    const destinations = visibleAddresses(entry.to === undefined ? [] : [entry.to]);
    return { badge: { text, tone: "plain" }, title: visible(title, 1000), destinations, targets: [], notes: [] };
  }
  const reasons = (entry.approved ? [] : (entry.objections ?? [])).map((each) => unstacked(reasonFor(each)));
  return {
    badge: outcomeOf(entry),
    title: visible(entry.tool ?? ""),
    destinations: visibleAddresses(entry.destinations),
    targets: visibleAddresses(entry.targets),
    notes: [...new Set(reasons), ...(entry.erased ? ["Its names and addresses have been erased."] : [])],
  };
};

/** A run of entries that would read the same becomes one. */
export const momentsOf = (entries: readonly Entry[]): Moment[] => {
  const moments: Moment[] = [];
  let previous = "";
  for (const entry of entries) {
    const { time, step } = entry;
    const content = contentOf(entry);
    const key = JSON.stringify(content);
    const run = key === previous ? moments.pop() : undefined;
    const steps = step === undefined ? undefined : ([run?.steps?.[0] ?? step, step] as const);
    moments.push({ ...content, time: run?.time ?? time, steps, times: (run?.times ?? 0) + 1 });
    previous = key;
  }
  return moments;
};

export type Place = { readonly page?: number; readonly step?: number };
type Page = Pick<Story, "moments" | "page" | "pages">;

/** The page that was asked for, or the one with the step, or else the latest. Pages count back from the latest. */
export const pageOf = (moments: readonly Moment[], { page: wanted, step }: Place): Page => {
  const pages = Math.max(1, Math.ceil(moments.length / PAGE_LENGTH));
  const at = step === undefined ? -1 : moments.findIndex(({ steps }) => steps && steps[0] <= step && step <= steps[1]);
  const found = at < 0 ? 1 : Math.ceil((moments.length - at) / PAGE_LENGTH);
  const page = Math.min(pages, Math.max(1, wanted ?? found));
  const end = moments.length - (page - 1) * PAGE_LENGTH;
  return { moments: moments.slice(Math.max(0, end - PAGE_LENGTH), end), page, pages };
};
