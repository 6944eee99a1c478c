/** Scenarios that put questions to a second copy of Inquest, and have the unchanged one judge the answers. */
import { claim, observations, type Scenario, scenario } from "inquest";

/** An answer of the form `summary: words` may be expected by its summary alone. */
export type Case = [name: string, expected: string, ask: () => string];

interface Answer {
  name: string;
  expected: string;
  actual: string;
}

function answerTo([name, expected, ask]: Case): Answer {
  try {
    return { name, expected, actual: String(ask()) };
  } catch (error) {
    return { name, expected, actual: `throws ${(error as Error).name}: ${(error as Error).message}` };
  }
}

const isWrong = ({ expected, actual }: Answer): boolean => actual !== expected && !actual.startsWith(`${expected}: `);

/** One run, with a claim for each group of cases. */
export function table(name: string, groups: Record<string, Case[]>): Scenario {
  const isRight = (group: string) =>
    claim(observations<Answer[]>(group), (all) => {
      const wrong = all.flatMap(({ value }) => value).filter(isWrong);
      const faults = wrong.map((each) => `${each.name}: expected ${each.expected}, and got ${each.actual}`);
      return { holds: wrong.length === 0, cites: all, message: faults.join("\n") || "each answer is the expected one" };
    });
  return scenario({
    name,
    runs: 1,
    setup: () => undefined,
    actors: {
      examiner({ observe }) {
        for (const [group, cases] of Object.entries(groups)) observe(group, cases.map(answerTo));
      },
    },
    claims: Object.fromEntries(Object.keys(groups).map((group) => [group, isRight(group)])),
  });
}
