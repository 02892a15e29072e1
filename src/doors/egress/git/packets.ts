// Git frames its messages as packets, each after its length in four hex digits. See gitprotocol-pack(5).

export const FLUSH = "0000";
const SIDEBAND_BYTES = 995;

export const packet = (text: string): string => (text.length + 4).toString(16).padStart(4, "0") + text;

/** The packets up to the next flush, one character for each byte, and where that ends. Undefined if none is in sight. */
export const packetsIn = (bytes: Buffer, start = 0): { lines: string[]; end: number } | undefined => {
  const lines: string[] = [];
  for (let at = start; ; ) {
    const digits = bytes.toString("latin1", at, at + 4);
    if (digits === FLUSH) return { lines, end: at + 4 };
    const length = /^[\da-f]{4}$/i.test(digits) ? Number.parseInt(digits, 16) : 0;
    if (length <= 4 || at + length > bytes.length) return undefined;
    lines.push(bytes.toString("latin1", at + 4, at + length).replace(/\n$/, ""));
    at += length;
  }
};

export interface Update {
  readonly ref: string;
  /** Undefined for a ref that is created. */
  readonly from: string | undefined;
  /** Undefined for a ref that is deleted. */
  readonly to: string | undefined;
}

export interface Push {
  readonly updates: readonly Update[];
  readonly capabilities: readonly string[];
  readonly options: readonly string[];
  /** Where the pack begins. */
  readonly packAt: number;
}

const ID = "([\\da-f]{40}|[\\da-f]{64})";
const UPDATE = new RegExp(`^${ID} ${ID} (refs/[!-~\\x80-\\xff]+)$`);
const ADVERTISED = new RegExp(`^${ID} (refs/[^\\0]+)`);

const unlessZero = (id: string): string | undefined => (/^0+$/.test(id) ? undefined : id);

/** Undefined for anything but a plain list of updates, such as a signed push. */
export const pushIn = (bytes: Buffer): Push | undefined => {
  const list = packetsIn(bytes);
  if (list === undefined) return undefined;
  const capabilities = list.lines.flatMap((line) => line.split("\0").slice(1).join(" ").split(/\s/));
  const updates: Update[] = [];
  for (const line of list.lines.filter((each) => !/^shallow [\da-f]+$/.test(each))) {
    const [, from, to, ref] = UPDATE.exec(line.split("\0")[0] ?? "") ?? [];
    if (!from || !to || !ref) return undefined;
    updates.push({ ref, from: unlessZero(from), to: unlessZero(to) });
  }
  const options = capabilities.includes("push-options") ? packetsIn(bytes, list.end) : { lines: [], end: list.end };
  return options && { updates, capabilities, options: options.lines, packAt: options.end };
};

export interface Advertised {
  /** The tip of each branch, by its full name. */
  readonly branches: ReadonlyMap<string, string>;
  readonly defaultBranch: string | undefined;
}

/** Reads the list of refs with which a fetch begins over HTTP. */
export const advertisedIn = (bytes: Buffer): Advertised | undefined => {
  const title = packetsIn(bytes);
  const lines = title?.lines[0]?.startsWith("# service=") ? packetsIn(bytes, title.end)?.lines : undefined;
  if (lines === undefined) return undefined;
  const refs = lines.map((line): [string, string] => {
    const [, id = "", ref = ""] = ADVERTISED.exec(line) ?? [];
    return [ref, id];
  });
  return {
    branches: new Map(refs.filter(([ref]) => ref.startsWith("refs/heads/"))),
    defaultBranch: /[\0 ]symref=HEAD:(\S+)/.exec(lines.slice(0, 2).join(" "))?.[1],
  };
};

/** The report that makes git print a reason beside each ref. It shows nothing of an HTTP error's text here. */
export const rejectionOf = ({ updates, capabilities }: Push, reason: string): Buffer => {
  const said = Buffer.from(reason.replace(/\s+/g, " ")).toString("latin1");
  const lines = ["unpack ok\n", ...updates.map(({ ref }) => `ng ${ref} ${said}\n`)];
  const report = lines.map(packet).join("") + FLUSH;
  if (!capabilities.includes("side-band-64k")) return Buffer.from(report, "latin1");
  const pieces = report.match(new RegExp(`[^]{1,${SIDEBAND_BYTES}}`, "g")) ?? [];
  return Buffer.from(pieces.map((piece) => packet(`\x01${piece}`)).join("") + FLUSH, "latin1");
};
