import { setFlagsFromString } from "node:v8";
import type { Registry } from "prom-client";
import { type Guard, openGuard } from "../guard/guard.ts";
import { exportTraces } from "../guard/monitoring/export.ts";
import { createMetrics } from "../guard/monitoring/metrics.ts";
import type { Policy } from "../guard/policy/policy.ts";
import { EXIT, type ExitCode, warn } from "./terminal.ts";

/** Runs a server, with metrics and traces, until a signal. The first lets requests finish, and a second does not. */
export const runService = async <Running extends { close(): Promise<void> }>(
  policy: Policy,
  start: (parts: { guard: Guard; registry: Registry }) => Promise<Running>,
  announce: (running: Running) => void,
): Promise<ExitCode> => {
  // By default V8 lets garbage grow to four times what is in use, which here is some 30 MB for no gain in speed.
  setFlagsFromString("--heap-growing-percent=30");
  const { observer, registry } = createMetrics();
  const traces = await exportTraces();
  const guard = await openGuard(policy, { observers: [observer, ...(traces ? [traces.observer] : [])] });
  try {
    const running = await start({ guard, registry });
    const stopped = new Promise<void>((stop) => {
      let signals = 0;
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
        process.on(signal, () => (++signals === 1 ? stop() : process.exit(EXIT.failed)));
    });
    try {
      if (policy.settings.mode === "observe") warn("the policy's mode is observe: calls are recorded, not stopped");
      announce(running);
      await stopped;
    } finally {
      await running.close();
    }
    return EXIT.fine;
  } finally {
    await guard.close();
    await traces?.close();
  }
};
