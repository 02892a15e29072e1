import type { Warning } from "../shapes.ts";
import { get } from "./client.ts";
import { addresses, badge, button, byline, code, empty, h, heading, item, rows, section } from "./dom.ts";
import { act, type Screen } from "./view.ts";

const alert = (warning: Warning): HTMLElement => {
  const { id, title, tool, destinations, made, time, step, acknowledged } = warning;
  // The row stays where it is, so that a double click cannot acknowledge the next one.
  const acknowledge = button("Acknowledge", "", async () => {
    if (!(await act("alerts/acknowledge", { id }, "Acknowledged"))) return;
    element.focus();
    acknowledge.replaceWith(badge({ text: "Acknowledged", tone: "plain" }));
  });
  const outcome = made ? badge({ text: "Call was made", tone: "bad" }) : badge({ text: "Stopped", tone: "good" });
  const name = h("p", "title", title, " ", made !== undefined && outcome);
  const call = tool !== undefined && h("p", {}, code(tool), addresses("to", destinations));
  const element = item([name, call, byline(warning, time, step)], !acknowledged && acknowledge);
  return element;
};

export const alerts: Screen = async () => {
  const all = await get<Warning[]>("alerts");
  const open = all.filter(({ acknowledged }) => !acknowledged).map(alert);
  const seen = all.filter(({ acknowledged }) => acknowledged).map(alert);
  return [
    heading("Alerts", "Signs of an attack or of careless approval, the latest first."),
    rows(open, empty("No open alerts", "A burst of refusals, a new destination or a canary would appear here.")),
    seen.length > 0 && section("Acknowledged", "Kept until they expire.", h("ul", "panel", ...seen)),
  ];
};
