import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SluicegateError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";
import { stateFolder } from "../../../base/state-folder.ts";
import { lockFileIn } from "../../../guard/policy/lock-file.ts";
import type { Policy } from "../../../guard/policy/policy.ts";
import { holdsSecrets, isSecretFile, withoutSecrets } from "../../../guard/secrets/files.ts";
import { HOOK_CLIENTS, type Machine, settingsFilesOf } from "../../../guard/workspace/client-files.ts";
import { isLink, realPlace, realPlaces } from "../../../guard/workspace/real-place.ts";
import { unnamedThatRunOutside } from "../../../guard/workspace/runs-later.ts";
import { dossierRecordIn } from "../../../guard/workspace/workspace.ts";
import { setupOf } from "../../hooks/settings/read.ts";
import type { Opening } from "../openings.ts";
import { around, holds, isReadOnly, isVisible, type Layout } from "./layout.ts";
import { closedPlaces, listeningSockets } from "./machine.ts";
import { ownCode } from "./needs.ts";
import type { OwnFiles } from "./own-files.ts";
import type { Reserved } from "./placeholders.ts";
import { committedForm, hooksFoldersIn, plainBytes, plainText, type Repository, repositoryOf } from "./repository.ts";
import { asBytes, asText, type Survey, Surveyor, surveyAll } from "./survey.ts";

const passesLinkIn = (folders: readonly string[], path: string): boolean => {
  if (dirname(path) === path) return false;
  const place = join(realPlace(dirname(path)), basename(path));
  return (isLink(place) && folders.some((folder) => holds(folder, place))) || passesLinkIn(folders, dirname(path));
};

const refuse = (problem: string, help: string): never => {
  throw new SluicegateError("policy/unsafe-setup", problem, help);
};

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();

interface Project {
  readonly root: string;
  readonly repository: Repository | undefined;
}

/** What a sandbox needs besides the project. */
export interface Needs {
  /** These stay readable, unless that would open a folder which is hidden as a whole. */
  readonly readable: readonly string[];
  readonly hidden: readonly string[];
  /** Folders that nothing outside uses. */
  readonly private: readonly string[];
  /** Those that stand in for `/tmp` and the home folder. */
  readonly scratch: readonly string[];
  /** The user has told the client to change nothing. */
  readonly onlyReads: boolean;
}

export interface Plan {
  readonly layout: Layout;
  /** What a command sees in place of a secret file. */
  readonly standIns: ReadonlyMap<string, Buffer | string>;
  /** Links that run outside. A mount protects only what they lead to. */
  readonly links: readonly string[];
  readonly survey: Survey;
  readonly secretsInReadable: readonly string[];
  /** Folders that commands can write and no survey looks into. */
  readonly unsurveyed: readonly string[];
}

/** Works out, from the policy and the disk as it is now, what a project's sandbox may see and change. */
export class ProjectFiles {
  readonly root: string;
  readonly repository: Repository | undefined;
  /** The user's folders that commands can change. */
  readonly writable: readonly string[];
  readonly skipped: readonly string[];
  readonly reserved: Reserved;
  readonly own: OwnFiles;
  /** The workspace, and each other checkout that commands can write. */
  readonly #projects: readonly Project[];
  readonly #policyFile: string;
  readonly #machine: Machine;
  readonly #opened: readonly string[];
  readonly #surveyors: readonly Surveyor[];
  readonly #ofReadable: readonly Surveyor[];

  constructor(policy: Policy, policyFile: string, machine: Machine, openings: readonly Opening[], own: OwnFiles) {
    const root = policy.project;
    const spelledOut = (path: string): string => resolve(root, path.replace(/^~(?=$|\/)/, machine.home));
    const [read, write, hide] = [policy.sandbox.read, policy.sandbox.write, policy.sandbox.hide].map((paths = []) =>
      paths.map(spelledOut),
    ) as [string[], string[], string[]];
    // A place that has gone, or that leads elsewhere by now, is not what the person opened.
    for (const { path, writes } of openings)
      if (existsSync(path) && realPlace(path) === path) (writes ? write : read).push(path);
    const [home, state] = [realPlace(machine.home), realPlace(stateFolder())];
    const repository = repositoryOf(root, home);
    const neighbours = realPlaces(write).flatMap((top) => {
      const its = repositoryOf(top, home);
      return its?.top === top && its.top !== repository?.top ? [{ root: top, repository: its }] : [];
    });
    this.#projects = [{ root, repository }, ...neighbours];
    const gitFolders = this.#projects.flatMap((each) =>
      each.repository && !holds(each.root, each.repository.common) ? each.repository.common : [],
    );
    this.root = root;
    this.own = own;
    this.repository = repository;
    this.writable = [...new Set([root, ...realPlaces(write), ...gitFolders])];
    this.skipped = [state, ...realPlaces(hide)];
    this.#policyFile = policyFile;
    this.#machine = machine;
    this.#opened = [...realPlaces(read), ...(repository && repository.top !== root ? [repository.top] : [])];

