// The tests that reach the decision in their own process. As one file, they load the product once for each mutant.
import "../kernel/vectors.test.ts";
import "../kernel/parts.test.ts";
import "../calls/life.test.ts";
import "../calls/files.test.ts";
import "../kernel/label.test.ts";
