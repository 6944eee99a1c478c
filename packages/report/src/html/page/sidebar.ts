import { type Child, type Element, h } from "./dom.js";
import type { Page, PageReceipt } from "./model.js";
import { linkTo, type Route } from "./route.js";
import { icon, receiptsOf, STANDINGS, worstFirst } from "./verdicts.js";

/** Links to the overview and each receipt, and to the claims of the open one. */
export function sidebar({ receipts }: Page, route: Route): Child[] {
  const namesakes = new Map<string, number>();
  for (const { name, ancestor } of receipts) if (!ancestor) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);

  function link(name: string, to: Route, current: boolean, text: string, sign?: Element): Element {
    const href = linkTo(to);
    const attributes = { href, id: `to-${href.slice(1)}`, "aria-current": current ? "page" : undefined };
    return h(`a.${name}`, { attributes, title: text }, sign, h("span", {}, text));
  }
  function entry([receipt, { name: title, digest, ancestor, verdict, claims }]: [number, PageReceipt]): Element[] {
    const name = ancestor || namesakes.get(title)! > 1 ? `${title} · ${digest.slice(0, 6)}` : title;
    const open = receipt === route.receipt;
    const own = link(
      open ? "entry.open" : "entry",
      { receipt },
      open && route.claim === undefined,
      name,
      icon(verdict),
    );
    const below = worstFirst(open ? claims : []).map(([claim, each]) =>
      link("entry.sub", { receipt, claim }, claim === route.claim, each.name, icon(each.verdict)),
    );
    return [own, ...below];
  }
  const group = (title: string, members: [number, PageReceipt][]): Element[] =>
    members.length > 0 ? [h("h2", {}, title), ...members.flatMap(entry)] : [];
  const ancestors = worstFirst(receipts).filter(([, { ancestor }]) => ancestor);
  return [
    link("entry", {}, route.receipt === undefined, "Overview"),
    ...STANDINGS.flatMap(([standing, title]) => group(title, receiptsOf(receipts, standing))),
    ...group("Ancestors", ancestors),
  ];
}
