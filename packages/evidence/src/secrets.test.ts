import fc from "fast-check";
import { expect, test } from "vitest";
import { acted, observed } from "./fixtures/sample.js";
import { encode, holdsSecret, isGap, Secrets } from "./index.js";

function secretsOf(...values) {
  const secrets = new Secrets();
  for (const value of values) secrets.add(value);
  return secrets;
}

/** At each place, tries every secret, longest first. */
function redactSlowly(text, values) {
  const longestFirst = values.toSorted((a, b) => b.length - a.length);
  let result = "";
  for (let at = 0; at < text.length;) {
    const found = longestFirst.find((value) => text.startsWith(value, at));
    result += found ? `⟦secret ${values.indexOf(found) + 1}⟧` : text[at];
    at += found?.length ?? 1;
  }
  return result;
}

test("redaction of text and of bytes agrees with a simple search, and a second pass changes nothing", () => {
  // `š` has the same low byte as `a`; `1`, `s` and `e` are in the placeholders.
  const unit = fc.constantFrom("a", "š", "1", "s", "e", ".", "$");
  const values = fc.uniqueArray(fc.string({ unit, minLength: 1, maxLength: 5 }), { minLength: 1, maxLength: 6 });
  const property = fc.property(values, fc.array(fc.oneof(fc.nat(), unit)), (named, parts) => {
    const text = parts.map((part) => (typeof part === "number" ? named[part % named.length] : part)).join("");
    const secrets = secretsOf(...named);
    const wanted = redactSlowly(text, named);
    expect(secrets.redact(text)).toBe(wanted);
    expect(secrets.redact(Buffer.from(text)).toString()).toBe(wanted);
    expect(secrets.redact(wanted)).toBe(wanted);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test("a secret is in no part of a stored event", () => {
  const secret = "hunter2-é";
  const error = Object.assign(new Error(`bad ${secret}`, { cause: secret }), { [secret]: 1 });
  const places = [{ [secret]: [secret] }, new Map([[secret, new Set([secret])]]), Object(secret), new RegExp(secret)];
  const binary = [Buffer.from(`x${secret}`), new TextEncoder().encode(secret).buffer];
  const events = [
    acted({ name: `GET /${secret}`, actor: secret, input: places, output: binary, error, ambient: { env: secret } }),
    { kind: "incident", id: 1, name: "uncaught-error", actor: "a", time: 0, start: 0, message: secret, error },
    { kind: "fault", id: 2, name: "drop", actor: "a", time: 0, start: 0, target: secret },
  ];
  for (const event of events) {
    expect(encode(event).includes(secret)).toBe(true);
    const stored = encode(secretsOf(secret).redactEvent(event));
    expect([stored.includes(secret), holdsSecret(stored)]).toEqual([false, true]);
  }
});

test("equal secrets get equal placeholders, as text or as bytes", () => {
  const secrets = secretsOf("first", Buffer.from("second"), Buffer.from("first"), "");
  expect(secrets.redact(["second", "first", "first"])).toEqual(["⟦secret 2⟧", "⟦secret 1⟧", "⟦secret 1⟧"]);
  expect(secrets.count).toBe(2);
});

test("a secret that is not text is replaced in bytes, and spoils a wider array", () => {
  const secrets = secretsOf(Uint8Array.of(0xff, 0xfe));
  expect(secrets.redact(Buffer.of(0x41, 0xff, 0xfe)).toString()).toBe("A⟦secret 1⟧");
  expect(secrets.redact("\ufffd\ufffd")).toBe("\ufffd\ufffd");
  expect(isGap(secrets.redact(Uint16Array.of(0xfeff)))).toBe(true);
});

test("long secrets with one beginning are told apart", () => {
  const stem = "k".repeat(5000);
  expect(secretsOf(`${stem}a`, `${stem}b`).redact(`${stem}b ${stem}a`)).toBe("⟦secret 2⟧ ⟦secret 1⟧");
});

test("a run can name a new secret for each of many events", () => {
  const secrets = new Secrets();
  const values = Array.from({ length: 5000 }, (_, at) => {
    secrets.add(`eyJ-token-${at}.`);
    return secrets.redactEvent(observed(`sent eyJ-token-${at}.`)).value;
  });
  expect(values.filter((value, at) => value !== `sent ⟦secret ${at + 1}⟧`)).toEqual([]);
});

test("credentials in headers are concealed there and wherever else they appear", () => {
  const secrets = new Secrets();
  const headers = secrets.concealHeaders([
    ["AUTHORIZATION", "Bearer abcdefgh"],
    ["Cookie", "a=1; session=12345678"],
    ["set-cookie", "id=zyxwvuts; Domain=example.test"],
    ["Accept", "*/*"],
  ]);
  expect(headers.map(([, value]) => value)).toEqual(["⟦secret 1⟧", "⟦secret 3⟧", "⟦secret 5⟧", "*/*"]);
  expect(secrets.redact("abcdefgh 12345678 zyxwvuts 1 example.test")).toBe(
    "⟦secret 2⟧ ⟦secret 4⟧ ⟦secret 6⟧ 1 example.test",
  );
});

test("a secret that was re-encoded is not found", () => {
  const encoded = Buffer.from("hunter2").toString("base64");
  expect(secretsOf("hunter2").redact(encoded)).toBe(encoded);
});
