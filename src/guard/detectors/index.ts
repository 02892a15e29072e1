export { type ClassifierOptions, classifier } from "./classifier.ts";
export { type Detector, type Subject, Tripwire, type Watch } from "./detector.ts";
export { actionJudge, judge, type ModerationOptions, moderation, type WindowOptions } from "./judges.ts";
export { rules } from "./rules.ts";
