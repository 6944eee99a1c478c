import { type Child, type Element, h } from "./dom.js";
import { lettersOf } from "./highlight.js";
import { captionOf } from "./layout.js";
import type { PageCause, PageClaim, Phrase, Table } from "./model.js";
import { counted } from "./numbers.js";
import type { Stage } from "./stage.js";
import type { LoadedRun } from "./unpack.js";
import { icon, letterOf } from "./verdicts.js";

const CHIPS = 3;

/** What a claim says, with buttons for the input and the events that it rests on. */
export function claimCard(claim: PageClaim | undefined, loaded?: LoadedRun, stage?: Stage): Element {
  const input = loaded?.run.input;
  const chip = (id: number): Child => {
    const mark = loaded?.marks[id];
    const text = mark && `#${id} ${captionOf(mark)}`;
    return text && h("button.chip", { click: () => stage?.choose(id), title: text }, text);
  };
  const cites = claim?.cites ?? [];
  const facts: Child[] = [
    input && h("span.key", {}, input.title),
    input && h("button.chip.input", { click: () => stage?.showInput(), title: "Show all of it" }, input.brief),
    cites.length > 0 && h("span.key", {}, "Cites"),
    ...cites.slice(0, CHIPS).map(chip),
    cites.length > CHIPS && h("span.key", {}, `and ${counted(cites.length - CHIPS, "more", "more")}`),
  ];
  const row = facts.some(Boolean) && h(".chips", {}, ...facts);
  if (!claim) return h("section.claim", {}, h("p.hint", {}, "Choose a claim to see the events that it cites."), row);

  const { verdict, name, reason, message, evidence, expected, order, cause, table } = claim;
  const standing = [verdict, expected && "expected", verdict === "PASS" ? evidence : reason]
    .filter(Boolean)
    .join(" · ");
  return h(
    `section.claim.${verdict}`,
    {},
    h(".title", {}, icon(verdict), h("h2", { title: name }, name), h("span.standing", {}, standing)),
    cause && causeText(cause, stage),
    h("p.message", {}, message),
    table && tableView(table),
    order?.stuck !== undefined &&
      h(
        "p.order",
        {},
        `The longest valid order${order.key === undefined ? "" : ` for key ${order.key}`} has `,
        `${counted(order.order.length, "operation")}. #${order.stuck} cannot come next.`,
      ),
    row,
  );
}

function causeText({ pattern, sentences, repair, race }: PageCause, stage?: Stage): Element {
  const letters = lettersOf(race);
  const draw = (phrase: Phrase): Child => {
    if (typeof phrase === "string") return phrase;
    const { id, text } = phrase;
    return h("button.mention", { click: () => stage?.choose(id) }, letterOf(id, { letters }), text);
  };
  // The last is short, and stays on the line before it.
  const words = sentences.flatMap((phrases, at) => [
    at > 0 && at < sentences.length - 1 && h("br"),
    " ",
    ...phrases.map(draw),
  ]);
  return h(
    ".cause",
    {},
    h("p", {}, h("strong", {}, pattern ? `Cause: ${pattern}.` : "Cause:"), ...words),
    repair && h("p.hint", {}, `Usual repair: ${repair}`),
  );
}

function tableView({ columns, rows, observed, leftOut }: Table): Element {
  const line = (tag: string, cells: string[]): Element =>
    h("tr", {}, ...cells.map((cell, at) => h(at === observed ? `${tag}.observed` : tag, {}, cell || "–")));
  return h(
    ".scrolls",
    { attributes: { tabindex: 0 } },
    h("table", {}, line("th", columns), ...rows.map((row) => line("td", row))),
    leftOut > 0 && h("p.hint", {}, `⋮ ${counted(leftOut, "row")} left out`),
  );
}
