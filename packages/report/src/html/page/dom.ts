/**
 * The part of the browser that the page uses. TypeScript's DOM library is global, and would change the types of
 * `fetch` and the timers in all the Node code that is compiled beside this.
 */

export interface Happening {
  target: Element;
  key: string;
  ctrlKey: boolean;
  metaKey: boolean;
  shiftKey: boolean;
  buttons: number;
  clientX: number;
  movementX: number;
  deltaX: number;
  deltaY: number;
  preventDefault(): void;
}

interface Listening {
  addEventListener(type: string, listener: (event: Happening) => void, options?: { passive: boolean }): void;
}

export interface Element extends Listening {
  readonly tagName: string;
  readonly clientWidth: number;
  readonly clientHeight: number;
  readonly style: { setProperty(name: string, value: string): void };
  readonly offsetTop: number;
  readonly offsetHeight: number;
  readonly textContent: string;
  scrollTop: number;
  value: string;
  append(...children: (Element | string)[]): void;
  replaceChildren(...children: (Element | string)[]): void;
  setAttribute(name: string, value: string): void;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | null;
  closest(selector: string): Element | null;
  getBoundingClientRect(): { left: number; width: number };
  scrollIntoView(options: { block: "nearest" }): void;
  contains(other: Element | null): boolean;
  focus(options?: { preventScroll: boolean }): void;
}

interface Browser extends Listening {
  document: {
    readonly documentElement: Element;
    readonly activeElement: Element | null;
    createElement(tag: string): Element;
    getElementById(id: string): Element | null;
  };
  innerWidth: number;
  location: { hash: string };
  navigator: { clipboard?: { writeText(text: string): Promise<void> } };
  matchMedia(query: string): { matches: boolean };
  requestAnimationFrame(callback: () => void): void;
  ResizeObserver: new (callback: () => void) => { observe(element: Element): void };
}

export const window = globalThis as unknown as Browser;
export const { document } = window;

export type Child = Element | string | false | undefined;

export interface Properties {
  attributes?: Record<string, string | number | boolean | undefined>;
  /** In pixels. */
  box?: Partial<Record<"left" | "top" | "width" | "height", number>>;
  title?: string;
  click?(): void;
}

/** Makes an element from `tag.class.class`. A string child is always text: the page never parses markup. */
export function h(name: string, { attributes, box, title, click }: Properties = {}, ...children: Child[]): Element {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag || "div");
  const own = { class: classes.join(" ").trim() || undefined, title: title?.replace(RIGHT_TO_LEFT, "\u2068$&\u2069") };
  for (const [key, value] of Object.entries({ ...own, ...attributes })) {
    if (value !== undefined) element.setAttribute(key, String(value));
  }
  for (const [side, pixels] of Object.entries(box ?? {})) element.style.setProperty(side, `${pixels}px`);
  if (click) element.addEventListener("click", click);
  append(element, children);
  return element;
}

const LETTER = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
/** Words of the scripts that run from right to left. */
const RIGHT_TO_LEFT = new RegExp(`(${LETTER}+(?: +${LETTER}+)*)`, "gu");

/** Left to itself, a browser draws the `", 5` of `set("שם", 5)` as a part of the Hebrew, on the wrong side of it. */
function isolated(text: string): Element | string {
  const parts = text.split(RIGHT_TO_LEFT);
  if (parts.length === 1) return text;
  const whole = document.createElement("span");
  parts.forEach((part, at) => {
    const holder = document.createElement(at % 2 === 1 ? "bdi" : "span");
    holder.append(part);
    whole.append(holder);
  });
  return whole;
}

export function append(element: Element, children: readonly Child[]): void {
  for (const child of children) if (child) element.append(typeof child === "string" ? isolated(child) : child);
}

/** Replaces an element's children. The keyboard's focus goes to the successor of what had it, or else stays near. */
export function fill(element: Element, children: readonly Child[]): void {
  const focused = document.activeElement;
  const hadFocus = element !== focused && element.contains(focused);
  element.replaceChildren();
  append(element, children);
  if (!hadFocus) return;
  const successor = element.contains(focused) ? focused : document.getElementById(focused!.getAttribute("id") ?? "");
  (successor ?? element.closest("[tabindex]"))?.focus({ preventScroll: true });
}

/** Draws once the element has a size, and again when that changes. */
export const onResize = (element: Element, draw: () => void): void => new window.ResizeObserver(draw).observe(element);

/** A function that asks for `draw` to run once before the next frame. */
export function perFrame(draw: () => void): () => void {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    window.requestAnimationFrame(() => {
      asked = false;
      draw();
    });
  };
}
