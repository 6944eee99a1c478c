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
  textContent: string;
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
  focus(): void;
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
  for (const [key, value] of Object.entries({ class: classes.join(" ").trim() || undefined, title, ...attributes })) {
    if (value !== undefined) element.setAttribute(key, String(value));
  }
  for (const [side, pixels] of Object.entries(box ?? {})) element.style.setProperty(side, `${pixels}px`);
  if (click) element.addEventListener("click", click);
  fill(element, children);
  return element;
}

export function fill(element: Element, children: readonly Child[]): void {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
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
