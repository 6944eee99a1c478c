import { EXIT } from "#evidence";
import { checkLedger, type LedgerOptions, ledgerText } from "#ledger";
import { withProject } from "#project";
import { jsonText, paintFor, progress } from "#report";
import { seedOption, wholeNumber } from "../arguments.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  command
    .description("check that each guarantee cites a proof that is green")
    .argument("[file]", "a Markdown table of Invariant, Guarantee and Proof", "INVARIANTS.md")
    .option("--strict", "fail a cited claim that kills no mutant")
    .option(
      "--catalogue <file>",
      "a catalogue to run, in place of those found; may be repeated",
      (file: string, earlier: string[] = []) => [...earlier, file],
    )
    .addOption(seedOption())
    .option("--runs <n>", "runs for each scenario, in place of its own number", wholeNumber(1))
    .option("--jobs <n>", "workers to use", wholeNumber(1, 256), 1)
    .option("--json", "print one JSON value, and nothing else")
    .option("--out <dir>", "the folder for new receipts", "receipts/runs")
    .action(async (file: string, options: LedgerOptions & { json?: true }) => {
      const { update, clear } = progress();
      const ledger = await withProject((project) =>
        checkLedger(project, file, { ...options, onProgress: update }),
      ).finally(clear);
      console.log(options.json ? jsonText(ledger) : ledgerText(ledger, paintFor(process.stdout)));
      process.exitCode = EXIT[ledger.verdict];
    });

export default define;
