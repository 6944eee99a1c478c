import { type Element, fill, h, onResize, perFrame } from "./dom.js";

export interface LongList {
  element: Element;
  redraw(): void;
  /** Scrolls a row into view, if it is not. */
  reveal(row: number): void;
}

const ROW = 24;
/** Browsers cap an element's height. Past this, a pixel of scrolling moves more than a pixel of rows. */
const MOST_HEIGHT = 8_000_000;

/** Up to this many rows are all drawn, each as tall as its text needs. */
const WRAPPED_ROWS = 500;

/** A list of any length. */
export const longList = (count: number, drawRow: (row: number) => Element): LongList =>
  (count <= WRAPPED_ROWS ? wrappedList : windowedList)(count, drawRow);

function wrappedList(count: number, drawRow: (row: number) => Element): LongList {
  const rows = h(".rows");
  const element = h(".long-list.wrapped", {}, rows);
  let revealed: number | undefined;
  let wanted: number | undefined;

  const redraw = perFrame(() => {
    const { clientHeight, scrollTop } = element;
    const drawn = Array.from({ length: count }, (_, at) => drawRow(at));
    fill(rows, drawn);
    element.scrollTop = scrollTop;
    const row = drawn[wanted ?? -1];
    wanted = undefined;
    if (!row || (row.offsetTop >= scrollTop && row.offsetTop + row.offsetHeight <= scrollTop + clientHeight)) return;
    element.scrollTop = row.offsetTop - Math.max(clientHeight - row.offsetHeight, 0) / 2;
  });
  function reveal(row: number | undefined): void {
    wanted = revealed = row;
    redraw();
  }
  onResize(element, () => reveal(revealed));
  return { element, redraw, reveal };
}

/** Draws only the rows in view, one line each. */
function windowedList(count: number, drawRow: (row: number) => Element): LongList {
  const rows = h(".rows");
  const height = Math.min(count * ROW, MOST_HEIGHT);
  const element = h(".long-list", {}, h(".extent", { box: { height } }, rows));
  const pace = (): number =>
    height < MOST_HEIGHT ? 1 : (count * ROW - element.clientHeight) / (height - element.clientHeight);
  let revealed: number | undefined;
  let wanted: number | undefined;

  const redraw = perFrame(() => {
    const { clientHeight } = element;
    if (clientHeight === 0) return;
    const above = wanted === undefined ? 0 : wanted * ROW - element.scrollTop * pace();
    // What led up to a row matters more than what followed it.
    if (above < 0 || above + ROW > clientHeight) element.scrollTop = (wanted! * ROW - clientHeight * 0.75) / pace();
    wanted = undefined;
    const offset = element.scrollTop * pace();
    const first = Math.floor(offset / ROW);
    const length = Math.min(Math.ceil(clientHeight / ROW) + 1, count - first);
    rows.style.setProperty("top", `${element.scrollTop - (offset % ROW)}px`);
    fill(
      rows,
      Array.from({ length }, (_, at) => drawRow(first + at)),
    );
  });
  element.addEventListener("scroll", redraw);
  onResize(element, () => {
    wanted = revealed;
    redraw();
  });

  return {
    element,
    redraw,
    reveal(row) {
      wanted = revealed = row;
      redraw();
    },
  };
}
