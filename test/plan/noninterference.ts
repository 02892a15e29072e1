import { generatePlan, inputValue } from "./generate.ts";

// Takes the kernel as an argument, so that the mutation run can pass in a damaged one.

const VOCABULARY = {
  tools: new Map([
    ["input", {}],
    ["output", {}],
  ]),
  canExtract: true,
  now: "",
};
const ORIGIN = { name: "input", step: 1 };

/** For each property: a contract for high results, and what an observer at the low level may see. */
export const PROPERTIES = {
  secrecy: { high: { trust: "trusted", readers: "secret" }, isLow: (label) => label.secret === null },
  integrity: { high: { trust: "untrusted", readers: "public" }, isLow: (label) => label.sources.length === 0 },
};

export const resultOf = (kernel, value, returns, inherited = kernel.PUBLIC) => {
  const contract = { format: "text", authors: [], fields: [], ...returns };
  const provenance = {
    origin: ORIGIN,
    returns: contract,
    inherited,
    stored: kernel.PUBLIC,
    stray: false,
    fetchedFrom: [],
  };
  return kernel.resultValue(kernel.readOutcome({ structured: value }, provenance), contract.fields);
};

/** All that the low observer sees of one run, and whether the run reached its end. */
const observe = (kernel, plan, seed, world, { high, isLow }) => {
  const { PUBLIC, deepLabel, jsonOf, joinAll, labelled } = kernel;
  const seen = [];
  const view = (value) => (isLow(deepLabel(value)) ? jsonOf(value) : "high");
  const machine = kernel.interpret(plan);
  try {
    let step = machine.next();
    while (!step.done) {
      const need = step.value;
      if (need.kind === "extract") {
        step = machine.next(
          labelled(
            JSON.stringify(need.request)
              .split("")
              .reduce((sum, each) => (sum * 7 + each.charCodeAt(0)) % 3, 0),
            PUBLIC,
          ),
        );
        continue;
      }
      // The harness lets every call through, and the observer sees exactly what the labels say that it may.
      if (need.tool === "output" && isLow(need.branch))
        seen.push([...need.args].map(([name, value]) => [name, view(value)]));
      const inherited = joinAll([need.branch, ...[...need.args.values()].map(deepLabel)]);
      const of = need.tool === "input" ? jsonOf(need.args.get("of")) : undefined;
      const low = { trust: "trusted", readers: "private" };
      const returns = of?.startsWith("high")
        ? { ...high, fields: of.endsWith("record") ? [{ path: ["a"], ...low }] : [] }
        : low;
      step = machine.next(resultOf(kernel, of ? inputValue(of, seed, world) : null, returns, inherited));
    }
    const { value } = step;
    seen.push(isLow(value.label) && Array.isArray(value.data) ? value.data.map(view) : view(value));
    return { seen: seen.map((each) => JSON.stringify(each)), finished: true };
  } catch (error) {
    if (!(error instanceof kernel.PlanFault)) throw error;
    return { seen: seen.map((each) => JSON.stringify(each)), finished: false };
  }
};

/** Runs one plan in two worlds that differ only in high values. Where a run stops may differ; nothing before that may. */
export const compareRuns = (kernel, seed) => {
  const code = generatePlan(seed);
  const plan = kernel.check(code, VOCABULARY);
  let finished = true;
  for (const [property, levels] of Object.entries(PROPERTIES)) {
    const [one, two] = [0, 1].map((world) => observe(kernel, plan, seed, world, levels));
    const isPrefix = (short, long) => !short.finished && short.seen.every((each, index) => each === long.seen[index]);
    if (one.seen.join() !== two.seen.join() && !isPrefix(one, two) && !isPrefix(two, one))
      return { leak: { property, seed, code, one, two } };
    finished &&= one.finished && two.finished;
  }
  return { finished };
};
