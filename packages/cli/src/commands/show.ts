import { BadInput } from "#evidence";
import { batched, openReceipt, paintFor, type Selection, showJson, showText } from "#report";
import { wholeNumber } from "../arguments.js";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  command
    .description("print a receipt's verdicts, lineage and timeline; runs none of your code")
    .argument("<receipt>", "a receipt; of a damaged one, the intact part is shown")
    .option("--run <n>", "show this kept run, from 1", wholeNumber(1))
    .option("--all", "show every event of every kept run")
    .option("--json", "print one JSON value, with every event")
    .action((path: string, options: Selection & { json?: boolean }) => {
      const opened = openReceipt(path);
      const pieces = options.json ? showJson(opened, options) : showText(opened, options, paintFor(process.stdout));
      for (const text of batched(pieces)) process.stdout.write(text);
      if (opened.damage) throw new BadInput(opened.damage);
    });

export default define;
