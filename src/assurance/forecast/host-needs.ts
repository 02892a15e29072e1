import { mayNameACredential } from "../../guard/secrets/harmless.ts";
import { gitCommandOf, operandsOf, type Run, type Script } from "./commands.ts";
import { broken, type Stop } from "./stop.ts";

/** Each pattern is matched against a program's name and its arguments. */
const NEEDS: readonly (readonly [cause: string, commands: RegExp])[] = [
  [
    "a command needs a service of this machine",
    /^(?:docker(?:-compose)?|podman|nerdctl|colima|orb|minikube|kind|vagrant|act|systemctl|service|launchctl|journalctl|crontab|sudo|su|doas|mount|diskutil|adb|xcrun simctl|supabase (?:start|stop|db)|brew services) /,
  ],
  [
    "a command needs the desktop",
    /^(?:open|xdg-open|osascript|pbcopy|pbpaste|xclip|wl-copy|screencapture|notify-send|defaults|code|cursor|gh browse) |^gh .* --web /,
  ],
  [
    "a command needs a login that the sandbox hides",
    /^(?:ssh-add|gpg|security|op|vault|aws|gcloud|gsutil|az|kubectl|helm|flyctl|fly|heroku|vercel|netlify|firebase|railway|doppler|claude|codex|gemini|gh auth (?:login|logout|refresh|switch|setup-git|token)|(?:npm|pnpm|yarn|bun|cargo|uv) (?:login|publish|whoami)|twine upload|(?:npx )?wrangler (?!dev|types|.*--(?:dry-run|local))\w+|terraform (?:plan|apply|destroy|import)) /,
  ],
  [
    "a command installs for the whole machine",
    /^(?:(?:brew|port|apt|apt-get|dnf|yum|apk|snap|pipx|gem|cargo|go|uv tool|uv python|mise|asdf|nvm|fnm|pyenv|rustup(?: \w+)?|gh extension) (?:install|uninstall|reinstall|upgrade|update|add|tap|link|use -g)|(?:npm|pnpm|bun) (?:link|(?:i|install|add|update|uninstall|remove) (?:.* )?(?:-g|--global))|yarn global|pip3? install (?:.* )?--user|(?:npx |pnpm |bunx )?playwright install) /,
  ],
  [
    "a command needs a network other than the web",
    /^(?:ssh|scp|sftp|mosh|ping|dig|nslookup|host|traceroute|ngrok|rsync (?:.* )?[\w.@-]+:\S*) /,
  ],
];

/** They speak their own protocol, so they reach only a server that was started in the sandbox. */
export const SOCKET_CLIENT =
  /^(?:psql|pg_isready|pg_dump|pg_restore|createdb|mysql|mariadb|mongo|mongosh|redis-cli|nc|ncat|netcat|telnet)$/;
export const LOOPBACK = /^(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?)$/;

const GIT_SETS_UP = /^(?:config|remote|lfs)$/;
const INSTALLS_GIT_HOOKS = /^(?:(?:npx |uvx |bunx |pnpm )?(?:(?:pre-commit|prek|lefthook) (?:un)?install|husky)) /;

/** Changes to git's hooks and config that name no file. Undefined if it makes none, and else where it does. */
export const gitSetUpBy = (run: Run): string | undefined => {
  if (INSTALLS_GIT_HOOKS.test(`${[run.program, ...run.args].join(" ")} `)) return run.cwd;
  const { name, args, cwd } = gitCommandOf(run);
  if (run.program !== "git" || !GIT_SETS_UP.test(name)) return undefined;
  const [first = "", second] = operandsOf(args, "--file -f --type");
  const reads = first === "get" || args.some((word) => /^(?:--get|--list|-l$)/.test(word));
  const changes =
    name === "config"
      ? !reads && (second !== undefined || args.some((word) => /^--(?:unset|remove)/.test(word)))
      : /^(?:add|remove|rm|rename|set-url|install)$/.test(first);
  return changes ? (args.includes("--global") ? "~" : cwd) : undefined;
};

const hostNeedOf = ({ program, args }: Run): Stop[] => {
  if (args.some((word) => /^(?:--help|--version|help|version)$/.test(word))) return [];
  const line = `${[program, ...args].join(" ").slice(0, 300).replaceAll("\n", " ")} `;
  return NEEDS.filter(([, commands]) => commands.test(line)).map(([cause]) => broken(cause, program));
};

/** What a script needs of the machine, and cannot have in the sandbox, whatever came before it. */
export const hostNeedsOf = ({ runs, inherits, variables }: Script, passedIn: readonly string[]): Stop[] => [
  ...runs.flatMap(hostNeedOf),
  ...inherits
    .filter((name) => /^[A-Z\d_]+$/.test(name) && mayNameACredential(name) && !passedIn.includes(name))
    .filter((name) => !/^(?:GH|GITHUB)_TOKEN$|^OLDPWD$/.test(name))
    .map((name) => broken("a command needs a secret from the environment", name)),
  ...[...variables]
    .filter(
      ([name, value]) => /(?:DB|DATABASE|PG|POSTGRES|MYSQL|REDIS|MONGO)_?HOST$/.test(name) && !LOOPBACK.test(value),
    )
    .map(([name]) => broken("a command needs a network other than the web", name)),
];
