/** A charge that is tried again, with p-retry's back-off. */
import pRetry from "p-retry";

export interface Gateway {
  /** Charges once for each key. */
  charge(key: string): Promise<void>;
}

export type Pay = (gateway: Gateway) => Promise<void>;

const BACK_OFF = { retries: 3, minTimeout: 1000, factor: 2 };
const newKey = (): string => Math.random().toString(36).slice(2);

export const oneKey: Pay = (gateway) => {
  const key = newKey();
  return pRetry(() => gateway.charge(key), BACK_OFF);
};

/** The misuse: the idempotency key is made inside the function that is tried again. */
export const keyPerAttempt: Pay = (gateway) => pRetry(() => gateway.charge(newKey()), BACK_OFF);
