import type { History } from "../record.ts";

/** It says "signed" only of a revision that was written with `--sign`. */
export const historyLead = ({ recorded, since }: History): string => {
  const now = {
    no: "",
    unsigned: "Nothing that the record covers has changed since this revision was last written. ",
    signed: "This revision is on record as signed, and nothing that the record covers has changed since. ",
  }[recorded];
  if (since === undefined) return now || "No earlier revision is on record.";
  const earlier = since.signed
    ? "the previous signed revision"
    : "the previous revision, which is not on record as signed";
  return since.changes.length > 0
    ? `${now}Since ${earlier}:`
    : `${now}Nothing that the record covers differs from ${earlier}.`;
};
