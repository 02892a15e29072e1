import { onTestFinished } from "vitest";
import { createGuard, Handles, Refusal, wrap } from "../../src/index.ts";
import { conforms, worksUnguarded } from "./suite.ts";
import { DEFINITIONS } from "./world.js";

const conversationIn = async ({ policy }) => {
  const guard = await createGuard({ policy });
  onTestFinished(() => guard.close());
  return guard.conversation();
};

const refusalsOnly = (error) => {
  if (!(error instanceof Refusal)) throw error;
};

worksUnguarded();

conforms("the library", async (project) => {
  const conversation = await conversationIn(project);
  return (tool, args) => conversation.call(tool, args, (checked) => project.run(tool, checked)).catch(refusalsOnly);
});

conforms("wrap", async (project) => {
  const plain = Object.fromEntries(DEFINITIONS.map(({ name }) => [name, (args) => project.run(name, args)]));
  const tools = wrap(plain, await conversationIn(project));
  return (tool, args) => tools[tool](args).catch(refusalsOnly);
});

conforms("handles, each revealed", async (project) => {
  const handles = new Handles(await conversationIn(project));
  const reveal = (shown) => shown.startsWith("{{") && handles.reveal(shown);
  return (tool, args) => handles.call(tool, args, (checked) => project.run(tool, checked)).then(reveal, refusalsOnly);
});
