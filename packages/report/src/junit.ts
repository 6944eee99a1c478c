import { extentOf, notesOf, type Reported } from "./facts.js";
import { type Finding, findingsOf } from "./findings.js";
import { escapeMarkup } from "./markup.js";

type Attributes = Record<string, string | number | undefined>;

/** JUnit XML: a suite for each receipt, a case for each claim. INCONCLUSIVE is an `error`; a known bug is `skipped`. */
export function renderJunit(results: readonly Reported[]): string {
  const suites = results.map((result) => ({ result, findings: findingsOf(result) }));
  const time = results.reduce((sum, { searchMs = 0 }) => sum + searchMs, 0);
  const totals = { name: "inquest", ...countsOf(suites.flatMap(({ findings }) => findings)), time: seconds(time) };
  const lines = parent(
    "testsuites",
    totals,
    suites.flatMap(({ result, findings }) => suite(result, findings)),
  );
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...lines, ""].join("\n");
}

function suite(result: Reported, findings: Finding[]): string[] {
  const { receipt, path, searchMs = 0 } = result;
  const { file, seed, createdAt } = receipt;
  // Readers of JUnit tell cases apart by class and name alone, and two files may each have a scenario of one name.
  const name = file === undefined || file === receipt.name ? receipt.name : `${file} > ${receipt.name}`;
  const properties = Object.entries({ receipt: path, seed }).map(([name, value]) => leaf("property", { name, value }));
  const cases = findings.flatMap((finding) => {
    const attributes = { name: finding.name, classname: name, file, time: seconds(searchMs / findings.length) };
    const tag = tagOf(finding);
    if (!tag) return leaf("testcase", attributes);
    const { verdict, expected, message, reason, explanation } = finding;
    const why = expected ? { message: `${verdict}, as expected: ${message}` } : { message, type: reason };
    return parent("testcase", attributes, [leaf(tag, why, explanation)]);
  });
  const attributes = { name, file, ...countsOf(findings), time: seconds(searchMs), timestamp: createdAt.slice(0, 19) };
  return parent("testsuite", attributes, [
    ...parent("properties", {}, properties),
    ...cases,
    leaf("system-out", {}, [extentOf(receipt), ...notesOf(result)].join("\n")),
  ]);
}

function tagOf({ verdict, expected }: Finding): "failure" | "error" | "skipped" | undefined {
  if (expected) return "skipped";
  if (verdict === "FAIL") return "failure";
  return verdict === "INCONCLUSIVE" ? "error" : undefined;
}

function countsOf(findings: Finding[]): Attributes {
  const count = (tag: string): number => findings.filter((finding) => tagOf(finding) === tag).length;
  return { tests: findings.length, failures: count("failure"), errors: count("error"), skipped: count("skipped") };
}

const seconds = (ms: number): string => (ms / 1000).toFixed(3);

function opening(tag: string, attributes: Attributes): string {
  // A parser turns a raw newline or tab in an attribute into a space.
  const escaped = (value: unknown): string =>
    escapeMarkup(String(value)).replace(/[\n\t]/g, (space) => `&#${space.charCodeAt(0)};`);
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined);
  return `<${tag}${pairs.map(([name, value]) => ` ${name}="${escaped(value)}"`).join("")}`;
}

function leaf(tag: string, attributes: Attributes, text = ""): string {
  return opening(tag, attributes) + (text ? `>${escapeMarkup(text)}</${tag}>` : "/>");
}

function parent(tag: string, attributes: Attributes, children: string[]): string[] {
  return [`${opening(tag, attributes)}>`, ...children.map((child) => `  ${child}`), `</${tag}>`];
}
