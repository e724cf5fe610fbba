// What the controller calls. Replies are JSON text, which crosses the pipe fastest.

const nativeScale = devicePixelRatio;
const nativeViewport = visualViewport;

const OWN_STYLE = `
  * { caret-animation: manual !important; scroll-behavior: auto !important; }
  ::-webkit-calendar-picker-indicator { interactivity: inert !important; }
  @media (scripting: none) { * { scrollbar-width: none !important; } select, input { interactivity: inert !important; } }`;
let ownStyle = adoptStyle(document, OWN_STYLE);

// A new tab or frame keeps its blank window, and this runtime, for a first page of the same origin.
let ownDocument = document;
const followDocument = () => {
  if (ownDocument === document) return;
  ownDocument = document;
  ownStyle = adoptStyle(document, OWN_STYLE);
  changeWatcher = null;
  if (typedCodes.size) guardAddresses();
  // The new document skips the window's listeners until one has been added.
  for (const [type] of ownListeners) nativeListen.call(window, type, () => {}, FIRST);
};

window.print = () => {};

// A page cannot be asked anything while a dialog stops it, so the probe is sent ahead.
for (const name of ['alert', 'confirm', 'prompt']) {
  replaceMethod(window, name, (show) => (...parameters) => {
    report('probed', toJson(runtimeOf(top)?.probe ? runtimeOf(top).functions.readProbe() : {}));
    const answer = show(...parameters);
    noteTyping(`${answer}`);
    finishTyping();
    return answer;
  });
}

// `look` is sent ahead and reads the page as soon as it has been laid out, while the browser is
// still making the picture. If the page took no part in the frame, the controller says so.
let frameDrawn = null;
let endFrame = () => {};
const expectFrame = () => {
  frameDrawn ??= new Promise((resolve) => {
    endFrame = () => {
      frameDrawn = null;
      resolve();
    };
    const end = endFrame;
    nativeRequestFrame(() => nativePostTask(() => end === endFrame && end()));
  });
};

// A dialog can interrupt a timer, and the next step must then wait its turn.
let lastAdvance = Promise.resolve();
const advance = (milliseconds, mayStop) => {
  followDocument();
  updatePicker();
  finishTyping();
  if (HAS_TOUCH) forbidZoomingOut();
  if (window === top) expectFrame();
  lastAdvance = lastAdvance.then(() => runClock(milliseconds, mayStop));
  return lastAdvance.finally(() => window.closed && report('closed'));
};

// Whether the page has started a timer or an animation since its clock last ran.
const wasStirred = async () => {
  followDocument();
  restoreListeners();
  if (!document.adoptedStyleSheets.includes(ownStyle)) document.adoptedStyleSheets.push(ownStyle);
  return [holdAnimations(), clock.scheduled, ...await askEachFrame('wasStirred')].includes(true);
};

// A probe is written for the site's pages, not for a blank tab, an error page or a picture.
const readProbe = () => {
  try {
    return { app: __guiGym.probe() ?? null };
  } catch (error) {
    if (/^http/.test(location.protocol) && /html/.test(document.contentType)) throw error;
    return {};
  }
};

const functions = {
  ...touchFunctions,
  advance,
  wasStirred,
  readProbe,
  chooseFiles,
  forbidCode,
  endFrame: () => endFrame(),
  wheel,
  pressScrollbar,
  dragScrollbar: (x, y) => dragThumb?.(x, y),
  async follow(milliseconds) {
    for (let left = milliseconds; left !== false; ) left = await advance(left, false);
  },
  items: async (viewport) => (await new TreeWalk(viewport).items()).map(withoutNodes),
  visit(text) {
    clipboard.text = text;
    if (window.closed) report('closed');
    return shortened(tidy(document.title), MOST_NAME_CHARACTERS);
  },
  async look(withTree, ...view) {
    if (!__guiGym.probe) throw new Error('__guiGym.probe or the script before it is not valid JavaScript');
    await frameDrawn;
    return { stirred: await wasStirred(), ...readProbe(), ...(withTree && await readTree(...view)) };
  },
};

Object.defineProperty(window, '__guiGym', {
  value: {
    clipboard,
    functions,
    call: async (name, parameters) => toJson(await functions[name](...parameters) ?? false),
    begin({ seed, date, clipboard: text }) {
      seedRandom(seed);
      clock.date = date;
      if (window === top) clipboard.text = text;
    },
  },
});
