/** The page's entry: its frame, its addresses and its keys. */
import { document, fill, h, window } from "./dom.js";
import type { Page } from "./model.js";
import { overview } from "./overview.js";
import { receiptView } from "./receipt-view.js";
import { linkTo, type Route, routeOf } from "./route.js";
import { sidebar } from "./sidebar.js";
import { unpack } from "./unpack.js";
import { worstFirst } from "./verdicts.js";

const KEY_HINTS = { "j k": "step", "n p": "cited", "[ ]": "claim", "+ − 0": "zoom", a: "all events", o: "overview" };

const page = await unpack<Page>("page");
const nav = h("nav", { attributes: { "aria-label": "Receipts and claims", tabindex: -1 } });
const main = h("main", { attributes: { tabindex: -1 } });
let route: Route = {};
let viewKeys: Record<string, () => void> | undefined;

/** A report opens at its only receipt, or at its only trouble that has no descendant, and else at the overview. */
function opening(): number | undefined {
  const parents = new Set(page.receipts.flatMap((each) => each.parents.map(({ receipt }) => receipt)));
  const latest = [...page.receipts.entries()].filter(([at]) => !parents.has(at));
  const troubled =
    latest.length === 1
      ? latest
      : latest.filter(([, { verdict, standing }]) => verdict !== "PASS" || standing !== "PASS");
  return troubled.length === 1 ? troubled[0]![0] : undefined;
}

/** A receipt opens at its worst claim. A replay with no failure opens at the run that diverged. */
function resolve(hash: string): Route {
  const asked = routeOf(hash);
  const receipt = hash === "" ? opening() : asked.receipt;
  const opened = page.receipts[receipt ?? -1];
  if (!opened) return {};
  const run = asked.run ?? (opened.verdict === "FAIL" ? undefined : opened.diverged?.own);
  const candidates = worstFirst(opened.claims).filter(([, claim]) => run === undefined || claim.run === run);
  return { receipt, run, claim: asked.claim ?? candidates[0]?.[0] };
}

async function navigate(): Promise<void> {
  const wanted = (route = resolve(window.location.hash));
  const { receipt } = wanted;
  main.setAttribute("aria-busy", "true");
  const view = receipt === undefined ? { children: overview(page) } : await receiptView(page, { ...wanted, receipt });
  if (wanted !== route) return;
  viewKeys = view.keys;
  fill(nav, sidebar(page, route));
  fill(main, view.children);
  main.scrollTop = 0;
  main.setAttribute("aria-busy", "false");
  nav.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

function toClaim(by: number): void {
  const order = worstFirst(page.receipts[route.receipt ?? -1]?.claims ?? []).map(([at]) => at);
  const claim = order[order.indexOf(route.claim ?? -1) + by];
  if (claim !== undefined) window.location.hash = linkTo({ receipt: route.receipt, claim });
}

function switchTheme(): void {
  const root = document.documentElement;
  const system = window.matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.setAttribute("data-theme", (root.getAttribute("data-theme") ?? system) === "dark" ? "light" : "dark");
}

const pageKeys: Record<string, () => void> = {
  "]": () => toClaim(1),
  "[": () => toClaim(-1),
  o: () => (window.location.hash = linkTo({})),
  t: switchTheme,
};

window.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (!ctrlKey && !metaKey && target.tagName !== "SELECT") (pageKeys[key] ?? viewKeys?.[key])?.();
});
window.addEventListener("hashchange", () => void navigate());

const hints = Object.entries(KEY_HINTS).map(([keys, job]) =>
  h("span", {}, ...keys.split(" ").map((key) => h("kbd", {}, key)), job),
);
const bar = h(
  "header.bar",
  {},
  h("span.brand", {}, "Inquest"),
  h("span.totals", {}, page.totals),
  h(".keys", {}, ...hints),
  h("button", { click: switchTheme, title: "Light or dark (t)" }, "◐ Theme"),
);
fill(document.getElementById("report")!, [bar, nav, main]);
await navigate();
