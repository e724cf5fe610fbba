// What the other modules share. All of them run in one scope, before the page's own scripts.

if (window.__guiGym) return;

const RUNS_SCRIPTS = matchMedia('(scripting: enabled)').matches;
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
const FIRST = { capture: true, passive: false };

// Our listeners come before the page's, so that it cannot hide an event from them.
const listen = (types, listener) => {
  for (const type of types.split(' ')) {
    ownListeners.push([type, listener]);
    nativeListen.call(window, type, listener, FIRST);
  }
};

// `document.write` into a finished document removes every listener.
const restoreListeners = () => {
  for (const [type, listener] of ownListeners) nativeListen.call(window, type, listener, FIRST);
};

// Takes the place of an event's default, once the page's handlers have had their chance to refuse it.
const insteadOfDefault = (event, act) => {
  let isDecided = false;
  const decide = () => {
    if (!isDecided) act(event.defaultPrevented);
    isDecided = true;
    event.preventDefault();
  };
  if (!event.bubbles) return decide();
  nativeListen.call(window, event.type, (arrived) => arrived === event && decide(), { once: true, passive: false });
  for (const name of ['stopPropagation', 'stopImmediatePropagation']) {
    replaceMethod(event, name, (stop) => () => {
      decide();
      stop.call(event);
    });
  }
  Object.defineProperty(event, 'cancelBubble', { set: () => event.stopPropagation() });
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
