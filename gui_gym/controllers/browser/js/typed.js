// A site's own `javascript:` links are part of its script, and run. One that the agent has typed
// does not, whatever the site makes of it: a link, a pop-up, a form's address or a redirect.

const SCRIPT_ADDRESS = new RegExp(`${[...'javascript:'].join('\\s*')}(.*)`, 'is');
const COMPARED_CHARACTERS = 12;
const typedCodes = new Set();
let codeBeingTyped;
let guardedDocument = null;

const gistOfCode = (code) => unescape(code).replace(/\s/g, '').slice(0, COMPARED_CHARACTERS);

// Trusted Types is the one hook that every such address passes, with the name "Location href".
const guardAddresses = () => {
  if (guardedDocument === document) return;
  const isTyped = (code) => [...typedCodes, codeBeingTyped]
    .some((typed) => typed !== undefined && (code.startsWith(typed) || typed.startsWith(code)));
  if (!trustedTypes.defaultPolicy) {
    trustedTypes.createPolicy('default', {
      createHTML: (text) => text,
      createScriptURL: (text) => text,
      createScript: (code, _, sink) => (sink === 'Location href' && isTyped(gistOfCode(code)) ? null : code),
    });
  }
  // The policy outlasts the element that brings it.
  const head = document.createElement('head');
  Object.assign(head.appendChild(document.createElement('meta')), {
    httpEquiv: 'Content-Security-Policy', content: "require-trusted-types-for 'script'",
  });
  (document.documentElement ?? document).prepend(head);
  head.remove();
  guardedDocument = document;
};

const forbidCode = (code) => {
  typedCodes.add(code);
  guardAddresses();
};

const noteTyping = (text) => {
  const code = SCRIPT_ADDRESS.exec(text)?.[1];
  codeBeingTyped = code && gistOfCode(code);
  if (code !== undefined) guardAddresses();
};

const finishTyping = () => {
  if (codeBeingTyped !== undefined && !typedCodes.has(codeBeingTyped)) {
    forbidCode(codeBeingTyped);
    report('typed', codeBeingTyped);
  }
  codeBeingTyped = undefined;
};

listen('input keydown', (event) => {
  if (event.type === 'input') noteTyping(focusedElement()?.value ?? focusedElement()?.textContent ?? '');
  else if (event.key === 'Enter' || event.key === 'Tab') finishTyping();
});
