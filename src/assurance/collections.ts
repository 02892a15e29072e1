/** As `Map.groupBy`, which Node 20 lacks. */
export const groupBy = <T, Key>(all: readonly T[], keyOf: (each: T) => Key): Map<Key, [T, ...T[]]> => {
  const groups = new Map<Key, [T, ...T[]]>();
  for (const each of all) {
    const group = groups.get(keyOf(each));
    if (group) group.push(each);
    else groups.set(keyOf(each), [each]);
  }
  return groups;
};

/** One of each key, in the order in which the keys first appear. */
export const distinct = <T>(all: readonly T[], keyOf: (each: T) => unknown = (each) => each): T[] => [
  ...new Map(all.map((each) => [JSON.stringify(keyOf(each)), each])).values(),
];

export const pick = <T, Key extends keyof T>(value: T, keys: readonly Key[]): Pick<T, Key> =>
  Object.fromEntries(keys.map((key) => [key, value[key]])) as Pick<T, Key>;
