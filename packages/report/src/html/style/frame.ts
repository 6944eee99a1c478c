/** The page's colours, frame and text. It is a module because `tsc` copies no other kind of file. */
export const FRAME_STYLE = /* css */ `
:root {
  color-scheme: light dark;
  --page: light-dark(#f5f6f8, #0f1218);
  --panel: light-dark(#fff, #171b23);
  --raised: light-dark(#eef0f4, #222834);
  --line: light-dark(#dde1e8, #2c3342);
  --edge: light-dark(#aab3c2, #4d586e);
  --text: light-dark(#1a2030, #e4e8f0);
  --soft: light-dark(#5b6577, #98a3b7);
  --accent: light-dark(#3552cc, #93a9ff);
  --accent-wash: light-dark(#e6ebfd, #222c4d);
  --red: light-dark(#c0202f, #ff8a8f);
  --red-wash: light-dark(#fdecec, #3b1c22);
  --amber: light-dark(#8a5a00, #f0c05a);
  --amber-wash: light-dark(#fdf3d9, #372c12);
  --green: light-dark(#157341, #66d39a);
  --green-wash: light-dark(#e3f5ea, #14301f);
  --violet: light-dark(#7a35c2, #c9a2ff);
  --teal: light-dark(#086f7d, #5fd3e0);
  --tone: var(--soft);
  --wash: var(--raised);
  --sans: -apple-system, "Segoe UI", Inter, Roboto, "Liberation Sans", sans-serif;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "Liberation Mono", monospace;
}
[data-theme="light"] { color-scheme: light; }
[data-theme="dark"] { color-scheme: dark; }
.FAIL { --tone: var(--red); --wash: var(--red-wash); }
.INCONCLUSIVE { --tone: var(--amber); --wash: var(--amber-wash); }
.PASS { --tone: var(--green); --wash: var(--green-wash); }

* { box-sizing: border-box; margin: 0; min-width: 0; scrollbar-width: thin; }
body {
  background: var(--page); color: var(--text);
  font: 13px/1.45 var(--sans);
}
a { color: inherit; text-decoration: none; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
button, select {
  max-width: 100%;
  font: inherit; font-size: 12px; color: inherit; background: var(--panel); cursor: pointer;
  border: 1px solid var(--line); border-radius: 6px; padding: 2px 9px; height: 24px; white-space: nowrap;
}
button:hover, a.entry:hover, a.row:hover, a.kin:hover { background: var(--raised); }
h1, h2, .card h3, .totals, code, .chip, .entry span, .row span, header > .hint { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
h1 { font-size: 20px; letter-spacing: -0.01em; }
h2 { font-size: 13px; }
.hint { color: var(--soft); }
.timelines > p.hint, #report > p.hint { padding: 12px; grid-column: 1 / -1; }

#report { display: grid; grid-template: 44px minmax(0, 1fr) / 248px minmax(0, 1fr); height: 100vh; }
.bar {
  grid-column: 1 / -1; display: flex; align-items: center; gap: 16px; padding: 0 16px; white-space: nowrap;
  background: var(--panel); border-bottom: 1px solid var(--line);
}
.brand { font-size: 16px; font-weight: 700; letter-spacing: -0.01em; display: flex; align-items: center; gap: 8px; }
.brand::before {
  content: ""; width: 18px; height: 14px;
  --bar: linear-gradient(var(--accent), var(--accent)) no-repeat;
  background: var(--bar) 0 0 / 11px 3px, var(--bar) 100% 50% / 13px 3px, var(--bar) 30% 100% / 8px 3px;
}
.totals { color: var(--soft); margin-right: auto; }
.bar > .brand, .bar > button { flex: none; }
.keys { flex: 0 100 auto; height: 18px; flex-wrap: wrap; justify-content: flex-end; display: flex; gap: 12px; color: var(--soft); font-size: 11.5px; overflow: hidden; }
.keys span { flex: none; }
kbd { font: 11px var(--mono); border: 1px solid var(--line); border-radius: 4px; padding: 0 4px; margin-right: 3px; }

main:focus-visible, nav:focus-visible { outline-offset: -3px; }
nav { overflow: auto; padding: 10px 8px; background: var(--panel); border-right: 1px solid var(--line); }
nav h2 { margin: 14px 8px 4px; font-size: 11px; color: var(--soft); text-transform: uppercase; letter-spacing: 0.05em; }
.entry { display: flex; align-items: flex-start; gap: 8px; padding: 5px 8px; border-radius: 6px; }
.entry .icon { margin-top: 1px; }
.entry.open { font-weight: 600; }
.entry.sub { margin-left: 14px; padding-block: 4px; font-size: 12.5px; }
a.entry[aria-current] { background: var(--accent-wash); color: var(--accent); font-weight: 600; }
.entry[aria-current] span { white-space: normal; overflow-wrap: anywhere; }

.icon {
  flex: none; display: inline-grid; place-items: center; width: 16px; height: 16px; font-size: 10px; line-height: 1;
  font-weight: 700; border: 1.5px solid var(--tone); border-radius: 50%; color: var(--tone);
}
.icon.FAIL { border-radius: 3px; background: var(--tone); color: var(--panel); }
.icon.INCONCLUSIVE { border-style: dashed; border-radius: 5px; }
.badge {
  flex: none; padding: 2px 9px; border: 1px solid var(--tone); border-radius: 99px; font-size: 11.5px;
  font-weight: 700; letter-spacing: 0.03em; color: var(--tone); background: var(--wash);
}
.badge.FAIL { border-radius: 5px; background: var(--tone); color: var(--panel); }
.badge.INCONCLUSIVE { border-style: dashed; border-radius: 7px; }

main { display: flex; flex-direction: column; gap: 10px; padding: 12px 16px 14px; overflow: auto; }
main > * { flex: none; }
main[aria-busy="true"] { cursor: progress; }
.title { display: flex; align-items: center; gap: 10px; }
.title h1, .title h2 { white-space: normal; overflow-wrap: anywhere; display: -webkit-box; -webkit-box-orient: vertical; -webkit-line-clamp: 2; }
.command { display: flex; align-items: center; gap: 6px; margin-left: auto; flex: 0 100 auto; min-width: 220px; }
.command code { font: 11.5px var(--mono); color: var(--soft); user-select: all; }
.command button { flex: none; }
.facts { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 10px; margin-top: 3px; color: var(--soft); overflow-wrap: anywhere; }
.kin { display: inline-flex; align-items: center; gap: 5px; padding: 1px 4px; border-radius: 5px; }
a.kin :last-child { color: var(--accent); text-decoration: underline; }
.notes { margin-top: 4px; padding-left: 18px; max-height: 76px; overflow: auto; overflow-wrap: anywhere; }
.notes ::marker { color: var(--amber); }

.panel, .claim, .difference, .tile { background: var(--panel); border: 1px solid var(--line); border-radius: 8px; }
.panel { display: flex; flex-direction: column; overflow: hidden; min-height: 0; }
.panel > header { flex: none; display: flex; flex-wrap: wrap; align-items: center; gap: 4px 10px; min-height: 36px; padding: 4px 12px; border-bottom: 1px solid var(--line); }
.panel > header > .hint { flex: 1 1 0; font-size: 12px; }
.claim { display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; padding: 10px 14px; border-left: 4px solid var(--tone); }
.claim h2 { font-size: 15px; }
.standing { flex: none; max-width: 40%; overflow-wrap: anywhere; color: var(--tone); font-size: 12px; font-weight: 600; }
.message { white-space: pre-wrap; max-height: 76px; overflow: auto; }
.message, .order { overflow-wrap: anywhere; }
.cause { overflow-wrap: anywhere; line-height: 1.75; }
.cause strong { color: var(--tone); }
.cause .hint { line-height: 1.45; }
button.mention { height: auto; max-width: 100%; padding: 0 5px; border: 0; background: var(--raised); font: 12px/1.6 var(--mono); white-space: normal; text-align: left; }
.mention .letter { margin-right: 5px; }
.letter { flex: none; display: inline-block; width: 15px; border-radius: 4px; font: 700 10px/15px sans-serif; text-align: center; color: var(--panel); background: var(--violet); }
.letter.B { background: var(--teal); }
.difference { padding: 8px 14px; border-left: 4px solid var(--amber); overflow-wrap: anywhere; }
.difference a { color: var(--accent); text-decoration: underline; }
.scrolls { max-height: 150px; margin-top: 4px; overflow: auto; }
table { width: 100%; border-collapse: collapse; font-size: 12px; }
th, td { padding: 2px 10px 2px 0; text-align: left; vertical-align: top; }
th { color: var(--soft); font-weight: 600; }
tr + tr { border-top: 1px solid var(--line); }
td { min-width: 11ch; font-family: var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
.observed { color: var(--tone); background: var(--wash); font-weight: 600; }
.claim th, .claim td { padding-left: 8px; }
.difference table { table-layout: fixed; }
.difference th:first-child { width: 7.5em; }
mark { color: inherit; background: var(--amber-wash); box-shadow: 0 0 0 1px var(--amber); border-radius: 2px; }
.chips { display: flex; align-items: center; gap: 6px; margin-top: 2px; }
.key { flex: none; color: var(--soft); font-size: 12px; }
.chip { background: var(--wash); border-color: transparent; }
.chip.input { background: var(--raised); font-family: var(--mono); margin-right: 10px; flex: none; max-width: 40%; }

.tiles { display: grid; grid-template-columns: repeat(auto-fit, minmax(130px, 1fr)); gap: 10px; }
.tile { display: grid; padding: 10px 16px 6px; border-left: 4px solid var(--tone); font-weight: 600; }
.tile.none { opacity: 0.6; }
.tile strong { font-size: 28px; color: var(--tone); }
.standing-group { display: grid; grid-template-columns: minmax(0, 1fr); gap: 10px; margin-top: 8px; }
.standing-group > h2 { font-size: 15px; }
.known .FAIL { --tone: var(--soft); }
.card > header { min-height: 42px; }
.card h3 { font-size: 14px; max-width: 60%; }
.card summary { padding: 5px 16px; cursor: pointer; }
.card .notes { margin: 6px 14px; }
.row { display: grid; grid-template-columns: 16px minmax(0, 2fr) minmax(0, 3fr); align-items: center; gap: 10px; padding: 5px 14px; }

@media (max-width: 900px) {
  #report { grid-template: 44px auto auto / minmax(0, 1fr); height: auto; }
  nav { max-height: 18vh; border-bottom: 1px solid var(--line); }
  .keys { display: none; }
  .receipt .title, .chips { flex-wrap: wrap; }
  .receipt h1 { flex: 1 1 0; }
  .command { flex: 1 1 100%; min-width: 0; }
}
`;
