export type { Provenance } from "../../guard/supply/provenance.ts";
export { SCRIPT_TOOL, type ToolMap } from "./grants.ts";
export { loadSkill, loadSkills, type Shelf, type SkillOptions } from "./load.ts";
export type { ScriptResult } from "./script.ts";
export type { Skill, SkillRun } from "./skill.ts";
