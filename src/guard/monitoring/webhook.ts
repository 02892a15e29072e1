import { MINUTE_MS } from "../../base/durations.ts";
import { postJson } from "../../base/http.ts";
import { secureUrl } from "../../base/secure-url.ts";
import { SCOPE } from "../state/row-names.ts";
import type { Store } from "../store/store.ts";
import { ALERT_TITLES, type Posting } from "./alerts.ts";

const WEBHOOK = { name: "the webhook", help: "check SLUICEGATE_ALERT_WEBHOOK", maxBytes: 1_000_000, timeoutMs: 3000 };

export const parseWebhook = (text: string | undefined): URL | undefined =>
  text === undefined ? undefined : secureUrl(text, "SLUICEGATE_ALERT_WEBHOOK");

/** Posts the alerts that are due, each at least once. Nothing in a post was written by a model, or names a person. */
export const postAlerts = async (store: Store, url: URL): Promise<void> => {
  for await (const { scope, key: id, value, version } of store.scan({ scope: SCOPE.outbox })) {
    const posting = JSON.parse(value) as Posting;
    if (posting.due > Date.now()) continue;
    // Putting it off claims it, so that no other replica posts it too.
    const claim = { scope, key: id, version, value: JSON.stringify({ ...posting, due: Date.now() + MINUTE_MS }) };
    if (!(await store.commit({ writes: [claim], entries: [] }))) continue;
    const { kind, time, conversation } = posting;
    const text = `Sluicegate: ${ALERT_TITLES[kind]}. See \`sluicegate console\`.`;
    await postJson(WEBHOOK, url, { id, kind, time: new Date(time).toISOString(), conversation, text });
    await store.commit({ writes: [{ scope: SCOPE.outbox, key: id, value: null }], entries: [] });
  }
};
