/** What `--model` and its flags mean. A history's receipt keeps them, so that it can be judged the same way again. */
import { type Action, BadInput, type Event, type Run } from "#evidence";
import { actions, type BuiltInModel, type Claims, linearizable, models, type OperationInput } from "#oracle";

/** The name of the claim that a model gives. */
export const MODEL_CLAIM = "linearizable";
export const MODEL_NAMES = ["register", "cas-register", "kv", "mutex", "counter", "set", "queue"] as const;

const functionOf = ({ input }: Action): string | undefined => (input as OperationInput | undefined)?.f;

/** How each tool departs from Jepsen's own reading. They apply as a history is judged: its record stays as it is. */
const CONVENTIONS = {
  jepsen: (action) => action,
  porcupine: (action) =>
    action.outcome === "refused" && functionOf(action) === "cas" ? { ...action, outcome: "ok", output: false } : action,
  knossos: (action) =>
    action.outcome === "ok" && action.output === null && functionOf(action) === "read"
      ? { ...action, outcome: "refused" }
      : action,
} satisfies Record<string, (action: Action) => Action>;

export type Convention = keyof typeof CONVENTIONS;
export const CONVENTION_NAMES = Object.keys(CONVENTIONS) as Convention[];

const CONVENTION_NOTES: Partial<Record<Convention, string>> = {
  porcupine: "By Porcupine's convention, a failed cas is taken to have seen another value.",
  knossos: "By Knossos's convention, a read of nil is taken to match any value.",
};

export type ModelSettings = {
  /** The built-in model by which the history must be linearizable. */
  model?: (typeof MODEL_NAMES)[number];
  /** The model's first value. */
  initial?: unknown;
  /** The most steps that the search may take. */
  budget?: number;
  /** The most milliseconds that it may take. */
  timeout?: number;
  conventions?: Convention[];
};

function modelOf({ model, initial, budget }: ModelSettings): BuiltInModel | undefined {
  if (model === undefined) {
    const stray = initial !== undefined ? "--initial" : budget !== undefined ? "--budget" : undefined;
    if (stray) throw new BadInput(`${stray} needs --model: a claims file gives these to linearizable() itself`);
    return undefined;
  }
  if (!MODEL_NAMES.includes(model))
    throw new BadInput(`there is no model "${model}"; there are ${MODEL_NAMES.join(", ")}`);
  return initial === undefined ? models[model] : { ...models[model], init: initial };
}

/** The claim that the settings' model gives, if they name one. */
export function modelClaims(settings: ModelSettings): Claims {
  const model = modelOf(settings);
  const { budget, timeout } = settings;
  return model ? { [MODEL_CLAIM]: linearizable(actions(), model, { budget, timeout }) } : {};
}

/** Refuses, by its file and line, the first operation that the model does not know. */
export function checkOperations({ events }: Run, settings: ModelSettings): void {
  const model = modelOf(settings);
  for (const event of model ? events : []) {
    const complaint = event.kind === "action" ? model!.unknownOperation(event) : undefined;
    if (complaint !== undefined) throw new BadInput(`${event.source ?? `event ${event.id}`}: ${complaint}`);
  }
}

/** The run as the settings' conventions read it. Its events keep their ids. */
export function underConventions(run: Run, { conventions = [] }: ModelSettings): Run {
  let { events } = run;
  for (const name of conventions) {
    if (!CONVENTION_NAMES.includes(name)) {
      throw new BadInput(`there is no convention "${name}"; there are ${CONVENTION_NAMES.join(", ")}`);
    }
    events = events.map((event): Event => (event.kind === "action" ? CONVENTIONS[name](event) : event));
  }
  return events === run.events ? run : { ...run, events };
}

/** What a reader of the verdict must know, since the events that it shows are as they were recorded. */
export const notesOn = ({ conventions = [] }: ModelSettings): string[] =>
  conventions.flatMap((name) => CONVENTION_NOTES[name] ?? []);
