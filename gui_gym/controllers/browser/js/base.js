// What the other modules share. All of them run in one scope, before the page's own scripts.

if (window.__guiGym) return;

const toJson = JSON.stringify;
const nativeListen = EventTarget.prototype.addEventListener;
const NativeChannel = MessageChannel;
const binding = window.__guiGymReport;
delete window.__guiGymReport;

const report = (kind, text = '') => binding?.(`${kind}:${text}`);

const replaceMethod = (owner, name, wrap) => {
  owner[name] = wrap(owner[name]);
};

// Roots that are closed to the page are open to us.
const shadowRoots = new WeakMap();
const shadowRootOf = (element) => element.shadowRoot ?? shadowRoots.get(element);

const ownListeners = [];

// Our listeners come before the page's, so that it cannot hide an event from them.
const listen = (types, listener) => {
  for (const type of types.split(' ')) {
    ownListeners.push([type, listener]);
    nativeListen.call(window, type, listener, true);
  }
};

// `document.write` into a finished document removes every listener.
const restoreListeners = () => {
  for (const [type, listener] of ownListeners) nativeListen.call(window, type, listener, true);
};

replaceMethod(Element.prototype, 'attachShadow', (attachShadow) => function (options) {
  const root = attachShadow.call(this, options);
  shadowRoots.set(this, root);
  return root;
});

const focusedElement = () => {
  let element = document.activeElement;
  while (element && shadowRootOf(element)?.activeElement) element = shadowRootOf(element).activeElement;
  return element;
};

const parentOf = (node) => node.assignedSlot ?? node.parentNode ?? node.host;

const elementAt = (x, y) => {
  let element = document.elementFromPoint(x, y);
  for (let root; element && (root = shadowRootOf(element)); ) {
    const inner = root.elementFromPoint(x, y);
    if (!root.contains(inner)) break;
    element = inner;
  }
  return element;
};

const adoptStyle = (root, css) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return sheet;
};
