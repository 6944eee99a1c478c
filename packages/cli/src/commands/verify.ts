import { BadInput } from "#evidence";
import { findFiles, RECEIPT_FILES } from "#project";
import { paintFor, verificationJson, verificationText, verifyFiles } from "#report";
import type { DefineCommand } from "../program.js";

const define: DefineCommand = (command) =>
  command
    .description("check receipts' checksums and lineage; runs none of your code")
    .argument("<paths...>", "receipts, or folders of them")
    .option("--json", "print one JSON value, and nothing else")
    .action((paths: string[], { json }: { json?: boolean }) => {
      const checked = verifyFiles(findFiles(paths, RECEIPT_FILES));
      process.stdout.write(json ? verificationJson(checked) : verificationText(checked, paintFor(process.stdout)));
      const errors = checked.flatMap(({ error }) => error ?? []);
      if (errors.length > 0) throw new BadInput(errors.join("\nerror: "));
    });

export default define;
