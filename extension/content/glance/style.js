// The look of the glance card. A content script can't load the extension's files, so it is a string.

export const STYLE = `
* { box-sizing: border-box }
[data-text]::before { content: attr(data-text) }
button { all: unset; box-sizing: border-box; border-radius: 7px; cursor: pointer }
button:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px }
button:hover { background: var(--hover) }

section, .ring {
  color-scheme: light dark;
  --accent: light-dark(#1f5fd0, #7fb0ff);
  --muted: light-dark(#5b6472, #a2a9b5);
  --line: light-dark(#d9dde3, #3a3f48);
  --hover: light-dark(#eef2f8, #2f343d);
  position: absolute;
}
section {
  display: flex; flex-direction: column; width: var(--width); max-height: 100%; padding: 4px;
  border: 1px solid var(--line); border-radius: 12px; box-shadow: 0 4px 18px #0003;
  background: light-dark(#fff, #22252b); color: light-dark(#1b1f27, #e9ebef);
  font: 13px / 17px system-ui, sans-serif; direction: ltr; pointer-events: auto; user-select: none;
}
header { display: flex; flex: none; align-items: center }
header button { height: 28px; padding: 0 8px; color: var(--muted); white-space: nowrap }
.grip { flex: 1; min-width: 0; overflow: hidden; color: inherit; font-weight: 600; cursor: grab; touch-action: none }
.compare { color: var(--accent); font-weight: 600 }
header :is(.shrink, .close) { flex: none; width: 22px; padding: 0; font-size: 16px; text-align: center }
.areas { display: flex; flex-direction: column; min-width: 0; overflow: hidden auto }
.area { display: flex; flex: none; gap: 8px; align-items: center; min-width: 0; padding: 6px 8px }
.area { border-top: 1px solid var(--line); border-radius: 0 }
.words {
  display: -webkit-box; flex: 1; min-width: 0; overflow: hidden; overflow-wrap: anywhere;
  -webkit-box-orient: vertical; -webkit-line-clamp: calc(var(--lines) + 1);
}
.words > * { display: block; unicode-bidi: plaintext }
.name { color: var(--muted); font-size: 11px; font-weight: 600 }
.note { flex: none; max-width: 100%; padding: 4px 8px; align-self: center; color: var(--muted); font-size: 11px }
.lead { font-size: 14px; font-weight: 650 }
img { flex: none; width: 72px; height: 54px; border-radius: 6px; object-fit: cover }
.open, [data-form=brief] .in-view { display: none }

section:not([data-form=strip]) { container-type: inline-size }
@container (300px < width < 600px) {
  .areas:not(:has(> :nth-child(5))) .picture {
    flex-direction: column; align-items: stretch; gap: 3px;
    img { width: 100%; height: calc(var(--lines) * 28px) }
  }
}
@container (width > 600px) {
  .areas { display: grid; grid-template-columns: repeat(auto-fit, minmax(220px, 1fr)) }
  .area { align-items: start }
}
@container (width < 300px) { header button { padding: 0 4px } .area { padding-inline: 4px } }
@container (width < 200px) {
  .grip::before { content: "⠿" }
  .area:not(.picture) img { display: none }
}
[data-form=strip] {
  flex-direction: row-reverse; width: max-content; max-width: min(var(--width), 100% - 8px); height: 44px;
  padding: 1px 4px; font-size: 12px;
  .areas { flex-direction: row; overflow: hidden }
  .area { flex: 0 1 auto; max-width: 300px; padding: 0 8px; border-top: 0; border-right: 1px solid var(--line) }
  .words { -webkit-line-clamp: 2 }
  .words > * { display: inline }
  .words > :not(:last-child)::after { content: " · " }
  .words > .name::after { content: " " }
  .lead { font-size: 13px }
  .note { max-width: 130px; padding-block: 0 }
  .picture { flex: none; gap: 0; .words { flex: 0 0 0 } }
  img { width: 48px; height: 34px }
  .grip { padding: 0 6px; color: var(--muted); &::before { content: "⠿" } }
}
[data-form=tab] {
  height: 56px; padding: 0; border: 0; border-radius: 7px; background: var(--accent);
  header, .areas, .note { display: none }
  .open { display: block; flex: 1; color: light-dark(#fff, #17191d); font-size: 18px; text-align: center }
  .open:hover { background: #0002 }
  .open:focus-visible { outline-color: currentColor; outline-offset: -4px }
}
.ring { border: 3px solid var(--accent); border-radius: 8px; opacity: 0 }
@media print { section { display: none } }
`;
