import { writesOf } from "../closeout.js";
import { broke, kept, type Rule, unsure } from "../findings.js";
import { restates } from "../reading/wording.js";
import { fieldsOf } from "../reading/work.js";
import { type Call, callsOf, fileOf, isWait, stepsBefore, type Step, stepsAfter } from "../steps.js";

const FILE = "QUESTIONS.md";
const REMEDY = `The root should have added the question, with its recommendation, to ${FILE}`;

const pauses = (step: Step): boolean => isWait(step) || step.kind === "turn-end";

function titlesOf({ event }: Call): string[] {
  const { questions } = fieldsOf(event.input);
  const asked = Array.isArray(questions) ? questions.map(fieldsOf) : [];
  return asked.map(({ title, question }) => String(title ?? question ?? "")).filter((title) => title !== "");
}

export const ownerQuestions: Rule = {
  holds: `each question to the owner has an entry in ${FILE}`,
  untriggered: "the root asked the owner nothing",
  *check(timeline) {
    const asks = callsOf(timeline, "request_user_input_async");
    const writes = asks.length > 0 ? writesOf(callsOf(timeline), FILE) : [];
    const allTitles = asks.flatMap(titlesOf);
    /** Writes in other words than any question's. Each can stand for one question that was asked beside it. */
    const spare = new Set(writes.filter(({ text = "" }) => !allTitles.some((title) => restates(text, title))));

    for (const ask of asks) {
      const file = fileOf(timeline, ask, FILE);
      const entries = titlesOf(ask).map((title) => {
        const write = writes.find(({ text = "", how }) => how === "writes" && restates(text, title));
        return write?.call ?? (restates(file?.value.text ?? "", title) ? file : undefined);
      });
      if (entries.length > 0 && entries.every(Boolean)) {
        yield kept(ask, ...entries);
        continue;
      }

      const from = ask.at - stepsBefore(timeline, ask, pauses).length;
      const [, pause] = stepsAfter(timeline, ask, pauses);
      const later = [...spare].find(({ call }) => call.at >= from);
      const [, end] = stepsAfter(timeline, ask, ({ kind }) => kind === "turn-end");
      if (later?.how === "writes" && later.call.at < (pause?.at ?? Infinity)) {
        spare.delete(later);
        yield kept(ask, later.call);
      } else if (later) yield unsure("unclear", `a later call may have put this question in ${FILE}`, ask, later.call);
      else if (end ?? (file && pause))
        yield broke(`the root asked the owner, with no entry in ${FILE}`, REMEDY, ask, file);
      else yield unsure("unfinished", `the question has no entry in ${FILE} yet`, ask);
    }
  },
};
