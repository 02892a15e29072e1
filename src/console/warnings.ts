import { ALERT_TITLES } from "../guard/monitoring/alerts.ts";
import type { Operator } from "../guard/operator.ts";
import type { Warning } from "./shapes.ts";
import { visible, visibleAddresses, whose } from "./visible.ts";

const MOST_ALERTS = 500;

export const warningsIn = async (operator: Operator): Promise<Warning[]> =>
  (await operator.recentAlerts(MOST_ALERTS)).map(({ id, time, step, made, acknowledged, ...alert }) => ({
    ...whose(alert.scope, alert.conversation, alert.caller),
    id,
    time,
    step,
    made,
    acknowledged,
    title: ALERT_TITLES[alert.kind],
    tool: alert.tool && visible(alert.tool),
    destinations: visibleAddresses(alert.destinations),
  }));
