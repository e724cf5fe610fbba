// What the controller calls. Replies are JSON text, which crosses the pipe fastest.

const nativeScale = devicePixelRatio;

adoptStyle(document, `
  * { caret-animation: manual !important; scroll-behavior: auto !important; }
  ::-webkit-calendar-picker-indicator { interactivity: inert !important; }`);

// A page cannot be asked anything while a dialog stops it, so the probe travels in the message.
for (const name of ['alert', 'confirm', 'prompt']) {
  replaceMethod(window, name, (show) => (message = '', ...rest) => {
    const probe = runtimeOf(top)?.probe;
    return show(probe ? `__guiGym:${toJson([`${message}`.slice(0, 2000), probe()])}` : message, ...rest);
  });
}

// A dialog can interrupt a timer, and the next step must then wait its turn.
let lastAdvance = Promise.resolve();
const advance = (milliseconds) => {
  updatePicker();
  return (lastAdvance = lastAdvance.then(() => runClock(milliseconds)));
};

const wasStirred = () => {
  const stirred = [holdAnimations(), clock.scheduled, ...childRuntimes().map((child) => child.wasStirred())];
  return stirred.includes(true);
};

Object.defineProperty(window, '__guiGym', {
  value: {
    clipboard,
    wasStirred,
    begin({ seed, date, clipboard: text }) {
      seedRandom(seed);
      clock.date = date;
      if (window === top) clipboard.text = text;
    },
    async advance(milliseconds) {
      return toJson(await advance(milliseconds));
    },
    async follow(milliseconds) {
      while ((milliseconds = await advance(milliseconds)));
    },
    items: (viewport) => new TreeWalk(viewport).items(),
    look(withTree, width, height) {
      if (!this.probe) throw new Error('__guiGym.probe or the script before it is not valid JavaScript');
      const stirred = wasStirred();
      return toJson({ app: __guiGym.probe(), stirred, ...(withTree && readTree(width, height)) });
    },
  },
});
