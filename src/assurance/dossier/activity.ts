import { DAY_MS } from "../../base/durations.ts";
import { webhookUrl } from "../../guard/monitoring/alerts.ts";
import { ALERT_KINDS, type AlertKind } from "../../guard/monitoring/events.ts";
import type { Operator, Verification } from "../../guard/operator.ts";
import { asOperator, isRecordKept, storeUrl } from "../../guard/operator.ts";
import { unpack } from "../../guard/records/entries.ts";
import { DEFAULT_RETENTION, type Retention } from "../../guard/records/retention.ts";

/** Counts from the log. They hold no name or address. */
export interface Activity {
  readonly verification: Verification;
  readonly days: number;
  readonly calls: number;
  readonly denied: number;
  readonly answers: { readonly yes: number; readonly no: number };
  readonly alerts: Readonly<Record<AlertKind, number>>;
  readonly unacknowledged: number;
}

/** The store's real settings, where the dossier is built. */
export interface Records {
  readonly exists: boolean;
  readonly store: "SQLite" | "PostgreSQL";
  readonly retention: Retention;
  readonly webhook: boolean;
  /** Undefined if the log has no call to these tools. */
  readonly activity: Activity | undefined;
}

const activityIn = async (operator: Operator, tools: ReadonlySet<string>): Promise<Activity | undefined> => {
  const days = new Set<string>();
  const answers = { yes: 0, no: 0 };
  let [calls, denied] = [0, 0];
  for await (const stored of operator.entries()) {
    const { type, time, tool = "", verdict, answer } = unpack(stored);
    if (!tools.has(tool)) continue;
    if (type === "approval") answers[answer === "no" ? "no" : "yes"]++;
    // A call that asks is decided again once it is answered.
    if (type !== "decision" || verdict === "ask") continue;
    days.add(String(Math.floor(Date.parse(time) / DAY_MS)));
    calls++;
    if (verdict === "deny") denied++;
  }
  if (calls === 0) return undefined;
  const alerts = (await operator.recentAlerts()).filter(({ tool }) => tool === undefined || tools.has(tool));
  return {
    verification: await operator.verifyLog(),
    days: days.size,
    calls,
    denied,
    answers,
    alerts: Object.fromEntries(
      ALERT_KINDS.map((kind) => [kind, alerts.filter((each) => each.kind === kind).length]),
    ) as Activity["alerts"],
    unacknowledged: alerts.filter(({ acknowledged }) => !acknowledged).length,
  };
};

/** It makes no store where there is none. */
export const readRecords = async (tools: ReadonlySet<string>): Promise<Records> => {
  const settings = {
    store: storeUrl() === undefined ? "SQLite" : "PostgreSQL",
    webhook: webhookUrl() !== undefined,
  } as const;
  if (!isRecordKept()) return { ...settings, exists: false, retention: DEFAULT_RETENTION, activity: undefined };
  const read = async (operator: Operator): Promise<Records> => ({
    ...settings,
    exists: true,
    retention: await operator.retention(),
    activity: await activityIn(operator, tools),
  });
  return asOperator(read, { asItIs: true });
};
