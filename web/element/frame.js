// The element's own box, which it has at once: nothing else that it shows need have arrived.

const RULES = `
:host { display: block; position: relative; aspect-ratio: 16 / 10; width: 100%; color-scheme: light dark;
  background: var(--skybrick-paper, light-dark(#f6f7f9, #0e1218)) }
:host([theme="light"]) { color-scheme: light }
:host([theme="dark"]) { color-scheme: dark }
:host([fill-window]) { position: fixed; inset: 0; height: 100% }
:host([hidden]) { display: none !important }
.waiting { position: absolute; inset: 0; display: grid; place-items: center; pointer-events: none;
  color: var(--skybrick-soft, light-dark(#566272, #9aa7b8)); font: 13px var(--skybrick-font, system-ui, sans-serif);
  animation: wait 0.4s step-end }
@keyframes wait { from { opacity: 0 } }`;

export function frameSheet() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(RULES);
  return sheet;
}
