const GAP = Symbol.for("inquest.gap");

/** Stands where a value could not be stored. A claim that reads one is INCONCLUSIVE. */
export class Gap {
  constructor(readonly reason: string) {}

  get [GAP](): true {
    return true;
  }
}

export const isGap = (value: unknown): value is Gap => typeof value === "object" && value !== null && GAP in value;
