import { claimCard } from "./claim-card.js";
import { type Child, type Element, h, window } from "./dom.js";
import { highlightOf } from "./highlight.js";
import { captionOf } from "./layout.js";
import type { Page, PageClaim, PageReceipt, PageStep } from "./model.js";
import { linkTo, type Route } from "./route.js";
import { type Side, type Stage, stage } from "./stage.js";
import { type LoadedRun, loadRun } from "./unpack.js";
import { badge, icon } from "./verdicts.js";

/** One receipt: its facts, the chosen claim, and that claim's run or the chosen one. */
export async function receiptView(
  page: Page,
  route: Route & { receipt: number },
): Promise<{ children: Child[]; keys?: Stage["keys"] }> {
  const receipt = page.receipts[route.receipt]!;
  const claim = route.claim === undefined ? undefined : receipt.claims[route.claim];
  const at = claim?.run ?? route.run ?? 0;
  const head = heading(page, route.receipt);
  if (!receipt.runs[at]) return { children: [head, claimCard(claim), h("p.hint", {}, "This receipt keeps no run.")] };

  const sides = await sidesOf(page, receipt, at, claim);
  const shown = stage(sides, runPicker(receipt, route.receipt, at));
  return { children: [head, claimCard(claim, sides.at(-1)!.loaded, shown), shown.element], keys: shown.keys };
}

async function sidesOf(page: Page, { runs, diverged }: PageReceipt, at: number, claim?: PageClaim): Promise<Side[]> {
  const loaded = await loadRun(runs[at]!);
  if (at !== diverged?.own) return [{ loaded, highlight: highlightOf(claim), telling: claim?.telling ?? [] }];
  const parent = page.receipts[diverged.receipt]!;
  const before = await loadRun(parent.runs[diverged.run]!);
  const claimBefore = parent.claims.find(({ name, run }) => name === claim?.name && run === diverged.run);
  const [left, right] = firstDifference(before, loaded);
  return [
    { name: "Parent", loaded: before, highlight: highlightOf(claimBefore, left), telling: [] },
    { name: "This replay", loaded, highlight: highlightOf(claim, right), telling: [] },
  ];
}

/** The first steps of two runs that read differently. Ids and places are no guide: one new event shifts them all. */
function firstDifference(...runs: [LoadedRun, LoadedRun]): (PageStep | undefined)[] {
  const stories = runs.map(({ steps }) => steps.filter(([, part]) => part !== "replies"));
  const textOf = (side: number, at: number): string => {
    const [id = -1, part] = stories[side]![at] ?? [];
    const mark = runs[side]!.marks[id];
    return mark ? `${mark.actor} ${part === "begins" ? mark.label : captionOf(mark)}` : "";
  };
  let at = 0;
  while (at < stories[0]!.length && textOf(0, at) === textOf(1, at)) at++;
  return stories.map((steps) => steps[at]);
}

function heading({ receipts }: Page, at: number): Element {
  const { name, verdict, origin, extent, notes, command, parents, path, digest, diverged } = receipts[at]!;
  const link = (to: number, text: string): Element =>
    h(
      "a.kin",
      { attributes: { href: linkTo({ receipt: to }) }, title: receipts[to]!.path },
      icon(receipts[to]!.verdict),
      h("span", {}, text),
    );
  const lineage = [
    ...parents.map((parent) => {
      const text = `${parent.relation} ${parent.digest.slice(0, 12)}`;
      return parent.receipt === undefined
        ? h("span.kin", {}, `${text} (${parent.absence})`)
        : link(parent.receipt, text);
    }),
    ...receipts.flatMap((child, to) =>
      child.parents.some(({ receipt }) => receipt === at) ? link(to, `parent of ${child.digest.slice(0, 12)}`) : [],
    ),
    diverged &&
      diverged.own > 0 &&
      h(
        "a.kin",
        { attributes: { href: linkTo({ receipt: at, run: diverged.own }) } },
        h("span", {}, "where it diverged"),
      ),
  ];
  const copy: Element = h(
    "button",
    {
      click: () => void window.navigator.clipboard?.writeText(command).then(() => (copy.textContent = "Copied")),
      attributes: { "aria-label": "Copy the command" },
    },
    "Copy",
  );
  return h(
    "header.receipt",
    {},
    h(
      ".title",
      {},
      badge(verdict),
      h("h1", { title: name }, name),
      h(".command", {}, h("code", { title: command }, command), copy),
    ),
    h(
      ".facts",
      {},
      h("span", { title: `${path}\n${digest}` }, [origin, extent].filter(Boolean).join(" · ")),
      ...lineage,
    ),
    notes.length > 0 && h("ul.notes", {}, ...notes.map((note) => h("li", {}, note))),
  );
}

function runPicker({ runs }: PageReceipt, receipt: number, at: number): Element | undefined {
  if (runs.length < 2) return undefined;
  const options = runs.map(({ title }, value) => h("option", { attributes: { value } }, title));
  const picker = h("select", { attributes: { "aria-label": "Kept run", id: "run" } }, ...options);
  picker.value = String(at);
  picker.addEventListener("change", () => (window.location.hash = linkTo({ receipt, run: Number(picker.value) })));
  return picker;
}
