import { basename, join } from "node:path";
import { cargoHome, settingsAt, textsAt, userSettings } from "../../doors/sandbox/toolchains/config-files.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { contentsOf } from "../../guard/workspace/real-place.ts";
import { type Folder, having } from "./manifests.ts";
import { addressesOf, downloads, type Source, variables } from "./source.ts";

const CRATES_IO = [downloads("https://index.crates.io"), downloads("https://static.crates.io", ["crates/*"])];

/** An index says where its crates are. Cargo has kept that answer, if it has ever used the index. */
const downloadAddressesOf = (index: URL, machine: Machine): string[] =>
  contentsOf(join(cargoHome(machine), "registry/index"))
    .filter((folder) => basename(folder).replace(/-[\da-f]+$/, "") === index.hostname)
    .flatMap((folder) => textsAt(settingsAt(join(folder, "config.json"), "json"), "dl"))
    .map((template) => template.replace(/[^/]*\{.*/, ""));

/** Cargo's sparse indexes, and where they keep their crates. */
export const cargoSources = (folders: readonly Folder[], machine: Machine): Source[] => {
  const crates = having(folders, /^Cargo\.toml$/);
  if (crates.length === 0) return [];
  const own = [...folders.slice(0, 1), ...crates].flatMap(({ path }) =>
    ["config.toml", "config"].map((name) => settingsAt(join(path, ".cargo", name), "toml")),
  );
  const written = [
    ...[...own, userSettings("cargo", machine)].flatMap((each) =>
      textsAt(each, "registries.*.index", "source.*.registry"),
    ),
    ...variables(machine, /^CARGO_REGISTRIES_\w+_INDEX$/),
  ];
  const indexes = addressesOf(
    written.flatMap((text) => /^sparse\+(.*)/.exec(text)?.[1] ?? []),
    machine,
  );
  const files = addressesOf(
    indexes.flatMap((index) => downloadAddressesOf(index, machine)),
    machine,
  );
  return [...[...indexes, ...files].map((url) => downloads(url)), ...CRATES_IO];
};
