import { claimCard } from "./claim-card.js";
import { differenceCard } from "./difference-card.js";
import { type Child, type Element, fill, h, window } from "./dom.js";
import { highlightOf, lettersOf } from "./highlight.js";
import type { Page, PageClaim, PageReceipt } from "./model.js";
import { linkTo, type Route } from "./route.js";
import { type Stage, stage } from "./stage.js";
import type { Side } from "./step-list.js";
import { loadRun } from "./unpack.js";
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

  const { diverged } = receipt;
  const sides = await sidesOf(page, receipt, at, claim);
  const shown = stage(sides, runPicker(receipt, route.receipt, at));
  const elsewhere = at === diverged?.own ? undefined : linkTo({ receipt: route.receipt, run: diverged?.own });
  const card = claimCard(claim, sides.find(({ isOwn }) => isOwn)!.loaded, shown);
  return { children: [head, diverged && differenceCard(diverged, elsewhere), card, shown.element], keys: shown.keys };
}

/** The run, beside its parent if it diverged, or else beside the order in which its claim holds. */
async function sidesOf(page: Page, { runs, diverged }: PageReceipt, at: number, claim?: PageClaim): Promise<Side[]> {
  const own = {
    isOwn: true,
    loaded: await loadRun(runs[at]!),
    highlight: highlightOf(claim),
    telling: claim?.telling ?? [],
  };
  if (at === diverged?.own) {
    const parent = page.receipts[diverged.receipt]!;
    const before = await loadRun(parent.runs[diverged.run]!);
    const claimBefore = parent.claims.find(({ name, run }) => name === claim?.name && run === diverged.run);
    const [was, is] = diverged.difference?.steps ?? [];
    return [
      { name: "Parent", loaded: before, highlight: highlightOf(claimBefore, was), telling: [] },
      { ...own, name: "This replay", highlight: highlightOf(claim, is), telling: [] },
    ];
  }
  if (!claim?.cause) return [own];
  const { run, race, telling } = claim.cause.passing;
  const highlight = { ...highlightOf(undefined), tone: "PASS", letters: lettersOf(race) };
  return [
    { ...own, name: claim.cause.isSwap ? "Failing order" : "With the fault", isFolded: true },
    {
      name: claim.cause.isSwap ? "Passing order" : "Without it",
      loaded: await loadRun(runs[run]!),
      highlight,
      telling,
      isFolded: telling.length > 0,
    },
  ];
}

function heading({ receipts }: Page, at: number): Element {
  const { name, verdict, origin, extent, notes, command, parents, path, digest } = receipts[at]!;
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
  ];
  const copy: Element = h(
    "button",
    {
      click: () => void window.navigator.clipboard?.writeText(command).then(() => fill(copy, ["Copied"])),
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
