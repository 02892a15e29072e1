import { MINUTE_MS } from "../../base/durations.ts";
import { SluicegateError } from "../../base/errors.ts";
import { isSecureUrl } from "../../base/secure-url.ts";
import { SCOPE } from "../state/row-names.ts";
import type { Store } from "../store/store.ts";
import { ALERT_TITLES, type Posting } from "./alerts.ts";

const TIMEOUT_MS = 3000;

export const parseWebhook = (text: string | undefined): URL | undefined => {
  if (text === undefined) return undefined;
  if (isSecureUrl(text)) return new URL(text);
  const help = "give an https URL, or an http one on loopback, with no user name in it";
  throw new SluicegateError("input/bad-address", "SLUICEGATE_ALERT_WEBHOOK is not a usable URL", help);
};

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
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ id, kind, time: new Date(time).toISOString(), conversation, text }),
      redirect: "error",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (!response.ok) throw new Error(`it answered with status ${response.status}`);
    await store.commit({ writes: [{ scope: SCOPE.outbox, key: id, value: null }], entries: [] });
  }
};
