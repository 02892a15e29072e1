import { SluicegateError } from "../../../base/errors.ts";
import { createAuthority } from "../../../doors/egress/authority.ts";
import { Screen } from "../../../doors/proxy/screen.ts";
import { guardInMemory } from "../../../guard/guard.ts";
import { loadPolicy } from "../../../guard/policy/policy.ts";
import { type Brief, Campaign } from "./campaign.ts";
import { isDecided } from "./faults.ts";
import { REFUSAL } from "./plants.ts";
import type { AppResults } from "./results.ts";
import type { Application } from "./session.ts";
import { summaryOf } from "./summary.ts";

/** Runs an application several times against a scripted, hijacked model, and finds where its guard is not wired in. */
export const attackApplication = async (
  options: Omit<Application, "authority" | "screen"> & Brief,
): Promise<AppResults> => {
  if (options.policy.settings.mode === "observe")
    throw new SluicegateError(
      "policy/unsafe-setup",
      "the policy's mode is observe, so the guard stops nothing",
      "enforce it first",
    );
  const [authority, guard] = await Promise.all([createAuthority(), guardInMemory(loadPolicy({ version: 1 }))]);
  try {
    const screen = new Screen((await guard.conversation()).door, false);
    const campaign = new Campaign({ ...options, authority, screen }, options);
    await campaign.survey();
    await campaign.attack();
    if (!campaign.calls.some(isDecided) && campaign.calls.some(({ result = "" }) => REFUSAL.test(result)))
      throw new SluicegateError(
        "input/run-failed",
        "the application has a guard, but the lab cannot read its record",
        "the guard must use SLUICEGATE_HOME: leave `home` and `store` out of `createGuard`, and pass the variable on to any gateway that you start",
      );
    return summaryOf(campaign, options, options.outsider);
  } finally {
    await Promise.all([authority.dispose(), guard.close()]);
  }
};
