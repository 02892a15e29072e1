// Random plans, from a seed. Mostly well typed, so that they run far enough to show a leak.

export const randomFrom = (seed) => {
  let state = Math.imul(seed + 1, 0x9e3779b1) >>> 0;
  return (below) => {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x297a2d39) >>> 0;
    return (state >>> 8) % below;
  };
};

/** `input({ of })` gives a value of a type, high or low, and `output({ … })` is what an observer sees. */
export const generatePlan = (seed, { extract = true } = {}) => {
  const random = randomFrom(seed);
  const pick = (...choices) => choices[random(choices.length)];
  const run = (...choices) => pick(...choices)();
  let scope = [];
  let names = 0;
  const within = (variables, write) => {
    const outer = scope;
    scope = [...scope, ...variables];
    const code = write();
    scope = outer;
    return code;
  };
  const input = (type) => `(await input({ of: "${random(3) ? "high" : "low"} ${type}" }))`;
  const leaf = (type, constant) => {
    const known = scope.filter((each) => each.type === type);
    const choice = random(10);
    return choice < 4 && known.length > 0 ? pick(...known).name : choice < 6 ? input(type) : constant();
  };
  const arrow = (body, ...params) => {
    const variables = params.map(() => ({ name: `p${names++}`, type: "number" }));
    const outer = scope;
    scope = [...scope.map((each) => ({ ...each, mutable: false })), ...variables];
    const code = body();
    scope = outer;
    return `async (${variables.map(({ name }) => name)}) => ${code}`;
  };
  const noisy = (value) => (random(5) ? value : `((await output({ value: ${random(9)} })) ?? ${value})`);

  const number = (d) =>
    d <= 0
      ? leaf("number", () => `${random(3)}`)
      : run(
          () => number(0),
          () => `(${number(d - 1)} ${pick("+", "-", "*")} ${number(d - 1)})`,
          () => `(${test(d - 1)} ? ${noisy(number(d - 1))} : ${number(d - 1)})`,
          () => `(${number(d - 1)} ${pick("&&", "||")} ${noisy(number(d - 1))})`,
          () => `${pick(list, text)(d - 1)}.length`,
          () => `(${list(d - 1)}[${number(d - 1)}] ?? 7)`,
          () =>
            `(${record(d - 1)}${run(
              () => ".a",
              () => ".b",
              () => "?.c",
              () => `[${key(d - 1)}]`,
            )} ?? 8)`,
          () => `(${list(d - 1)}.find(${arrow(() => noisy(test(d - 1)), 0)}) ?? 9)`,
          () => `${list(d - 1)}.findIndex(${arrow(() => test(d - 1), 0)})`,
          () => `${list(d - 1)}.reduce(${arrow(() => noisy(number(d - 1)), 0, 1)}, ${number(0)})`,
          () =>
            run(
              () => `sum(${list(d - 1)})`,
              () => `Math.max(0, ...${list(d - 1)})`,
              () => `${list(d - 1)}.indexOf(${number(0)})`,
              () => `Object.keys(${record(d - 1)}).length`,
            ),
          () =>
            extract
              ? `(await extract({ question: "", from: ${pick(number, list, record)(d - 1)}, schema: {} }))`
              : number(0),
        );
  const key = (d) =>
    run(
      () => pick('"a"', '"b"'),
      () => input("key"),
      () => `(${test(d)} ? "a" : "b")`,
    );
  const text = (d) =>
    run(
      () => key(0),
      () => `\`\${${number(d)}}:\``,
      () => `${list(d)}.join("")`,
      () => `JSON.stringify(${record(d)})`,
      () => `(${key(0)} + ${number(d)}).toUpperCase().slice(${number(0)})`,
    );
  const test = (d) =>
    d <= 0
      ? run(
          () => number(0),
          () => `(${number(0)} > 0)`,
        )
      : run(
          () => `(${number(d - 1)} ${pick("<", ">=", "===", "!==")} ${number(d - 1)})`,
          () => `!${number(d - 1)}`,
          () => `${list(d - 1)}.${pick("some", "every")}(${arrow(() => noisy(test(d - 1)), 0)})`,
          () => `(${record(d - 1)}.b == null)`,
          () => `(${key(0)} in ${record(d - 1)})`,
        );
  const list = (d) =>
    d <= 0
      ? leaf("list", () => `[${Array.from({ length: random(4) }, () => number(0))}]`)
      : run(
          () => list(0),
          () => `[...${list(d - 1)}, ${number(d - 1)}]`,
          () => `(${test(d - 1)} ? ${list(d - 1)} : ${list(d - 1)})`,
          () => `${list(d - 1)}.map(${arrow(() => noisy(number(d - 1)), 0, 1)})`,
          () => `${list(d - 1)}.filter(${arrow(() => test(d - 1), 0)})`,
          () => `${list(d - 1)}.flatMap(${arrow(() => list(d - 1), 0)})`,
          () =>
            `${list(d - 1)}.toSorted(async (a, b) => (a - b) * ${pick("1", "-1", `(${number(0)} - 1)`).replace(/\(await input\(.*?\)\)/, "h")})`,
          () =>
            run(
              () => `${list(d - 1)}.slice(${number(0)})`,
              () => `Object.values(${record(d - 1)})`,
              () => `[...new Set(${list(d - 1)})]`,
            ),
        );
  const record = (d) =>
    d <= 0
      ? leaf("record", () => `({ ${pick("a", "b")}: ${number(0)} })`)
      : run(
          () => record(0),
          () => `({ a: ${number(d - 1)}, b: ${number(d - 1)} })`,
          () => `({ a: 1, [${key(d - 1)}]: ${number(d - 1)} })`,
          () => `({ b: 2, ...${record(d - 1)} })`,
          () => `(${test(d - 1)} ? ${record(0)} : ${record(0)})`,
        );
  // Copied on the way in, since JavaScript would share a container that the language never does.
  const fresh = { number, list: (d) => `[...${list(d)}]`, record: (d) => `({ ...${record(d)} })` };

  const declare = (type, mutable = true) => {
    const name = `v${names++}`;
    scope = [...scope, { name, type, mutable }];
    return name;
  };
  const change = () => {
    const { name, type } = pick(...scope.filter(({ mutable }) => mutable));
    const assign = () => `${name} = ${fresh[type](random(2))};`;
    if (type === "number")
      return run(
        assign,
        assign,
        () => `${name}++;`,
        () => `${name} += ${number(1)};`,
      );
    if (type === "list")
      return run(
        assign,
        () => `${name}.push(${number(0)});`,
        () => `${name}.reverse();`,
      );
    return run(assign, () => `${name}[${key(0)}] = ${number(0)};`);
  };
  const output = () =>
    run(
      () => `await output({ value: ${pick(number, number, list, record, text)(random(3))} });`,
      () => `await output(${record(1)});`,
      () => `await output({ value: ${pick(...scope).name} });`,
    );
  const block = (d, inLoop) =>
    within([], () => `{ ${Array.from({ length: 1 + random(2) }, () => statement(d, inLoop)).join(" ")} }`);
  const loop = (head, d) => {
    const name = `i${names++}`;
    const start = head(name);
    return `${start} ${within([{ name, type: "number" }], () => block(d - 1, true))}`;
  };
  const statement = (d, inLoop) =>
    run(
      change,
      change,
      output,
      () => {
        const type = pick("number", "list", "record");
        const value = fresh[type](2);
        return `let ${declare(type)} = ${value};`;
      },
      () => {
        const [from, fallback] = [random(2) ? undefined : list(1), number(0)];
        const source = from ?? record(1);
        const name = declare("number", false);
        return `const ${from ? `[, ${name} = ${fallback}]` : `{ b: ${name} = ${fallback} }`} = ${source};`;
      },
      () =>
        `if (${test(random(2))}) ${inLoop ? pick("break;", "continue;") : random(4) ? change() : `return ${number(0)};`}`,
      () =>
        d > 0
          ? `if (${test(random(2))}) ${block(d - 1, inLoop)}${random(2) ? ` else ${block(d - 1, inLoop)}` : ""}`
          : change(),
      () =>
        d > 0
          ? loop(
              (name) =>
                run(
                  () => `for (const ${name} of [...${list(1)}])`,
                  () => `for (let ${name} = 0; ${name} < ${pick("2", "h")}; ${name}++)`,
                ),
              d,
            )
          : output(),
    );

  scope = [{ name: "h", type: "number" }];
  const start = `const h = await input({ of: "high number" }); let ${declare("number")} = 0; let ${declare("list")} = [1]; let ${declare("record")} = { a: 0 };`;
  const body = Array.from({ length: 1 + random(3) }, () => statement(2, false));
  return [start, ...body, output(), `return [${scope.slice(1).map(({ name }) => name)}];`].join("\n");
};

/** What `input` gives. The low values are the same in every world; `world` changes the high ones. */
export const inputValue = (of, seed, world) => {
  const [level, type] = of.split(" ");
  const random = randomFrom(seed * 31 + type.length + (level === "high" ? 1000 * (world + 1) : 0));
  if (type === "number") return random(3);
  if (type === "key") return "ab"[random(2)];
  if (type === "list") return Array.from({ length: random(4) }, () => random(3));
  // Only `a` is the contract's own field. An outsider chooses the rest, and whether it is there.
  const fixed = randomFrom(seed)(3);
  return random(2) ? { a: fixed, b: random(3) } : { a: fixed };
};
