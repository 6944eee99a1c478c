import { type Element, fill, h, type Happening, onResize, perFrame } from "./dom.js";
import type { Highlight } from "./highlight.js";
import { drawAxis, drawLanes, type View } from "./lanes.js";
import type { Layout } from "./layout.js";

export interface Timeline {
  element: Element;
  /** Marks an event, and brings it into view. */
  select(id: number | undefined): void;
  /** Above 1 is closer; 0 fits everything. */
  zoom(factor: number): void;
}

/** Squeezed further than this, labels are no longer worth having in view all at once. */
export const LEAST_FIT = 0.75;
const MOST_SCALE = 4;
const DRAG_PIXELS = 4;

/** A lane for each actor, which the reader can drag and zoom. With `fit` it starts with everything in view. */
export function timeline(layout: Layout, highlight: Highlight, fit: boolean, choose: (id: number) => void): Timeline {
  const axis = h(".axis");
  const lanes = h(".lanes");
  const thumb = h(".thumb");
  const map = h(".map", { title: "The whole timeline: choose a place" }, thumb);
  const attributes = {
    tabindex: 0,
    id: "timeline",
    role: "group",
    "aria-label": "Timeline. Left and right arrows move it.",
  };
  const element = h(`.timeline.${highlight.tone}`, { attributes }, axis, lanes, map);
  const view: View = { from: 0, scale: 0, pixels: 0 };
  let selected: number | undefined;
  let reveal = false;
  let dragged = 0;

  const fitted = (): number => view.pixels / layout.width;
  const redraw = perFrame(() => {
    if (view.pixels === 0) return;
    view.scale = Math.min(Math.max(view.scale, fitted()), Math.max(MOST_SCALE, fitted()));
    const span = view.pixels / view.scale;
    const box = reveal && selected !== undefined ? layout.boxes.get(selected) : undefined;
    if (box && (box.left < view.from || Math.min(box.right, box.left + span / 2) > view.from + span)) {
      view.from = box.left - span / 2;
    }
    view.from = Math.max(Math.min(view.from, layout.width - span), 0);
    fill(axis, drawAxis(layout, view));
    fill(lanes, drawLanes(layout, view, highlight, selected));
    thumb.style.setProperty("left", `${(100 * view.from) / layout.width}%`);
    thumb.style.setProperty("width", `${(100 * span) / layout.width}%`);
    map.setAttribute("data-needed", String(span < layout.width - 1));
    if (reveal) lanes.querySelector(".selected")?.scrollIntoView({ block: "nearest" });
    reveal = false;
  });

  function pan(pixels: number): void {
    view.from += pixels / view.scale;
    redraw();
  }
  function zoomAt(factor: number, pixel: number): void {
    const held = view.from + pixel / view.scale;
    view.scale = Math.min(Math.max(view.scale * factor, fitted()), Math.max(MOST_SCALE, fitted()));
    view.from = held - pixel / view.scale;
    redraw();
  }
  const pixelOf = ({ clientX }: Happening): number => clientX - axis.getBoundingClientRect().left;

  onResize(axis, () => {
    const wasFitted = view.pixels === 0 || view.scale === fitted();
    const first = view.pixels === 0;
    view.pixels = axis.clientWidth;
    if (wasFitted) view.scale = first && !fit && fitted() < LEAST_FIT ? 1 : fitted();
    redraw();
  });
  lanes.addEventListener("pointerdown", () => (dragged = 0));
  lanes.addEventListener("pointermove", ({ buttons, movementX }) => {
    if (buttons === 1 && (dragged += Math.abs(movementX)) > DRAG_PIXELS) pan(-movementX);
  });
  lanes.addEventListener("click", (event) => {
    if (dragged > DRAG_PIXELS) return;
    const id = event.target.closest(".event")?.getAttribute("data-id");
    if (id) choose(Number(id));
    else if (event.target.closest(".crowd")) zoomAt(8, pixelOf(event));
  });
  const onWheel = (event: Happening): void => {
    const sideways = event.shiftKey ? event.deltaX + event.deltaY : event.deltaX;
    if (event.ctrlKey || event.metaKey) zoomAt(2 ** (-event.deltaY / 200), pixelOf(event));
    else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) pan(sideways);
    else return;
    event.preventDefault();
  };
  element.addEventListener("wheel", onWheel, { passive: false });
  element.addEventListener("keydown", ({ key }) => {
    if (key === "ArrowLeft" || key === "ArrowRight") pan((key === "ArrowLeft" ? -1 : 1) * (view.pixels / 4));
  });
  for (const type of ["pointerdown", "pointermove"]) {
    map.addEventListener(type, (event) => {
      if (event.buttons === 1) pan((pixelOf(event) / fitted() - view.from) * view.scale - view.pixels / 2);
    });
  }

  return {
    element,
    select(id) {
      [selected, reveal] = [id, true];
      redraw();
    },
    zoom(factor) {
      const box = selected === undefined ? undefined : layout.boxes.get(selected);
      const pixel = box ? (box.left - view.from) * view.scale : -1;
      zoomAt(factor, pixel >= 0 && pixel <= view.pixels ? pixel : view.pixels / 2);
    },
  };
}
