#pragma once

namespace wearcast::report {

inline constexpr const char* kStyle = R"css(
:root { color-scheme: only light; --ink: #1f2933; --grey: #5b6773; --line: #dde3e8; --wash: #f5f7f9; --blue: #0072b2; }
* { box-sizing: border-box; }
body { margin: 0; color: var(--ink); background: white; overflow-wrap: anywhere;
  font: 15px/1.55 -apple-system, "Segoe UI", Roboto, Helvetica, Arial, "Liberation Sans", sans-serif; }
header, main { max-width: 1072px; margin: 0 auto; padding: 0 24px; }
header { padding-top: 26px; }
main { padding-bottom: 56px; }
.command { color: var(--blue); font-size: 13px; font-weight: 700; letter-spacing: .08em; text-transform: uppercase; }
h1 { font-size: 32px; line-height: 1.2; margin: 6px 0 8px; letter-spacing: -.01em; }
header p { margin: 0; max-width: none; color: var(--grey); }
.formula { font: 14px/1.5 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
nav { display: flex; flex-wrap: wrap; gap: 2px 20px; margin-top: 14px; padding: 8px 0; font-size: 14px;
  border-top: 2px solid var(--ink); border-bottom: 1px solid var(--line); }
a { color: var(--blue); text-decoration: none; }
a:hover { text-decoration: underline; }
h2 { font-size: 21px; margin: 44px 0 12px; break-after: avoid; }
h2:first-child { margin-top: 20px; }
.cards + h2, .cards + p + h2 { margin-top: 22px; }
p { max-width: 52em; margin: 10px 0; }
.lead { max-width: none; font-size: 17px; }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin: 14px 0 10px; }
.cards div { padding: 12px 16px; background: var(--wash); border-radius: 8px; break-inside: avoid; }
.cards b { display: block; font-size: 26px; line-height: 1.3; }
.cards b.long { font-size: 19px; margin: 4px 0; }
.cards div:first-child b { color: var(--blue); }
.cards span { display: block; color: var(--grey); font-size: 13px; line-height: 1.35; }
.answers { margin: 14px 0; border-bottom: 1px solid var(--line); }
.answers div { display: grid; grid-template-columns: 240px minmax(0, 1fr); gap: 0 16px; padding: 7px 0;
  border-top: 1px solid var(--line); break-inside: avoid; }
.answers dt { font-weight: 700; }
.answers dd { margin: 0; }
.term { max-width: none; margin: 3px 0; color: var(--grey); font-size: 13px; line-height: 1.45; }
code { white-space: nowrap; font: .9em ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
dfn { font-style: normal; font-weight: 700; }
.notes { list-style: none; margin: 12px 0; padding: 0; }
.notes li { display: grid; grid-template-columns: 104px minmax(0, 1fr); gap: 2px 16px; padding: 11px 0;
  border-top: 1px solid var(--line); break-inside: avoid; }
.notes i { align-self: start; justify-self: start; margin-top: 2px; padding: 1px 9px; border-radius: 10px;
  font-size: 12px; font-style: normal; font-weight: 600; color: #005a8c; background: #e3f0f8; }
.notes .warning { color: #933d00; background: #fde9d9; }
.notes b { display: block; }
.notes span { color: #3e4a56; }
.scroll { overflow-x: auto; }
.hint, .phone { display: none; }
table { width: 100%; margin: 12px 0; border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums; }
th, td { padding: 5px 7px; text-align: left; white-space: nowrap; overflow-wrap: normal; vertical-align: top; }
th { color: var(--grey); font-weight: 600; border-bottom: 1.5px solid var(--ink); white-space: normal; vertical-align: bottom; }
td { border-bottom: 1px solid var(--line); }
tr { break-inside: avoid; }
.r { text-align: right; }
.r + :not(.r) { padding-left: 24px; }
.w { white-space: normal; overflow-wrap: anywhere; min-width: 11em; }
.marked td { font-weight: 700; background: #e3f0f8; }
pre { margin: 12px 0; padding: 14px 16px; background: var(--wash); border-radius: 8px; white-space: pre-wrap;
  font: 13px/1.5 ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
.figures { display: grid; grid-template-columns: repeat(6, minmax(0, 1fr)); gap: 28px 24px; margin: 20px 0; }
figure { grid-column: span 6; margin: 0; break-inside: avoid; }
.half { grid-column: span 3; }
.third { grid-column: span 2; }
figure h3 { margin: 0 0 4px; font-size: 14.5px; }
svg { display: block; max-width: 100%; height: auto; }
figcaption { max-width: 62em; margin-top: 4px; color: var(--grey); font-size: 13px; line-height: 1.45; }
figcaption a { display: inline-block; font: 11.5px ui-monospace, Menlo, Consolas, "Liberation Mono", monospace; }
@media screen and (max-width: 860px) {
  .third { grid-column: span 3; }
}
@media screen and (max-width: 620px) {
  header, main { padding-left: 14px; padding-right: 14px; }
  h1 { font-size: 25px; }
  .half, .third { grid-column: span 6; }
  .notes li, .answers div { grid-template-columns: minmax(0, 1fr); }
  nav { flex-wrap: nowrap; overflow-x: auto; white-space: nowrap; }
  .cards { gap: 8px; }
  .cards div { padding: 9px 12px; }
  .cards b { font-size: 22px; }
  .cards b.long { font-size: 17px; }
  .desk { display: none; }
  .phone { display: block; }
  .hint { display: block; margin: 10px 0 -6px; color: var(--grey); font-size: 12px; text-align: right; }
  figure .hint { margin: 0; }
  .scroll svg { min-width: var(--least); }
  th:first-child, td:first-child { position: sticky; left: 0; min-width: 6.5em; white-space: normal;
    overflow-wrap: anywhere; background-color: white; }
  .marked td:first-child { background-color: #e3f0f8; }
  .w:first-child { min-width: 9em; }
}
@page { margin: 16mm 14mm; }
@media print {
  body { font-size: 12.5px; print-color-adjust: exact; -webkit-print-color-adjust: exact; }
  header, main { padding: 0; }
  nav, figcaption a { display: none; }
  h2 { margin-top: 26px; }
  .lead { font-size: 14px; }
  .cards { grid-template-columns: repeat(auto-fit, minmax(110px, 1fr)); }
  .cards b { font-size: 20px; }
  .scroll { overflow: visible; }
  .answers div { grid-template-columns: 170px minmax(0, 1fr); }
  table, pre, figcaption, .term, .cards span { font-size: 10px; }
  th, td { padding: 3px 4px; }
  td:first-child { white-space: normal; overflow-wrap: anywhere; }
  .w { min-width: 0; }
  svg { max-height: 225mm; }
}
)css";

}  // namespace wearcast::report
