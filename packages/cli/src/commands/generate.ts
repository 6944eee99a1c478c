import { relative } from "node:path";
import { Option } from "commander";
import { EXIT } from "#evidence";
import { checkSuite, planSuite, RUNNER_NAMES, type SuiteOptions, writeSuite } from "#generate";
import { withProject } from "#project";
import { oneLine } from "#report";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  command
    .description("write a test file for each receipt")
    .argument("<paths...>", "receipts, or folders of them")
    .option("--out <dir>", "the suite's folder", "generated")
    .addOption(new Option("--runner <name>", "the test runner").choices(RUNNER_NAMES).default("vitest"))
    .option("--check", "write nothing; fail if the suite is out of date, or its runner and replay disagree")
    .addOption(
      new Option("--inconclusive <what>", "what an INCONCLUSIVE claim's test does")
        .choices(["fail", "skip"])
        .default("fail"),
    )
    .option("--scenario <file>", "the scenario's file, if it has moved")
    .option("--json", "print one JSON value, and nothing else")
    .action((paths: string[], options: SuiteOptions & { check?: true; json?: true }) =>
      withProject(async (project) => {
        const entries = await planSuite(project, paths, options);
        if (!options.check) writeSuite(entries);
        const problems = options.check ? await checkSuite(project, entries, options) : [];
        const files = entries.map(({ testFile }) => relative(".", testFile));
        const agreed = `${files.length} generated ${files.length === 1 ? "file is" : "files are"} up to date, and ${options.runner} agrees with replay`;
        const lines = problems.length > 0 ? problems : options.check ? [agreed] : files.map((file) => `wrote ${file}`);
        console.log(options.json ? JSON.stringify({ files, problems }, null, 2) : lines.map(oneLine).join("\n"));
        process.exitCode = problems.length > 0 ? EXIT.FAIL : project.interrupted ? EXIT.INCONCLUSIVE : EXIT.PASS;
      }),
    );

export default define;
