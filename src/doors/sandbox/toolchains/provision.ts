/** `from` is to be bound over `path`, writable. Both are folders, or both are files. */
export interface Mount {
  readonly path: string;
  readonly from: string;
}

/** What one part of the set-up adds to the sandbox. */
export interface Provision {
  readonly readable?: readonly string[];
  readonly environment?: Readonly<Record<string, string | undefined>>;
  readonly mounts?: readonly Mount[];
  /** Files that may hold a login. Those that do are hidden. */
  readonly suspects?: readonly string[];
  readonly notices?: readonly string[];
}
