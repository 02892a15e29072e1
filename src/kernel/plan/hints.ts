// What a planner is told when it writes something outside the language: always the form to use instead.

const FUNCTIONS =
  "functions cannot be defined; write the code in place, or as an arrow inside map, filter, find, some, every, reduce or sort";
const LOOPS = "use for (const item of list), or for (let i = 0; i < n; i++)";
const TEXT = "use includes, split, indexOf and slice, or extract() for free text";
const DATES =
  "dates are text: use now(), addDays, addMinutes, minutesBetween, dateOf, timeOf and weekday, and compare with <";
const ERRORS = "any failure ends the plan; check first with if, and return a message";
const PUSH = "use it as a statement of its own, on a variable";

const HINTS = new Map([
  ["FunctionDeclaration", FUNCTIONS],
  ["FunctionExpression", FUNCTIONS],
  ["ArrowFunctionExpression", FUNCTIONS],
  ["WhileStatement", LOOPS],
  ["DoWhileStatement", LOOPS],
  ["ForStatement", LOOPS],
  ["ForInStatement", "use for (const key of Object.keys(record))"],
  ["SwitchStatement", "use if and else"],
  ["TryStatement", ERRORS],
  ["ThrowStatement", ERRORS],
  ["AssignmentExpression", "assign in a statement of its own"],
  ["UpdateExpression", "assign in a statement of its own"],
  ["ImportDeclaration", "the tools are already in scope"],
  ["ExportNamedDeclaration", "write the statements at the top level"],
  ["ExportDefaultDeclaration", "write the statements at the top level"],
  ["RegExp", TEXT],
  [".match", TEXT],
  [".matchAll", TEXT],
  [".test", TEXT],
  ["Date", DATES],
  ["Set", "use a list, with includes() and unique()"],
  ["Map", "use a record: const counts = {}; counts[key] = 1"],
  ["console", "return what the user should see"],
  [".push", PUSH],
  [".forEach", LOOPS],
  [".pop", "use at(-1) and slice(0, -1)"],
  [".shift", "use [0] and slice(1)"],
  [".splice", "use slice and filter"],
  [".then", "use await"],
  ["Array.from", "use range(0, n), or map"],
  ["extract", "there is no quarantined model here; return the value, and the user will see it"],
]);

export const unsupported = (what: string, shown: string = what): string =>
  `${shown} is not supported: ${HINTS.get(what) ?? "use only the tools, the listed built-ins, and variables declared above"}`;
