/**
 * A client of etcd's JSON gateway, for registers that hold numbers. The gateway spells keys and values in base64,
 * sends integers as strings, and leaves out every field that is false or empty.
 */
import type { Http } from "inquest/http";

/** `null` is a key that does not exist. */
export type Value = number | null;

export interface Client {
  read(key: string): Promise<Value>;
  write(key: string, value: number): Promise<void>;
  /** Says whether the key held `from`, and so now holds `to`. */
  compareAndSet(key: string, from: Value, to: number): Promise<boolean>;
}

/** etcd answered with an error. After "request timed out" or "leader changed", the write may still be committed. */
export class EtcdError extends Error {
  override readonly name = "EtcdError";
}

const TIMEOUT_MS = 400;

const encode = (value: string | number): string => Buffer.from(String(value)).toString("base64");
const decode = (text: string): number => Number(Buffer.from(text, "base64").toString());

/** A `serializable` read is answered by one member alone, from whatever it has applied so far. */
export function clientOf(gateway: Http, serializable: boolean): Client {
  async function call<T>(method: string, request: object): Promise<T> {
    const { status, body } = await gateway.request(`/v3/kv/${method}`, {
      method: "POST",
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    const text = Buffer.from(body as Uint8Array).toString();
    if (status !== 200) throw new EtcdError(`${status} ${text.trim()}`);
    return JSON.parse(text) as T;
  }

  return {
    async read(key) {
      const { kvs } = await call<{ kvs?: [{ value: string }] }>("range", { key: encode(key), serializable });
      return kvs ? decode(kvs[0].value) : null;
    },

    async write(key, value) {
      await call("put", { key: encode(key), value: encode(value) });
    },

    async compareAndSet(key, from, to) {
      const test = from === null ? { target: "VERSION", version: "0" } : { target: "VALUE", value: encode(from) };
      const { succeeded } = await call<{ succeeded?: true }>("txn", {
        compare: [{ key: encode(key), result: "EQUAL", ...test }],
        success: [{ requestPut: { key: encode(key), value: encode(to) } }],
      });
      return succeeded === true;
    },
  };
}
