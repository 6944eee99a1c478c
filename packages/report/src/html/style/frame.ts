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
  --tone: var(--soft);
  --wash: var(--raised);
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
  font: 13px/1.45 -apple-system, "Segoe UI", Inter, Roboto, "Liberation Sans", sans-serif;
}
a { color: inherit; text-decoration: none; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
button, select {
  font: inherit; font-size: 12px; color: inherit; background: var(--panel); cursor: pointer;
  border: 1px solid var(--line); border-radius: 6px; padding: 2px 9px; height: 24px; white-space: nowrap;
}
button:hover, a.entry:hover, a.row:hover, a.kin:hover { background: var(--raised); }
h1, h2, code, .chip, .entry span, .row span, header > .hint { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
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
.keys { display: flex; gap: 12px; color: var(--soft); font-size: 11.5px; overflow: hidden; }
.keys span { flex: none; }
kbd { font: 11px var(--mono); border: 1px solid var(--line); border-radius: 4px; padding: 0 4px; margin-right: 3px; }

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
.command { display: flex; align-items: center; gap: 6px; margin-left: auto; flex: 0 100 auto; min-width: 220px; }
.command code { font: 11.5px var(--mono); color: var(--soft); user-select: all; }
.command button { flex: none; }
.facts { display: flex; flex-wrap: wrap; align-items: center; gap: 2px 10px; margin-top: 3px; color: var(--soft); overflow-wrap: anywhere; }
.kin { display: inline-flex; align-items: center; gap: 5px; padding: 1px 4px; border-radius: 5px; }
a.kin :last-child { color: var(--accent); text-decoration: underline; }
.notes { margin-top: 4px; padding-left: 18px; max-height: 76px; overflow: auto; overflow-wrap: anywhere; }
.notes ::marker { color: var(--amber); }

.panel, .claim, .tile { background: var(--panel); border: 1px solid var(--line); border-radius: 8px; }
.panel { display: flex; flex-direction: column; overflow: hidden; min-height: 0; }
.panel > header { flex: none; display: flex; align-items: center; gap: 10px; height: 36px; padding: 0 12px; border-bottom: 1px solid var(--line); }
.panel > header > .hint { margin-right: auto; font-size: 12px; }
.claim { display: grid; gap: 4px; padding: 10px 14px; border-left: 4px solid var(--tone); }
.claim h2 { font-size: 15px; }
.standing { flex: none; color: var(--tone); font-size: 12px; font-weight: 600; }
.message { white-space: pre-wrap; max-height: 76px; overflow: auto; }
.message, .order { overflow-wrap: anywhere; }
.chips { display: flex; align-items: center; gap: 6px; margin-top: 2px; }
.key { flex: none; color: var(--soft); font-size: 12px; }
.chip { background: var(--wash); border-color: transparent; }
.chip.input { background: var(--raised); font-family: var(--mono); margin-right: 10px; flex: none; max-width: 40%; }

.tiles { display: grid; grid-template-columns: repeat(3, 1fr); gap: 10px; }
.tile { padding: 14px 16px 10px; }
.tile.none { opacity: 0.6; }
.tile strong { font-size: 28px; margin-right: 8px; }
.tile p { margin-top: 6px; }
.card > header { height: 42px; }
.card h2 { font-size: 14px; flex: none; max-width: 50%; }
.card summary { padding: 5px 16px; cursor: pointer; }
.card .notes { margin: 6px 14px; }
.row { display: grid; grid-template-columns: 16px 2fr 3fr; align-items: center; gap: 10px; padding: 5px 14px; }

@media (max-width: 900px) {
  #report { grid-template: 44px auto auto / minmax(0, 1fr); height: auto; }
  nav { max-height: 30vh; border-bottom: 1px solid var(--line); }
  .keys { display: none; }
}
`;
