// What the controller calls. Replies are JSON text, which crosses the pipe fastest.

const nativeScale = devicePixelRatio;
const nativeViewport = visualViewport;

const ownStyle = adoptStyle(document, `
  * { caret-animation: manual !important; scroll-behavior: auto !important; }
  ::-webkit-calendar-picker-indicator { interactivity: inert !important; }
  @media (scripting: none) { * { scrollbar-width: none !important; } select, input { interactivity: inert !important; } }`);

// A page cannot be asked anything while a dialog stops it, so the probe travels in the message.
for (const name of ['alert', 'confirm', 'prompt']) {
  replaceMethod(window, name, (show) => (message = '', ...rest) => {
    const probe = runtimeOf(top)?.probe;
    return show(probe ? `__guiGym:${toJson([`${message}`.slice(0, 2000), probe()])}` : message, ...rest);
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
const advance = (milliseconds) => {
  updatePicker();
  if (HAS_TOUCH) forbidZoomingOut();
  if (window === top) expectFrame();
  return (lastAdvance = lastAdvance.then(() => runClock(milliseconds)));
};

// Whether the page has started a timer or an animation since its clock last ran.
const wasStirred = async () => {
  restoreListeners();
  if (!document.adoptedStyleSheets.includes(ownStyle)) document.adoptedStyleSheets.push(ownStyle);
  return [holdAnimations(), clock.scheduled, ...await askEachFrame('wasStirred')].includes(true);
};

const functions = {
  ...touchFunctions,
  advance,
  wasStirred,
  endFrame: () => endFrame(),
  wheel,
  pressScrollbar,
  dragScrollbar: (x, y) => dragThumb?.(x, y),
  async follow(milliseconds) {
    for (let left = milliseconds; left !== false; ) left = await advance(left);
  },
  items: async (viewport) => (await new TreeWalk(viewport).items()).map(withoutNodes),
  async look(withTree, width, height) {
    if (!__guiGym.probe) throw new Error('__guiGym.probe or the script before it is not valid JavaScript');
    await frameDrawn;
    return { stirred: await wasStirred(), app: __guiGym.probe(), ...(withTree && await readTree(width, height)) };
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
