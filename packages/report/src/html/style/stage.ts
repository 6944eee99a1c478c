/** The timeline, the step list and the inspector. */
export const STAGE_STYLE = /* css */ `
main > .stage { flex: 1 1 0; display: flex; flex-direction: column; gap: 10px; min-height: 380px; }
.chart { flex: 0 1 auto; min-height: 70px; }
.lists { flex: 1 0 200px; display: grid; grid-template: minmax(0, 1fr) / 3fr 2fr; gap: 10px; min-height: 0; }
.compared .lists { flex-basis: 220px; grid-template-columns: 1fr 1fr; }
.compared .lists[data-inspecting] { grid-template-columns: 3fr 3fr 2fr; }
.compared .lists:not([data-inspecting]) .inspector, .compared [data-inspecting] .source { display: none; }
.compared .steps > header { border-top: 3px solid var(--tone); }
.compared .steps.PASS .tab[aria-pressed="true"], .compared .steps.FAIL .tab[aria-pressed="true"] { color: var(--tone); }
.chart select { max-width: 190px; text-overflow: ellipsis; }
.views { display: contents; }
.panel > .body { flex: 1 1 0; min-height: 0; }
.group { display: flex; flex: none; }
.group button { border-radius: 0; margin-left: -1px; }
.group button:first-child { border-radius: 6px 0 0 6px; }
.group button:last-child { border-radius: 0 6px 6px 0; }
.group [aria-pressed="true"] { background: var(--accent-wash); color: var(--accent); font-weight: 600; }

.timelines { display: flex; flex-direction: column; min-height: 0; }
.timeline { --names: 104px; position: relative; display: flex; flex-direction: column; min-height: 0; user-select: none; overflow: hidden; }
.axis { flex: none; position: relative; height: 20px; margin: 0 10px 0 var(--names); }
.axis:not(:has(.tick)) { height: 0; }
.tick, .break { position: absolute; top: 0; height: 100vh; }
.tick { padding: 2px 5px; font-size: 11px; color: var(--soft); white-space: nowrap; border-left: 1px dashed var(--line); }
.break { top: 100%; width: 6px; margin-left: -3px; background: repeating-linear-gradient(135deg, var(--line) 0 1px, transparent 1px 4px); }
.lanes { position: relative; overflow: hidden auto; min-height: 0; cursor: grab; }
.lane { display: flex; border-top: 1px solid var(--line); }
.actor {
  flex: none; width: var(--names); padding: 6px 8px 0 12px; font-weight: 600; font-size: 12px; background: var(--panel);
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap; border-right: 1px solid var(--line);
}
.track { position: relative; flex: 1; overflow: clip; }
.more {
  padding: 4px 12px; font-size: 12px; color: var(--soft); background: var(--panel); border-top: 1px solid var(--line);
  overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
}
.map { flex: none; position: relative; height: 8px; margin: 4px 10px 4px var(--names); border-radius: 4px; background: var(--raised); cursor: pointer; overflow: hidden; }
.map:not([data-needed="true"]) { display: none; }
.thumb { position: absolute; height: 100%; min-width: 8px; border-radius: 4px; background: var(--edge); }

.event, .crowd { position: absolute; height: 22px; cursor: pointer; }
.crowd { background: var(--edge); opacity: 0.55; border-right: 1px solid var(--panel); cursor: zoom-in; }
.event {
  --ink: var(--edge); display: flex; align-items: center; gap: 4px; padding: 0 6px; font-size: 12px; white-space: nowrap;
  border: 1px solid var(--ink); border-radius: 5px; background: var(--raised);
}
.event.tiny { padding: 0; border-radius: 2px; }
.label, .result { overflow: hidden; text-overflow: ellipsis; }
.result { flex: none; max-width: max(35%, min(90px, 100% - 28px)); font-weight: 600; }
.event.action { --ink: color-mix(in srgb, var(--accent) 55%, var(--panel)); background: var(--accent-wash); }
.event.error, .event.refused { background-image: repeating-linear-gradient(135deg, var(--line) 0 1px, transparent 1px 6px); }
.event.unknown { border-style: dashed; border-right: 0; border-radius: 5px 0 0 5px; background: linear-gradient(90deg, var(--amber-wash) 70%, transparent); --ink: var(--amber); }
.event.unknown:not(.tiny)::after { content: "⇢"; margin-left: auto; color: var(--ink); font-weight: 700; }
.event.point { border-color: transparent; background: none; padding-left: 0; }
.event.point::before { content: "◆"; color: var(--accent); padding-left: 2px; }
.event.fault, .event.incident { color: var(--amber); font-weight: 600; }
.event.fault::before { content: "↯"; color: inherit; }
.event.incident::before { content: "▲"; color: inherit; }
.effect { position: absolute; bottom: -4px; width: 7px; height: 7px; margin-left: -4px; border-radius: 50%; background: var(--text); outline: 1.5px solid var(--panel); }
.position { flex: none; font-size: 10px; line-height: 14px; padding: 0 4px; border-radius: 7px; background: var(--green-wash); color: var(--green); border: 1px solid; }
.event.cited { border: 2px solid var(--tone); background: var(--wash); color: var(--text); z-index: 1; }
.event.cited.unknown { border-style: dashed; border-right: 0; }
.event.cited:not(.tiny)::before { content: "▶"; font-size: 9px; color: var(--tone); }
.event.cited.point:not(.tiny)::before { padding-left: 5px; }
.event.stuck { background: var(--tone); color: var(--panel); }
.event.stuck:not(.tiny)::before { content: "✕"; font-size: 11px; color: inherit; }
.event.raced { border: 2px solid var(--text); z-index: 1; }
.event.differs { box-shadow: -4px 0 var(--amber); }
.event:hover { filter: brightness(0.96); }
.event.selected { outline: 2px solid var(--accent); outline-offset: 1px; z-index: 2; }

.panel.steps > header { gap: 0 2px; padding: 0 6px; }
button.tab { height: 35px; border: 0; border-radius: 0; font-size: 13px; color: var(--soft); }
.tab[aria-pressed="true"] { color: var(--text); font-weight: 700; box-shadow: inset 0 -2px var(--accent); }
.long-list { height: 100%; overflow: hidden auto; }
.extent { position: relative; overflow: clip; }
.rows { position: absolute; width: 100%; display: grid; grid-template-columns: 26px auto fit-content(110px) minmax(0, 1fr); }
.step { grid-column: 1 / -1; display: grid; grid-template-columns: subgrid; align-items: center; height: 24px; font-size: 12px; white-space: nowrap; cursor: pointer; }
.step > span { overflow: hidden; text-overflow: ellipsis; padding-right: 10px; }
.step:hover { background: var(--raised); }
.step.gap { display: block; padding-left: 22px; line-height: 24px; color: var(--soft); font-style: italic; }
.step .cite { padding: 0 0 0 7px; font-size: 9px; color: var(--tone); }
.id, .source, .step.replies { color: var(--soft); }
.id { text-align: right; font-variant-numeric: tabular-nums; }
.who { font-weight: 600; }
.what { display: flex; gap: 7px; font-family: var(--mono); }
.what .result { max-width: 40%; }
.replies .result { font-weight: 400; }
.step.nested .what { padding-left: 14px; }
.source, .remark { float: right; flex: none; margin-left: auto; padding-left: 10px; max-width: 50%; font-size: 11.5px; font-family: var(--sans); white-space: nowrap; overflow: hidden; text-overflow: ellipsis; }
.remark { color: var(--tone); font-weight: 700; }
.step.differs .remark, .step.fault .what, .step.incident .what { color: var(--amber); }
.aside { color: var(--amber); font-weight: 600; }
.wrapped .rows { position: relative; }
.wrapped .step:not(.gap) { height: auto; align-items: baseline; padding: 3px 0; line-height: 18px; }
.wrapped .what { display: block; white-space: normal; overflow-wrap: anywhere; }
.wrapped .result { display: inline-block; max-width: 100%; vertical-align: top; }
.wrapped .aside { display: block; }
.step.raced, .step.differs { background: var(--amber-wash); }
.step.cited { background: var(--wash); }
.step.selected { box-shadow: inset 3px 0 var(--accent); }
.step.selected:not(.cited, .raced, .differs) { background: var(--accent-wash); }

.inspector .body { padding: 10px 12px; overflow: auto; }
.inspector dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 1px 14px; font-size: 12px; }
.inspector dt, .inspector summary { color: var(--soft); font-size: 12px; }
.inspector dd { overflow-wrap: anywhere; }
.inspector h3 { margin: 10px 0 4px; font-size: 11px; color: var(--soft); text-transform: uppercase; letter-spacing: 0.05em; }
.inspector pre { padding: 7px 9px; border-radius: 6px; background: var(--page); font: 12px/1.5 var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }
.inspector details, .value button { margin-top: 4px; cursor: pointer; }

@media (max-width: 900px) {
  main > .stage { flex: none; }
  .chart { max-height: 60vh; }
  .stage > .lists { flex: none; display: flex; flex-direction: column; }
  .lists > .panel { height: 320px; }
  .timeline { --names: 72px; }
  .chart > header > .hint { display: none; }
  .group { flex-wrap: wrap; max-width: 100%; }
}
@media (max-width: 520px) {
  .rows { grid-template-columns: 26px auto fit-content(60px) minmax(0, 1fr); }
}
`;
