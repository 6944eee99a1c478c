import { type Child, type Element, h } from "./dom.js";
import type { Page, PageReceipt, Verdict } from "./model.js";
import { counted, figure } from "./numbers.js";
import { linkTo } from "./route.js";
import { badge, icon, VERDICTS, worstFirst } from "./verdicts.js";

const LISTED_PASSES = 6;

/** Every receipt and claim, worst first. */
export function overview({ receipts }: Page): Child[] {
  const asked = receipts.filter(({ ancestor }) => !ancestor);
  const tile = (verdict: Verdict): Element => {
    const count = asked.filter((receipt) => receipt.verdict === verdict).length;
    const claims = asked.flatMap((receipt) => receipt.claims).filter((claim) => claim.verdict === verdict).length;
    const detail = h("span.hint", {}, `${count === 1 ? "receipt" : "receipts"} · ${counted(claims, "claim")}`);
    return h(
      `.tile.${count + claims > 0 ? verdict : "none"}`,
      {},
      badge(verdict),
      h("p", {}, h("strong", {}, figure(count)), detail),
    );
  };
  return [
    h("header.receipt", {}, h(".title", {}, h("h1", {}, "Overview"))),
    h(".tiles", {}, ...VERDICTS.map(tile)),
    ...worstFirst(receipts).map(([at, receipt]) => !receipt.ancestor && card(receipt, at)),
  ];
}

function card({ name, verdict, origin, extent, notes, claims }: PageReceipt, receipt: number): Element {
  const rows = worstFirst(claims).map(([at, claim]) =>
    h(
      "a.row",
      { attributes: { href: linkTo({ receipt, claim: at }) } },
      icon(claim.verdict),
      h("span.name", {}, claim.name + (claim.expected ? " (expected)" : "")),
      h("span.hint", {}, claim.verdict === "PASS" ? claim.evidence : claim.message),
    ),
  );
  const open = claims.filter((claim) => claim.verdict !== "PASS").length;
  const passed = rows.slice(open);
  const summary = h("summary.hint", {}, `${counted(passed.length, "claim")} passed`);
  const title = h("h2", {}, h("a", { attributes: { href: linkTo({ receipt }) } }, name));
  return h(
    "section.panel.card",
    {},
    h("header", {}, badge(verdict), title, h("span.hint", {}, [origin, extent].filter(Boolean).join(" · "))),
    notes.length > 0 && h("ul.notes", {}, ...notes.map((note) => h("li", {}, note))),
    ...rows.slice(0, open),
    ...(passed.length > LISTED_PASSES ? [h("details", {}, summary, ...passed)] : passed),
  );
}
