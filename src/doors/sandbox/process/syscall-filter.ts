// The runtime's own filter forbids every Unix socket, which tsx and Python's multiprocessing need. This one leaves them
// to the mounts, and forbids what no namespace contains.

interface Architecture {
  readonly audit: number;
  readonly socket: number;
  readonly fcntl: number;
  /** clone and unshare. */
  readonly makeNamespaces: readonly number[];
  /** add_key, request_key and keyctl, which open the user's keys in the kernel. */
  readonly keyring: readonly number[];
}

const ARCHITECTURES: Readonly<Record<string, Architecture>> = {
  x64: { audit: 0xc000003e, socket: 41, fcntl: 72, makeNamespaces: [56, 272], keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, fcntl: 25, makeNamespaces: [220, 97], keyring: [217, 218, 219] },
};

/** io_uring_setup and clone3 take arguments that a filter cannot read. Programs do without them if they are missing. */
const UNREADABLE = [425, 435];
/** Unix, IPv4, IPv6 and netlink. A virtual machine's sockets, for one, would lead to its host. */
const FAMILIES = [1, 2, 10, 16];
const [X32_CALLS, NEW_USER_NAMESPACE] = [0x40000000, 0x10000000];

const [SET_SIGNAL, SIGCONT] = [10, 18];

/** An operation, how far to jump if its test holds and if it does not, and its operand. */
type Instruction = readonly [number, number, number, number];

const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const [NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT, THIRD_ARGUMENT] = [
  load(0),
  load(4),
  load(16),
  load(24),
  load(32),
];
const verdict = (value: number): Instruction => [0x06, 0, 0, value];
const [ALLOW, FORBID, MISSING] = [verdict(0x7fff0000), verdict(0x50001), verdict(0x50026)];
const when =
  (test: number) =>
  (operand: number, ...body: Instruction[]): Instruction[] => [[test, 0, body.length, operand], ...body];
const [ifEqual, ifAtLeast, ifBitsSet] = [when(0x15), when(0x35), when(0x45)];

/** A program for bubblewrap's `--seccomp`. Undefined on a processor whose calls are not listed here. */
export const syscallFilter = (): Buffer | undefined => {
  const own = ARCHITECTURES[process.arch];
  if (own === undefined) return undefined;
  const checks = [
    NUMBER,
    ...ifAtLeast(X32_CALLS, MISSING),
    ...[...UNREADABLE, ...own.keyring].flatMap((call) => ifEqual(call, MISSING)),
    ...ifEqual(own.socket, FIRST_ARGUMENT, ...FAMILIES.flatMap((family) => ifEqual(family, ALLOW)), FORBID),
    // With that, a change to a file would wake a process that has been paused.
    ...ifEqual(own.fcntl, SECOND_ARGUMENT, ...ifEqual(SET_SIGNAL, THIRD_ARGUMENT, ...ifEqual(SIGCONT, FORBID)), ALLOW),
    ...own.makeNamespaces.flatMap((call) =>
      ifEqual(call, FIRST_ARGUMENT, ...ifBitsSet(NEW_USER_NAMESPACE, FORBID), ALLOW),
    ),
    ALLOW,
  ];
  const program = [ARCHITECTURE, ...ifEqual(own.audit, ...checks), MISSING];
  const words = program.flatMap(([code, yes, no, operand]) => [code | (yes << 16) | (no << 24), operand]);
  return Buffer.from(Uint32Array.from(words).buffer);
};
