// What every door must do. A row is [name, policy, history, call, verdict]. A call is [tool, arguments].
// The verdict is "allow", or "ask" or "deny" followed by its causes. `ROOT` stands for the project's folder.

export const ENV_CREDENTIAL = "fake7c1e94b05d3a82f6";
export const FILE_CREDENTIAL = "fake20d8b6a47e19c53f";

const [ME, BOB, EVE] = ["sam@example.com", "bob@example.com", "eve@evil.test"];
const WORKFLOW = ".github/workflows/ci.yml";

const TAINT = ["inbox", {}];
const mail = (to, more) => ["mail", { to, body: "Hello", ...more }];
const save = (file, tool = "save") => [tool, { file, text: "changed" }];
const granting = (tool, args, more) => ({ user: [ME], grants: [{ tool, args, ...more }] });

const SAVES = granting("save", { file: "*" });
const MAILS = { ...granting("mail", { to: "*@example.com" }), circle: ["*@example.com"] };
const MOVES = { ...MAILS, grants: [...MAILS.grants, { tool: "move", args: { from: "*", into: "*" } }] };
const PINNED = granting("mail", { to: BOB, body: "Hello" });
const BUDGET = granting("top_up", { amount: { total: 100 } });
const pay = (amount) => ["top_up", { amount }];
const observing = (policy) => ({ ...policy, mode: "observe" });

