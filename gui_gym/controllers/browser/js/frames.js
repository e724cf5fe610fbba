// Calls into the runtimes of child frames: directly, or over a port if the origin is another.

const GREETING = '__guiGym';
const FRAME_PATIENCE_MS = 2000;
const nativeSetTimeout = setTimeout;
const framePorts = new WeakMap();

const runtimeOf = (frame) => {
  try {
    return frame.__guiGym;
  } catch {
    return undefined;
  }
};

const askFrame = (frame, name, ...parameters) => new Promise((resolve, reject) => {
  const runtime = runtimeOf(frame);
  if (runtime) {
    Promise.resolve(runtime.functions[name](...parameters)).then(resolve, reject);
  } else if (framePorts.has(frame)) {
    const { port1, port2 } = new NativeChannel();
    port1.onmessage = ({ data }) => resolve(data);
    framePorts.get(frame).postMessage([name, parameters], [port2]);
  } else {
    return resolve();
  }
  // A document that is replaced meanwhile never answers.
  nativeSetTimeout(resolve, FRAME_PATIENCE_MS);
});

const askEachFrame = async (name, ...parameters) => {
  const answers = [];
  for (let index = 0; window[index]; index++) answers.push(await askFrame(window[index], name, ...parameters));
  return answers;
};

const frameCorner = (frame) => {
  const { left, top } = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [left + frame.clientLeft + parseFloat(paddingLeft), top + frame.clientTop + parseFloat(paddingTop)];
};

listen('message', (event) => {
  if (event.data !== GREETING) return;
  event.stopImmediatePropagation();
  if (event.ports.length) framePorts.set(event.source, event.ports[0]);
  else framePorts.delete(event.source);
});

if (!runtimeOf(parent) && window !== top && RUNS_SCRIPTS) {
  const { port1, port2 } = new NativeChannel();
  port1.onmessage = async ({ data: [name, parameters], ports }) =>
    ports[0].postMessage(await __guiGym.functions[name](...parameters));
  parent.postMessage(GREETING, '*', [port2]);
  listen('pagehide', () => parent.postMessage(GREETING, '*'));
}
