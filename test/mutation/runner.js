// A Stryker test runner that loads the tests once, and switches mutants between runs.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { declareClassPlugin, PluginKind } from "@stryker-mutator/api/plugin";
import { DryRunStatus, MutantRunStatus, TestStatus } from "@stryker-mutator/api/test-runner";

const BUNDLE = "dist/mutation/all.js";

const failureOf = ({ run }) =>
  run().then(
    () => undefined,
    (error) => String(error?.message ?? error),
  );

class Runner {
  #state = Object.assign(globalThis, { __stryker__: {} }).__stryker__;
  #home = realpathSync(mkdtempSync(join(tmpdir(), "sluicegate-mutation-")));
  #loads = 0;
  #unmutated;

  capabilities = () => ({ reloadEnvironment: true });
  dispose = () => rmSync(this.#home, { recursive: true, force: true });

  init() {
    Object.assign(process.env, {
      HOME: this.#home,
      SLUICEGATE_TEST_ROOT: this.#home,
      SLUICEGATE_HOME: join(this.#home, "state"),
    });
  }

  /** A mutant in code that runs on import needs the modules loaded again, with it switched on. */
  async #load(activeMutant) {
    Object.assign(this.#state, { activeMutant, currentTestId: undefined });
    return (await import(`${pathToFileURL(resolve(BUNDLE))}?${this.#loads++}`)).tests;
  }

  async dryRun() {
    const results = [];
    this.#unmutated = await this.#load();
    for (const test of this.#unmutated) {
      const started = performance.now();
      this.#state.currentTestId = test.id;
      const failureMessage = await failureOf(test);
      const status = failureMessage === undefined ? TestStatus.Success : TestStatus.Failed;
      results.push({ id: test.id, name: test.name, status, failureMessage, timeSpentMs: performance.now() - started });
    }
    return { status: DryRunStatus.Complete, tests: results, mutantCoverage: this.#state.mutantCoverage };
  }

  async mutantRun({ activeMutant, testFilter, mutantActivation, hitLimit }) {
    const killed = (failureMessage, killedBy) => ({
      status: MutantRunStatus.Killed,
      failureMessage,
      killedBy,
      nrOfTests: 1,
    });
    Object.assign(this.#state, { hitLimit: undefined });
    this.#unmutated ??= await this.#load();
    const tests = mutantActivation === "static" ? await this.#load(activeMutant.id).catch(String) : this.#unmutated;
    if (typeof tests === "string") return killed(tests, []);
    Object.assign(this.#state, { activeMutant: activeMutant.id, hitLimit, hitCount: 0 });
    const chosen = tests.filter(({ id }) => testFilter?.includes(id) ?? true);
    for (const test of chosen) {
      const failure = await failureOf(test);
      if (failure === undefined) continue;
      // What an earlier mutant left behind must not pass for a kill.
      Object.assign(this.#state, { activeMutant: undefined, hitLimit: undefined });
      if (await failureOf(this.#unmutated[test.id] ?? this.#unmutated[0]))
        throw new Error(`"${test.name}" fails with no mutant`);
      return killed(failure, [test.id]);
    }
    return { status: MutantRunStatus.Survived, nrOfTests: chosen.length };
  }
}

export const strykerPlugins = [declareClassPlugin(PluginKind.TestRunner, "in-process", Runner)];
