import { type Element, h } from "./dom.js";
import type { Excerpt, PageReceipt } from "./model.js";

/** Where a replay left its parent, with what differs side by side. `link` leads to that run, if another is open. */
export function differenceCard({ message, difference }: NonNullable<PageReceipt["diverged"]>, link?: string): Element {
  const { steps = [], changes = [] } = difference ?? {};
  const [was, is] = steps.map((step) => step && `#${step.id}`);
  const title = difference
    ? `The replay first differs ${is ? `at ${is}` : `by ending before ${was}`}`
    : "The replay diverged";
  const cell = ([before, changed, after]: Excerpt): Element =>
    h("td", {}, before, changed && h("mark", {}, changed), after);
  const heads = ["", `Parent ${was ?? ""}`, `This replay ${is ?? ""}`].map((text) => h("th", {}, text));
  const rows = changes.map(({ title, sides }) => h("tr", {}, h("th", {}, title), ...sides.map(cell)));
  return h(
    "section.difference",
    {},
    h(
      "p",
      {},
      h("strong", {}, `${title}.`),
      ` The schedule ${message}. `,
      link && h("a", { attributes: { href: link } }, "Show that run"),
    ),
    rows.length > 0 && h(".scrolls", { attributes: { tabindex: 0 } }, h("table", {}, h("tr", {}, ...heads), ...rows)),
  );
}
