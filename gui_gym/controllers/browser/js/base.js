// What the other modules share. All of them run in one scope, before the page's own scripts.

if (window.__guiGym) return;

const toJson = JSON.stringify;
const nativeListen = EventTarget.prototype.addEventListener;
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

// The runtime of a frame of the same origin, if it has one.
const runtimeOf = (frame) => {
  try {
    return frame.__guiGym;
  } catch {
    return undefined;
  }
};

const childRuntimes = () => {
  const runtimes = [];
  for (let index = 0; window[index]; index++) runtimes.push(runtimeOf(window[index]));
  return runtimes.filter(Boolean);
};

const adoptStyle = (root, css) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
};
