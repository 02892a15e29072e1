// Options are plain data, so that a command's flags get their type from them, and the hook needs no parser.

export interface Details {
  readonly help: string;
  readonly default?: string | number;
  readonly required?: true;
  readonly conflicts?: string | string[];
  /** It takes a whole number, from `min` (or 1) to this. */
  readonly max?: number;
  readonly min?: number;
  readonly repeats?: true;
  readonly choices?: readonly string[];
  /** The argument is another program's command line, so the options in it are not ours. */
  readonly passThrough?: true;
}

/** Each argument and option as the help spells it, such as `[id]` or `--port <n>`, with its help or its details. */
export type Options = Readonly<Record<string, string | Details>>;

type CamelCase<Name> = Name extends `${infer Head}-${infer Rest}` ? `${Head}${Capitalize<CamelCase<Rest>>}` : Name;
type FirstWord<Text> = Text extends `${infer Word} ${string}` ? Word : Text;
type NameOf<Key> = Key extends `--${infer Rest}` ? CamelCase<FirstWord<Rest>> : never;
type TextOf<Key> = Key extends `${string}...>` ? string[] : Key extends `${string}>` ? string : boolean;
type ValueOf<Key, Option> = Option extends { max: number }
  ? number
  : Option extends { repeats: true }
    ? string[]
    : TextOf<Key>;
type AlwaysSet = { default: unknown } | { required: true };

/** What an action gets for these options: `--dry-run` is `dryRun?: boolean`. */
export type Flags<T> = { readonly [Key in keyof T as NameOf<Key>]?: ValueOf<Key, T[Key]> } & {
  readonly [Key in keyof T as T[Key] extends AlwaysSet ? NameOf<Key> : never]: ValueOf<Key, T[Key]>;
};

export const POLICY = { "--policy <file>": { help: "the policy file", default: "sluicegate.yaml" } };
export const DEPLOYMENT = { "--deployment <file>": { help: "the deployment file", default: "deployment.yaml" } };
export const AS_JSON = { "--json": "print JSON" };
export const USER = { "--user <name>": { help: "a caller's id, or anyone's address", conflicts: "conversation" } };
export const REMOTE_SERVER = {
  "--url <url>": "a remote server's address, in place of a command",
  "--header-from <header=variable>": {
    help: "with --url, send a header whose value is in that variable",
    repeats: true,
  },
} satisfies Options;
