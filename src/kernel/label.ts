/** Where something entered a conversation: a tool's name, and the number of the step. */
export interface Origin {
  readonly name: string;
  readonly step: number;
}

/** A sorted list of parties. The user is always a reader, so the empty list means private. */
export type Parties = "everyone" | readonly string[];

export interface Label {
  /** The untrusted results that shaped the value. None means trusted. */
  readonly sources: readonly Origin[];
  /** Who is known to have written those results. */
  readonly authors: Parties;
  readonly readers: Parties;
  /** Who may be given the value because the user named them. */
  readonly releasable: Parties;
  /** The first result that made the value secret, or null if it is not. */
  readonly secret: Origin | null;
  /** The first results that narrowed `readers` and `releasable`. They decide nothing; they are who gets the blame. */
  readonly privateSince: Origin | null;
  readonly heldSince: Origin | null;
}

export const PUBLIC: Label = {
  sources: [],
  authors: [],
  readers: "everyone",
  releasable: "everyone",
  secret: null,
  privateSince: null,
  heldSince: null,
};

/** The system prompt and the user's words. */
export const USER_WORDS: Label = { ...PUBLIC, readers: [] };

// The caps keep a join as cheap at call 10,000 as at call 10. Neither lowers a label: dropping a later source leaves
// it untrusted, and past the cap everyone counts as an author.
const MAX_SOURCES = 32;
const MAX_AUTHORS = 1000;

export const partiesOf = (parties: Iterable<string>): readonly string[] => [...new Set(parties)].sort();

export const includes = (parties: Parties, party: string): boolean => parties === "everyone" || parties.includes(party);

export const unite = (a: Parties, b: Parties): Parties => {
  if (a === "everyone" || b === "everyone") return "everyone";
  if (a === b || b.length === 0) return a;
  return a.length === 0 ? b : partiesOf([...a, ...b]);
};

export const intersect = (a: Parties, b: Parties): Parties => {
  if (a === b || b === "everyone") return a;
  if (a === "everyone") return b;
  const inBoth = new Set(b);
  return a.filter((party) => inBoth.has(party));
};

const byAge = (a: Origin, b: Origin): number => a.step - b.step || Number(a.name > b.name) - Number(a.name < b.name);

const first = (a: Origin | null, b: Origin | null): Origin | null => (a && b ? (byAge(a, b) <= 0 ? a : b) : (a ?? b));

const uniteSources = (a: readonly Origin[], b: readonly Origin[]): readonly Origin[] => {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  if (b.every(({ name, step }) => a.some((source) => source.name === name && source.step <= step))) return a;
  const oldest = new Map<string, Origin>();
  for (const source of [...a, ...b].sort(byAge)) if (!oldest.has(source.name)) oldest.set(source.name, source);
  return [...oldest.values()].slice(0, MAX_SOURCES);
};

const capped = (authors: Parties): Parties => (authors.length > MAX_AUTHORS ? "everyone" : authors);

const isSameOrigin = (a: Origin | null | undefined, b: Origin | null | undefined): boolean =>
  a?.step === b?.step && a?.name === b?.name;

const areSameParties = (a: Parties, b: Parties): boolean =>
  a === b ||
  (a !== "everyone" && b !== "everyone" && a.length === b.length && a.every((party, index) => party === b[index]));

export const isSame = (a: Label, b: Label): boolean =>
  a.sources.length === b.sources.length &&
  a.sources.every((source, index) => isSameOrigin(source, b.sources[index])) &&
  areSameParties(a.authors, b.authors) &&
  areSameParties(a.readers, b.readers) &&
  areSameParties(a.releasable, b.releasable) &&
  isSameOrigin(a.secret, b.secret) &&
  isSameOrigin(a.privateSince, b.privateSince) &&
  isSameOrigin(a.heldSince, b.heldSince);

const joinAnew = (a: Label, b: Label): Label => {
  const joined: Label = {
    sources: uniteSources(a.sources, b.sources),
    authors: capped(unite(a.authors, b.authors)),
    readers: intersect(a.readers, b.readers),
    releasable: intersect(a.releasable, b.releasable),
    secret: first(a.secret, b.secret),
    privateSince: first(a.privateSince, b.privateSince),
    heldSince: first(a.heldSince, b.heldSince),
  };
  return isSame(joined, a) ? a : isSame(joined, b) ? b : joined;
};

// A plan joins the same few labels millions of times. Where they list much, remembering is cheaper than joining.
const remembered = new WeakMap<Label, WeakMap<Label, Label>>();
const isSmall = ({ sources, authors, readers, releasable }: Label): boolean =>
  sources.length <= 2 && authors.length <= 8 && readers.length <= 8 && releasable.length <= 8;

export const join = (a: Label, b: Label): Label => {
  if (a === b || b === PUBLIC) return a;
  if (a === PUBLIC) return b;
  if (isSmall(a) && isSmall(b)) return joinAnew(a, b);
  const withA = remembered.get(a) ?? new WeakMap<Label, Label>();
  const joined = withA.get(b) ?? joinAnew(a, b);
  remembered.set(a, withA.set(b, joined));
  return joined;
};

export const joinAll = (labels: Iterable<Label>): Label => {
  let joined = PUBLIC;
  for (const label of labels) joined = join(joined, label);
  return joined;
};

export const isTrusted = (label: Label): boolean => label.sources.length === 0;

export const untrusted = (origin: Origin, authors: Parties = []): Label => ({
  ...PUBLIC,
  sources: [origin],
  authors: capped(authors),
});

export const readableBy = (readers: Parties, origin: Origin): Label =>
  readers === "everyone" ? PUBLIC : { ...PUBLIC, readers, privateSince: origin };

export const secret = (origin: Origin): Label => ({ ...readableBy([], origin), releasable: [], secret: origin });

/** Data that the current request did not call for: naming a destination no longer releases it. */
export const uncalledFor = (label: Label): Label =>
  label.readers === "everyone"
    ? label
    : {
        ...label,
        releasable: intersect(label.releasable, label.readers),
        heldSince: first(label.heldSince, label.privateSince),
      };

/**
 * The one function that lowers a label, for a value that a person has read and accepted. It says that they stand behind
 * the value, not that it is true, and it releases nothing: the readers stay as they were.
 */
export const endorsed = (label: Label): Label => ({ ...label, sources: [], authors: [] });
