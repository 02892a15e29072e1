import { MINUTE_MS } from "../../base/durations.ts";
import { messageOf } from "../../base/errors.ts";
import { webhookUrl } from "../monitoring/alerts.ts";
import { subscribe } from "../monitoring/events.ts";
import { parseWebhook, postAlerts } from "../monitoring/webhook.ts";
import { readClock } from "../state/clock.ts";
import type { Home } from "../store/home.ts";
import { claimSweep } from "./retention.ts";

/** A job that never overlaps itself, and whose failure is reported but stops no call. */
const job = (what: string, work: () => Promise<void>): { run: () => Promise<void>; done: () => Promise<void> } => {
  let last = Promise.resolve();
  let queued = false;
  const run = (): Promise<void> => {
    if (queued) return last;
    queued = true;
    last = last
      .then(() => {
        queued = false;
        return work();
      })
      .catch((error) =>
        process.emitWarning(`could not ${what}, and will try again: ${messageOf(error)}`, "Sluicegate"),
      );
    return last;
  };
  return { run, done: (): Promise<void> => last };
};

/** Enforces retention and posts alerts: now, and for as long as the home is open. No scheduler has to be set up. */
export const withBackgroundJobs = async (home: Home): Promise<Home> => {
  let webhook: URL | undefined;
  try {
    webhook = parseWebhook(webhookUrl());
  } catch (error) {
    await home.close();
    throw error;
  }
  const sweep = job("delete expired records", async () => {
    await readClock(home.store);
    if (await claimSweep(home.store)) await (await import("./expiry.ts")).expire(home);
  });
  const post = job("post an alert to the webhook", async () => webhook && postAlerts(home.store, webhook));
  subscribe(home.store, ({ type }) => void (type === "alert" && post.run()));
  void post.run();
  await sweep.run();
  const timer = setInterval(() => void Promise.all([sweep.run(), post.run()]), MINUTE_MS).unref();
  return {
    ...home,
    close: async (): Promise<void> => {
      clearInterval(timer);
      await Promise.all([sweep.done(), post.done()]);
      await home.close();
    },
  };
};