    for (const path of this.writable) {
      if (holds(path, home))
        refuse(`the sandbox could write to all of the home folder, through ${path}`, "use a project's own folder");
      if (!existsSync(path))
        refuse(`${path}, under \`sandbox.write\`, does not exist`, "create it, or remove the entry");
    }
    for (const path of [...this.writable, ...this.#opened].filter((each) => holds(state, each)))
      refuse(`${path} is in the state folder, which the sandbox never sees`, "keep the two apart");
    this.reserved = [
      [lockFileIn(root), `${JSON.stringify({ version: 1, servers: [] })}\n`],
      ...this.#projects.flatMap((each) => this.#placesToReserve(each)),
    ];
    const dangling = this.reserved.map(([path]) => path).filter((path) => !existsSync(path));
    // An earlier run may have chosen where such a link leads.
    for (const path of [policyFile, stateFolder(), ...dangling, ...read, ...write])
      if (passesLinkIn(this.writable, path))
        refuse(
          `${path} leads through a symbolic link that can be changed from inside`,
          "put the real thing in its place",
        );
    this.#surveyors = this.writable.map((folder) => new Surveyor(folder, this.skipped));
    this.#ofReadable = this.#opened
      .filter((path) => !this.writable.some((folder) => holds(folder, path)))
      .map((folder) => new Surveyor(folder, [...this.skipped, ...this.writable]));
  }

  #settingsFiles(cwd: string): string[] {
    return HOOK_CLIENTS.flatMap((client) => settingsFilesOf(client, { ...this.#machine, cwd }));
  }

  #placesToReserve({ root, repository }: Project): Reserved {
    const settingsFolders = new Set([...this.#settingsFiles(root).map(dirname), join(root, ".agents")]);
    const ofGit = ({ own, common }: Repository): Reserved => [
      [join(common, "hooks")],
      // It would point git at other settings. With a dot it means what its absence does.
      [join(common, "commondir"), ".\n"],
      ...(/worktreeConfig/i.test(plainText(join(common, "config")))
        ? [[join(own, "config.worktree"), ""] as const]
        : []),
    ];
    return [
      [join(root, ".mcp.json"), `${JSON.stringify({ mcpServers: {} })}\n`],
      ...[...settingsFolders].flatMap((folder) => (dirname(folder) === root ? [[folder] as const] : [])),
      ...(repository && existsSync(join(repository.own, "HEAD")) ? ofGit(repository) : []),
    ];
  }

  survey(): Survey {
    return surveyAll(this.#surveyors);
  }

  /** No command can have made these. */
  secretsInReadable(): string[] {
    return surveyAll(this.#ofReadable).secrets;
  }

  /** The scripts that a client's servers and hooks start. */
  #startedByClients(cwd: string): string[] {
    const words = HOOK_CLIENTS.map((client) => setupOf(client, { ...this.#machine, cwd })).flatMap(
      ({ servers, otherHooks }) => [
        ...servers.flatMap(({ launch }) => ("command" in launch ? launch.command : [])),
        ...otherHooks.flatMap(({ command }) => command.replace(/["']/g, "").split(/[\s;&|]+/)),
      ],
    );
    return words.map((word) => resolve(cwd, word.replace(/^\$\{?\w+\}?(?=\/)/, "."))).filter(isFile);
  }

  #theUsers(found: readonly string[]): string[] {
    return found.flatMap((bytes) => {
      if (this.own.harmless.has(bytes)) return [];
      const path = asText(bytes);
      if (asBytes(path) === bytes) return [path];
      throw new SluicegateError(
        "input/invalid",
        `${printable(path)} cannot be protected, as its name is not UTF-8`,
        "rename it",
      );
    });
  }

  #secretsIn(
    { secrets, links }: Survey,
    inReadable: readonly string[],
  ): Pick<Plan, "standIns"> & Pick<Layout, "secrets"> {
    const gitConfig = [
      ...this.#projects.flatMap(({ repository }) => repository?.common ?? []),
      ...this.#opened.map((folder) => join(folder, ".git")),
    ].map((folder) => join(folder, "config"));
    const isShown = (path: string): boolean =>
      [...this.writable, ...this.#opened].some((folder) => holds(folder, path));
    // A link called `.env` makes a secret of the file that it leads to.
    const linked = realPlaces(links.map(asText).filter((path) => isSecretFile(basename(path)) && holdsSecrets(path)));
    const isTheUsers = (path: string): boolean => !this.own.hasSecretFile(path);
    const found = [
      ...this.#theUsers([...secrets.filter(isTheUsers), ...inReadable]),
      ...linked.filter((path) => isShown(path) && isFile(path) && isTheUsers(asBytes(path))),
      ...gitConfig.filter((path) => holdsSecrets(path)),
    ];
    const standIns = new Map<string, Buffer | string>();
    const hidden = [...new Set(found)].filter((path) => {
      if (this.#opened.includes(path) || !existsSync(path)) return false;
      const committed = isFile(path) ? committedForm(this.repository, path) : undefined;
      if (committed?.equals(plainBytes(path) ?? Buffer.alloc(committed.length + 1))) return false;
      const standIn = committed ?? withoutSecrets(path);
      if (standIn !== undefined) standIns.set(path, standIn);
      return true;
    });
    return { secrets: hidden, standIns };
  }

  /** Call it while the reserved places exist, and while no command runs. */
  plan(needs: Needs): Plan {
    const { root, skipped } = this;
    const survey = this.survey();
    const secretsInReadable = this.secretsInReadable();
    const { secrets, standIns } = this.#secretsIn(survey, secretsInReadable);
    const guarded = [
      ...[this.#policyFile, dossierRecordIn(root), ...this.reserved.map(([path]) => path)],
      ...this.#theUsers([...survey.runOutside, ...survey.runByGit]),
      ...this.#projects.flatMap(({ root: top, repository }) => [
        ...this.#settingsFiles(top),
        ...unnamedThatRunOutside(top, top === root ? undefined : hooksFoldersIn(repository)),
        ...this.#startedByClients(top),
      ]),
      ...ownCode(),
      ...this.#opened.filter((path) => isFile(path) && holdsSecrets(path)),
    ];
    const isWritable = (path: string): boolean => this.writable.some((folder) => holds(folder, path));
    const all = [...new Set(realPlaces(guarded))].filter((path) => isWritable(path) && existsSync(path));
    const reopened = [join(root, ".claude", "worktrees")].filter(
      (path) => !needs.onlyReads && existsSync(path) && realPlace(path) === path,
    );
    const readOnly = all.filter((path) => !isReadOnly({ readOnly: all, reopened }, dirname(path)));

    const closed = closedPlaces(this.#machine.home);
    const isHarmless = (path: string): boolean =>
      existsSync(path) &&
      !closed.some((each) => holds(realPlace(path), each)) &&
      !skipped.some((each) => holds(each, realPlace(path))) &&
      !passesLinkIn([...this.writable, ...needs.private], path);
    const writable = [...(needs.onlyReads ? [] : this.writable), ...needs.private];
    const opened = [...this.#opened, ...(needs.onlyReads ? this.writable : [])];
    const readable = [...new Set([...needs.readable.filter(isHarmless).map((path) => resolve(path)), ...opened])];
    const hidden = [
      ...closed.filter((path) => ![...opened, ...writable].includes(path)),
      ...skipped,
      ...needs.hidden,
    ].filter(existsSync);
    const layout = {
      writable,
      readOnly,
      reopened,
      hidden,
      readable: readable.flatMap((path) => around(path, writable)),
      secrets,
    };
    const sockets = [...listeningSockets(), ...this.#theUsers(survey.sockets)].filter(
      (path) => isVisible(layout, path) && existsSync(path),
    );
    return {
      layout: { ...layout, hidden: [...hidden, ...new Set(sockets)] },
      standIns,
      links: guarded.filter((path) => isLink(path) && isWritable(path) && !isReadOnly(layout, path)),
      survey,
      secretsInReadable,
      unsurveyed: [...needs.private, ...needs.scratch],
    };
  }
}
