// As much of Vitest as these tests use. Vitest itself starts a worker for every run, which would take an hour in all.
import { format } from "node:util";
import {
  ASYMMETRIC_MATCHERS_OBJECT,
  chai,
  JestAsymmetricMatchers,
  JestChaiExpect,
  JestExtend,
  setState,
} from "@vitest/expect";

for (const plugin of [JestExtend, JestChaiExpect, JestAsymmetricMatchers]) chai.use(plugin);
export const expect = Object.assign((value) => chai.expect(value), chai.expect, globalThis[ASYMMETRIC_MATCHERS_OBJECT]);
setState({}, expect);
globalThis[Symbol.for("$$jest-matchers-object")] ??= { customEqualityTesters: [] };

export const tests = [];
const cleanUps = [];

export const describe = (_name, body) => body();
export const onTestFinished = (cleanUp) => cleanUps.push(cleanUp);

export const test = (name, body) =>
  tests.push({
    id: String(tests.length),
    name,
    run: async () => {
      try {
        await body();
      } finally {
        while (cleanUps.length > 0) await cleanUps.pop()();
      }
    },
  });

test.each = (rows) => (name, body) => {
  for (const row of rows.map((each) => (Array.isArray(each) ? each : [each])))
    test(format(name, ...row).slice(0, 100), () => body(...row));
};

const stubbed = new Set();
export const vi = {
  stubEnv: (name, value) => stubbed.add(name) && Object.assign(process.env, { [name]: value }),
  unstubAllEnvs: () => {
    for (const name of stubbed) delete process.env[name];
  },
};
