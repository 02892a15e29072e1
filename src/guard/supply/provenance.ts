import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { printable } from "../../base/printable.ts";
import { type ArtifactKind, type PinnedArtifact, pinnedArtifacts } from "../policy/lock.ts";
import type { Policy } from "../policy/policy.ts";
import { MAX_SIGNATURE_BYTES, SIGNATURE_FILE, verifyTree } from "./signature.ts";
import { changesBetween, describeChanges, type Hashes, readTree, type Tree } from "./tree.ts";

export interface Provenance {
  readonly state: "pinned" | "signed" | "unknown" | "changed" | "bad-signature";
  readonly detail: string;
  readonly sha256: string;
}

export const SKILL_FILE = "SKILL.md";

/** A skill is its whole folder, even when it is named by its SKILL.md. */
export const rootOf = (path: string, kind: ArtifactKind): string =>
  kind === "skill" && basename(path) === SKILL_FILE ? dirname(resolve(path)) : resolve(path);

export const readArtifact = (root: string, kind: ArtifactKind, keep?: (name: string) => number): Promise<Tree> =>
  readTree(root, {
    followLinks: kind === "model",
    keep: (name) => (name === SIGNATURE_FILE ? MAX_SIGNATURE_BYTES : (keep?.(name) ?? 0)),
  });

const slashed = (from: string, to: string): string => relative(from, to).split(sep).join("/");

/** The last step is not resolved, so a link that is pointed elsewhere is a change to what was pinned. */
const placeOf = (root: string): string =>
  existsSync(dirname(root)) ? join(realpathSync(dirname(root)), basename(root)) : root;

export const pathInLock = (project: string, root: string): string => slashed(project, placeOf(root)) || ".";

export const hashesIn = (pin: PinnedArtifact | undefined): Hashes => new Map(Object.entries(pin?.files ?? {}));

/** The pin of this path, or else, for one file of a model, its part of the folder's pin. */
const pinOf = (root: string, kind: ArtifactKind, tree: Tree, project: string): [PinnedArtifact, Hashes] | undefined => {
  const pins = pinnedArtifacts(project, kind);
  const exact = pins.find(({ path }) => path === pathInLock(project, root));
  if (exact) return [exact, hashesIn(exact)];
  for (const pin of tree.isFolder ? [] : pins) {
    const name = slashed(resolve(project, pin.path), placeOf(root));
    if (name.startsWith("../")) continue;
    const found = hashesIn(pin).get(name);
    return [pin, new Map(found === undefined ? [] : [[basename(root), found]])];
  }
  return undefined;
};

/** A pin outranks a signature, so a publisher's other version cannot replace the one that a person chose. */
export const provenanceOfTree = async (
  root: string,
  kind: ArtifactKind,
  tree: Tree,
  policy: Policy | undefined,
): Promise<Provenance> => {
  const { sha256 } = tree;
  const pinned = policy && pinOf(root, kind, tree, policy.project);
  if (!pinned) {
    const { state, detail } = await verifyTree(tree, policy?.publishers ?? []);
    return { state, detail: state === "unknown" ? `not pinned, and ${detail}` : detail, sha256 };
  }
  const [{ acceptedBy, acceptedAt }, hashes] = pinned;
  const changes = changesBetween(hashes, tree.hashes);
  return changes.length === 0
    ? { state: "pinned", detail: printable(`accepted by ${acceptedBy} at ${acceptedAt}`), sha256 }
    : { state: "changed", detail: `since the pin: ${describeChanges(changes)}`, sha256 };
};

/** Whether a person, or a publisher that the policy trusts, answers for exactly these bytes. */
export const provenanceOf = async (
  path: string,
  kind: ArtifactKind,
  policy: Policy | undefined,
): Promise<Provenance> => {
  const root = rootOf(path, kind);
  return provenanceOfTree(root, kind, await readArtifact(root, kind), policy);
};
