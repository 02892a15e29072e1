import {
  GREETING,
  mockRegistry,
  PASSED,
  type Place,
  type SampleProject,
  toolchainVariables,
  writeFiles,
  zip,
} from "./support.ts";

const MODULE = "modules.example/greeting";

export const goProject = async ({ root, home }: Place): Promise<SampleProject> => {
  const manifest = `module ${MODULE}\n\ngo 1.20\n`;
  const registry = await mockRegistry(() => ({
    [`/go/${MODULE}/@v/list`]: "v1.0.0\n",
    [`/go/${MODULE}/@v/v1.0.0.info`]: { Version: "v1.0.0", Time: "2020-01-01T00:00:00Z" },
    [`/go/${MODULE}/@v/v1.0.0.mod`]: manifest,
    [`/go/${MODULE}/@v/v1.0.0.zip`]: zip({
      [`${MODULE}@v1.0.0/go.mod`]: manifest,
      [`${MODULE}@v1.0.0/greeting.go`]: `package greeting\n\nconst Text = "${GREETING}"\n`,
    }),
  }));
  // Go never sends "localhost" to a proxy. In capitals it goes the way that any real registry does.
  const proxy = `${registry.origin.replace("localhost", "LOCALHOST")}/go`;
  writeFiles(home, {
    ".config/go/env": `GOPROXY=${proxy}\nGOSUMDB=off\nGOTOOLCHAIN=local\nGOFLAGS=-modcacherw\nCGO_ENABLED=0\n`,
  });
  writeFiles(root, {
    "go.mod": `module sample\n\ngo 1.20\n\nrequire ${MODULE} v1.0.0\n`,
    "app.go": `package sample\n\nimport "${MODULE}"\n\nfunc Greet() string { return greeting.Text }\n`,
    "app_test.go": `package sample\n\nimport "testing"\n\nfunc TestGreet(t *testing.T) {\n\tif Greet() != "${GREETING}" {\n\t\tt.Fatal(Greet())\n\t}\n\tt.Log("${PASSED}")\n}\n`,
  });
  return {
    env: toolchainVariables(),
    install: "go mod tidy",
    build: "go build ./...",
    test: "go test -vet=off -v ./...",
    registry,
  };
};
