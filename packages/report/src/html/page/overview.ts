import { type Child, type Element, h } from "./dom.js";
import type { Page, PageClaim, PageReceipt } from "./model.js";
import { counted, figure } from "./numbers.js";
import { linkTo } from "./route.js";
import { badge, icon, receiptsOf, STANDINGS, worstFirst } from "./verdicts.js";

const LISTED_PASSES = 6;

/** Every receipt and claim, with what needs attention first. */
export function overview({ receipts }: Page): Child[] {
  const groups = STANDINGS.map(([standing, title]) => ({ standing, title, members: receiptsOf(receipts, standing) }));
  const tiles = groups.map(({ standing, title, members: { length } }) =>
    h(`.tile.${length > 0 ? standing : "none"}`, {}, h("span", {}, title), h("strong", {}, figure(length))),
  );
  return [
    h("header.receipt", {}, h(".title", {}, h("h1", {}, "Overview"))),
    h(".tiles", {}, ...tiles),
    ...groups.map(
      ({ standing, title, members }) =>
        members.length > 0 &&
        h(`section.standing-group.${standing}`, {}, h("h2", {}, title), ...members.map(([at, each]) => card(each, at))),
    ),
  ];
}

function summaryOf({ verdict, evidence, message, cause }: PageClaim): string {
  if (!cause) return verdict === "PASS" ? evidence : message;
  const words = cause.sentences.map((phrases) => phrases.map((each) => (typeof each === "string" ? each : each.text)));
  return [cause.pattern && `${cause.pattern}:`, ...words.map((sentence) => sentence.join(""))].join(" ").trim();
}

function card({ name, verdict, origin, extent, notes, claims }: PageReceipt, receipt: number): Element {
  const rows = worstFirst(claims).map(([at, claim]) =>
    h(
      "a.row",
      { attributes: { href: linkTo({ receipt, claim: at }) } },
      icon(claim.verdict),
      h("span.name", {}, claim.name + (claim.expected ? " (expected)" : "")),
      h("span.hint", {}, summaryOf(claim)),
    ),
  );
  const open = claims.filter((claim) => claim.verdict !== "PASS").length;
  const passed = rows.slice(open);
  const summary = h("summary.hint", {}, `${counted(passed.length, "claim")} passed`);
  const title = h("h3", { title: name }, h("a", { attributes: { href: linkTo({ receipt }) } }, name));
  return h(
    "section.panel.card",
    {},
    h("header", {}, badge(verdict), title, h("span.hint", {}, [origin, extent].filter(Boolean).join(" · "))),
    notes.length > 0 && h("ul.notes", {}, ...notes.map((note) => h("li", {}, note))),
    ...rows.slice(0, open),
    ...(passed.length > LISTED_PASSES ? [h("details", {}, summary, ...passed)] : passed),
  );
}
