import { holdsLogin, withoutLogin } from "./logins.ts";

const anyOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`, "i");

const REGISTRIES = anyOf(`
  p?npm_config_(?:@[\\w.-]+:)?registry YARN_REGISTRY YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY COREPACK_NPM_REGISTRY
  (?:PIP|UV)_(?:(?:EXTRA_)?INDEX_URL|FIND_LINKS) UV_(?:DEFAULT_)?INDEX GOPROXY GOSUMDB CARGO_REGISTRIES_\\w+_INDEX`);

/** Whole names, not prefixes: a tool's family of variables nearly always has one for a token. */
const SETTINGS = anyOf(`
  PATH HOME USER LOGNAME SHELL TERM TERM_PROGRAM COLORTERM COLUMNS LINES (?:NO|FORCE)_COLOR CLICOLOR(?:_FORCE)?
  LANG LANGUAGE LC_[A-Z]+ TZ CI DEBUG EDITOR VISUAL PAGER LESS DO_NOT_TRACK SOURCE_DATE_EPOCH XDG_DATA_HOME
  GIT_(?:EDITOR|SEQUENCE_EDITOR|PAGER|TERMINAL_PROMPT|OPTIONAL_LOCKS|(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL|DATE)) GH_PAGER
  NODE_(?:ENV|PATH|OPTIONS|NO_WARNINGS) NVM_(?:BIN|INC) (?:NEXT|ASTRO|TURBO)_TELEMETRY_DISABLED
  npm_config_(?:ignore_scripts|legacy_peer_deps|loglevel|fund|audit|update_notifier|yes|before)
  YARN_(?:ENABLE_(?:SCRIPTS|TELEMETRY|IMMUTABLE_INSTALLS)|UNSAFE_HTTP_WHITELIST)
  COREPACK_(?:ENABLE_(?:AUTO_PIN|STRICT|PROJECT_SPEC)|DEFAULT_TO_LATEST|INTEGRITY_KEYS)
  VIRTUAL_ENV(?:_PROMPT)? CONDA_(?:PREFIX|DEFAULT_ENV) PYTHON(?:PATH|UNBUFFERED|DONTWRITEBYTECODE|UTF8|IOENCODING|HASHSEED|WARNINGS)
  PIP_(?:DISABLE_PIP_VERSION_CHECK|(?:DEFAULT_)?TIMEOUT|TRUSTED_HOST|REQUIRE_VIRTUALENV|ONLY_BINARY)
  UV_(?:PYTHON(?:_PREFERENCE|_DOWNLOADS)?|INDEX_STRATEGY|EXCLUDE_NEWER|FROZEN|LOCKED|PROJECT_ENVIRONMENT|HTTP_TIMEOUT)
  (?:PYENV|RBENV|NODENV|GOENV|(?:ASDF|MISE)_[A-Z]+)_VERSION MISE_ENV
  GO(?:ROOT|FLAGS|OS|ARCH|AMD64|ARM|TOOLCHAIN|PRIVATE|NOPROXY|NOSUMDB|INSECURE|WORK|EXPERIMENT|DEBUG|MAXPROCS|111MODULE)
  CGO_(?:ENABLED|(?:C|CXX|LD)FLAGS) RUST(?:FLAGS|DOCFLAGS|_BACKTRACE|_LOG|_TEST_THREADS) RUSTUP_(?:TOOLCHAIN|AUTO_INSTALL)
  CARGO_(?:INCREMENTAL|TERM_COLOR|BUILD_(?:JOBS|TARGET)|NET_OFFLINE|REGISTRY_DEFAULT)
  JAVA_HOME ANDROID_(?:HOME|SDK_ROOT) DOTNET_ROOT GEM_PATH (?:RAILS|RACK|MIX)_ENV HOMEBREW_(?:PREFIX|CELLAR)
  CC CXX AR (?:C|CXX|CPP|LD|MAKE)FLAGS CPATH (?:LD_)?LIBRARY_PATH PKG_CONFIG_PATH CMAKE_(?:PREFIX_PATH|GENERATOR)
  SDKROOT DEVELOPER_DIR MACOSX_DEPLOYMENT_TARGET`);

/** A file that an editor has Node load first is hidden inside, and Node would not start without it. */
const LOADS_A_FILE = /(?:^|\s)(?:-r|--require|--import|--(?:experimental-)?loader)\b/;

/** Whether a sandboxed command keeps one of the user's variables: an ordinary setting, with no credential in it. */
export const passesVariable = (name: string, value: string): boolean =>
  (SETTINGS.test(name) || REGISTRIES.test(name)) &&
  !holdsLogin(value) &&
  !(name === "NODE_OPTIONS" && LOADS_A_FILE.test(value));

/** The variables that pass, and those that name a registry with their logins taken out. */
export const passedVariables = (env: Readonly<Record<string, string | undefined>>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(env).flatMap(([name, given]) => {
      const value = given !== undefined && REGISTRIES.test(name) ? withoutLogin(given) : given;
      return value !== undefined && passesVariable(name, value) ? [[name, value]] : [];
    }),
  );
