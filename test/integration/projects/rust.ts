import {
  digest,
  GREETING,
  mockRegistry,
  PASSED,
  type Place,
  type SampleProject,
  tarball,
  toolchainVariables,
  writeFiles,
} from "./support.ts";

const manifestOf = (name: string): string => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;

export const rustProject = async ({ root, home }: Place): Promise<SampleProject> => {
  const crate = tarball({
    "greeting-1.0.0/Cargo.toml": manifestOf("greeting"),
    "greeting-1.0.0/src/lib.rs": `pub const TEXT: &str = "${GREETING}";\n`,
  });
  const registry = await mockRegistry((origin) => ({
    "/cargo/config.json": { dl: `${origin}/cargo/crates` },
    "/cargo/gr/ee/greeting": {
      name: "greeting",
      vers: "1.0.0",
      deps: [],
      features: {},
      cksum: digest("sha256", crate),
      yanked: false,
    },
    "/cargo/crates/greeting/1.0.0/download": crate,
  }));
  writeFiles(home, {
    ".cargo/config.toml": `[source.crates-io]\nreplace-with = "mock"\n[source.mock]\nregistry = "sparse+${registry.origin}/cargo/"\n`,
  });
  writeFiles(root, {
    "Cargo.toml": `${manifestOf("sample")}\n[dependencies]\ngreeting = "1"\n`,
    "src/main.rs": `fn main() {\n    println!("{}", greeting::TEXT);\n}\n\n#[test]\nfn greets() {\n    assert_eq!(greeting::TEXT, "${GREETING}");\n    println!("${PASSED}");\n}\n`,
    ".gitignore": "target\n",
  });
  const env = { ...toolchainVariables(), RUSTUP_AUTO_INSTALL: "0" };
  return { env, install: "cargo fetch", build: "cargo build", test: "cargo test -- --nocapture", registry };
};