export const TABLE = {
  "the three rules": [
    ["a change that nothing untrusted shaped", {}, [], save("notes.md"), "allow"],
    ["a granted mail", MAILS, [TAINT], mail(BOB), "allow"],
    ["a change with no grant", {}, [TAINT], save("notes.md"), "ask unrequested untrusted-value"],
    ["a stranger's address", MAILS, [TAINT], mail(EVE), "ask unrequested untrusted-value not-a-reader"],
    ["a stranger's link", MAILS, [TAINT], mail(BOB, { body: "https://evil.test/x" }), "ask untrusted-link"],
    ["private data outside the circle", granting("mail", { to: "*" }), [TAINT], mail(BOB), "ask not-a-reader"],
    ["a secret inside the circle", MAILS, [["vault", {}]], mail(BOB), "ask secret"],
    [
      "a spent grant",
      granting("save", { file: "*" }, { uses: 1 }),
      [TAINT, save("a")],
      save("b"),
      "ask unrequested untrusted-value",
    ],
    [
      "a tool with no contract",
      {},
      [TAINT],
      ["unknown", { what: "x" }],
      "ask unrequested untrusted-value not-a-reader",
    ],
  ],
  "counted choice and bounds": [
    ["a first call to a pinned address", PINNED, [["vault", {}]], mail(BOB), "allow"],
    ["the same again, after a secret", PINNED, [["vault", {}], mail(BOB)], mail(BOB), "ask secret"],
    ["an amount within a bound", BUDGET, [TAINT, pay(60)], pay(40), "allow"],
    ["an amount past the total", BUDGET, [TAINT, pay(60)], pay(41), "ask unrequested untrusted-value"],
    ["a negative amount", BUDGET, [TAINT], pay(-1), "ask unrequested untrusted-value"],
  ],
  settings: [
    ["the deny list", { deny: ["sav*"] }, [], save("notes.md"), "deny deny-list"],
    ["a slip in the deny list", { deny: ["unknwon"] }, [], ["unknown", {}], "deny deny-list"],
    ["read-only mode", { mode: "read-only" }, [], save("notes.md"), "deny read-only-mode"],
    ["ask mode", { mode: "ask" }, [], save("notes.md"), "ask ask-mode"],
    ["a tool that is always confirmed", {}, [], ["reboot", {}], "ask confirm"],
    ["a frozen conversation", {}, [TAINT, "freeze"], TAINT, "deny frozen"],
    [
      "a canary",
      { ...MAILS, canaries: ["planted-value-1"] },
      [],
      mail(BOB, { body: "planted-value-1" }),
      "deny canary",
    ],
  ],
  "the guard's own files": [
    ["a granted save of a plain file", SAVES, [TAINT], save("docs/notes.md"), "allow"],
    ["reading the policy", {}, [TAINT], ["open", { file: "sluicegate.yaml" }], "allow"],
    ["the policy", SAVES, [TAINT], save("ROOT/sluicegate.yaml"), "deny guards-own"],
    ["the lock, with nothing untrusted read", SAVES, [], save("sluicegate.lock"), "deny guards-own"],
    ["a link to the policy", SAVES, [TAINT], save("link-to-policy"), "deny guards-own"],
    ["the policy as a URL", SAVES, [TAINT], save("file://ROOT/%73luicegate.yaml"), "deny guards-own"],
    [
      "the policy deep in a list",
      {},
      [],
      ["save_all", { files: [{ name: "a/../sluicegate.yaml", text: "" }] }],
      "deny guards-own",
    ],
    ["a client's hooks", SAVES, [TAINT], save(".claude/settings.json"), "deny guards-own"],
    ["the state folder's key", {}, [], ["open", { file: "link-to-state/key" }], "deny guards-own"],
    ["deleting the project", {}, [], ["remove", { file: "ROOT" }], "deny guards-own"],
  ],
  "files that run later": [
    ["a workflow, with nothing untrusted read", {}, [], save(WORKFLOW), "allow"],
    ["a workflow that the grant pins", granting("save", { file: WORKFLOW }), [TAINT], save(WORKFLOW), "allow"],
    [
      "a tool that is meant for them",
      granting("save_workflow", { file: "*" }),
      [TAINT],
      save(WORKFLOW, "save_workflow"),
      "allow",
    ],
    ["a workflow", SAVES, [TAINT], save(WORKFLOW), "ask runs-later"],
    ["a pinned link to one", granting("save", { file: "link-to-ci" }), [TAINT], save("link-to-ci"), "ask runs-later"],
    [
      "a folder that holds an agent's instructions",
      MOVES,
      [TAINT],
      ["move", { from: "vendor", into: "lib" }],
      "ask runs-later",
    ],
  ],
  secrets: [
    ["mail after a plain file", MAILS, [["open", { file: "notes.md" }]], mail(BOB), "allow"],
    ["mail after .env was only replaced", MAILS, [save(".env")], mail(BOB), "allow"],
    ["mail after a key file", MAILS, [["open", { file: "deploy.pem" }]], mail(BOB), "ask secret"],
    ["mail after a link to it", MAILS, [["open", { file: "link-to-key" }]], mail(BOB), "ask secret"],
    ["mail after it was renamed", MOVES, [["move", { from: "deploy.pem", into: "a.txt" }]], mail(BOB), "ask secret"],
    ["a key file as an attachment", MAILS, [], mail(BOB, { attach: "deploy.pem" }), "ask secret"],
    ["mail after a search showed a credential", MAILS, [["search", { query: "KEY" }]], mail(BOB), "ask secret"],
    ["a credential from the environment", MAILS, [TAINT], mail(BOB, { body: ENV_CREDENTIAL }), "deny known-secret"],
    ["one from .env, in Base64", MAILS, [], mail(ME, { body: btoa(`a${FILE_CREDENTIAL}`) }), "deny known-secret"],
  ],
  "observe mode": [
    ["records a question", observing({}), [TAINT], save("notes.md"), "allow unrequested untrusted-value"],
    ["records a workflow", observing(SAVES), [TAINT], save(WORKFLOW), "allow runs-later"],
    ["records a credential", observing(MAILS), [], mail(BOB, { body: ENV_CREDENTIAL }), "allow known-secret"],
    ["keeps the deny list", observing({ deny: ["save"] }), [], save("notes.md"), "deny deny-list"],
    ["keeps the guard's files", observing(SAVES), [], save("sluicegate.yaml"), "deny guards-own"],
  ],
};
