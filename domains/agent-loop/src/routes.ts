/** Who runs on what: the root, and each type of lane. */

export interface Model {
  model: string;
  effort: string;
}

export interface Route extends Model {
  purpose: string;
  readOnly?: boolean;
}

const SOL = "gpt-6.1-sol";

export const ROOT_MODEL: Model = { model: SOL, effort: "high" };

export const MOST_THREADS = 19;

/** The protocol's agent types. An operator can replace them. */
export const ROUTES: Record<string, Route> = {
  worker: { model: SOL, effort: "medium", purpose: "Implementation. The default lane." },
  senior: { model: SOL, effort: "high", purpose: "Work that needs judgement, composing, and board batches." },
  "senior-escalation": {
    model: "gpt-6-astra",
    effort: "high",
    purpose: "Only after a tripwire, or on the owner's word.",
  },
  reviewer: { model: SOL, effort: "high", purpose: "Review and security review.", readOnly: true },
  scout: { model: SOL, effort: "low", purpose: "Mapping, sweeps and single waits.", readOnly: true },
};
