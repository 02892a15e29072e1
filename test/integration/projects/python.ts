import { join } from "node:path";
import {
  digest,
  GREETING,
  linkProgram,
  mockRegistry,
  PASSED,
  type Place,
  type SampleProject,
  TOOLS,
  toolchainVariables,
  writeFiles,
  zip,
} from "./support.ts";

const WHEEL = "greeting-1.0.0-py3-none-any.whl";

const wheel = (): Buffer => {
  const files = {
    "greeting.py": `TEXT = "${GREETING}"\n`,
    "greeting-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0.0\n",
    "greeting-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  };
  const record = "greeting-1.0.0.dist-info/RECORD";
  return zip({ ...files, [record]: [...Object.keys(files), record].map((name) => `${name},,\n`).join("") });
};

export const pythonProject = async ({ root, home }: Place, manager: "pip" | "uv" = "pip"): Promise<SampleProject> => {
  const archive = wheel();
  const registry = await mockRegistry(() => ({
    "/pypi/simple/greeting/": `<!DOCTYPE html><a href="../../files/${WHEEL}#sha256=${digest("sha256", archive)}">${WHEEL}</a>`,
    [`/pypi/files/${WHEEL}`]: archive,
  }));
  const index = `${registry.origin}/pypi/simple`;
  writeFiles(root, {
    "app.py": "import greeting\n\n\ndef greet():\n    return greeting.TEXT\n",
    "test_app.py": `import unittest\n\nimport app\n\n\nclass Greeting(unittest.TestCase):\n    def test_text(self):\n        self.assertEqual(app.greet(), "${GREETING}")\n        print("${PASSED}")\n`,
    ".gitignore": ".venv\n__pycache__\n",
  });
  const commands = (python: string) => ({ build: `${python} -m compileall -q app.py`, test: `${python} -m unittest` });
  if (manager === "pip") {
    writeFiles(home, { ".config/pip/pip.conf": `[global]\nindex-url = ${index}\ndisable-pip-version-check = true\n` });
    writeFiles(root, { "requirements.txt": "greeting==1.0.0\n" });
    const install = "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt";
    return { env: toolchainVariables(), install, ...commands(".venv/bin/python"), registry };
  }
  writeFiles(home, {
    ".config/uv/uv.toml": `python-downloads = "never"\n[[index]]\nurl = "${index}"\ndefault = true\n`,
  });
  writeFiles(root, {
    "pyproject.toml":
      '[project]\nname = "sample"\nversion = "0.1.0"\nrequires-python = ">=3.8"\ndependencies = ["greeting"]\n',
  });
  const env = toolchainVariables(linkProgram(home, "uv", join(TOOLS, ".venv/bin/uv")));
  return { env, install: "uv sync", ...commands("uv run python"), registry };
};
