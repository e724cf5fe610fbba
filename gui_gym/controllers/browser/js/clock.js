// The page's time and chance. Timers, frames and animations move only in `advance`.

const FRAME_MS = 16;
const NESTED_TIMER_MS = 4;
const MOST_CHAINED_TIMERS = 5;
const TASKS_TO_READ_AN_ANSWER = 8;
const NativeDate = Date;
const nativePostTask = scheduler.postTask.bind(scheduler);
const nativeRequestFrame = requestAnimationFrame;

const clock = {
  date: 0,
  now: 0,
  timers: new Map(),
  lastId: 0,
  chain: 0,
  owedToFrames: 0,
  scheduled: false,
  requested: false,
  stopped: false,
  hasRun: false,
  animations: new Set(),
};
const currentDate = () => clock.date + clock.now;

function FakeDate(...fields) {
  if (!new.target) return new NativeDate(currentDate()).toString();
  return Reflect.construct(NativeDate, fields.length ? fields : [currentDate()], new.target);
}
FakeDate.prototype = NativeDate.prototype;
FakeDate.prototype.constructor = FakeDate;
window.Date = Object.assign(FakeDate, { now: currentDate, parse: NativeDate.parse, UTC: NativeDate.UTC });
Performance.prototype.now = () => clock.now;

const eventTimes = new WeakMap();
Object.defineProperty(Event.prototype, 'timeStamp', {
  get() {
    if (!eventTimes.has(this)) eventTimes.set(this, clock.now);
    return eventTimes.get(this);
  },
});

const schedule = (run, delay, period) => {
  const wait = Math.max(delay | 0, clock.chain > MOST_CHAINED_TIMERS ? NESTED_TIMER_MS : 0);
  clock.timers.set(++clock.lastId, { run, due: clock.now + wait, period, chain: clock.chain + 1 });
  clock.scheduled = true;
  return clock.lastId;
};
const asCall = (handler, parameters) =>
  typeof handler === 'function' ? () => handler.apply(window, parameters) : () => (0, eval)(`${handler}`);
const untilNextFrame = () => FRAME_MS - (clock.now % FRAME_MS);

window.setTimeout = (handler, delay, ...rest) => schedule(asCall(handler, rest), delay);
window.setInterval = (handler, delay, ...rest) =>
  schedule(asCall(handler, rest), delay, Math.max(delay | 0, NESTED_TIMER_MS));
window.requestAnimationFrame = (callback) => schedule(() => callback(clock.now), untilNextFrame());
window.requestIdleCallback = (callback) =>
  schedule(() => callback({ didTimeout: false, timeRemaining: () => FRAME_MS }), untilNextFrame());
window.clearTimeout = window.clearInterval = window.cancelAnimationFrame = window.cancelIdleCallback =
  (id) => void clock.timers.delete(Number(id));

for (const [owner, name] of [[window, 'fetch'], [XMLHttpRequest.prototype, 'send']]) {
  replaceMethod(owner, name, (send) => function (...parameters) {
    const sent = send.apply(this, parameters);
    // A synchronous request is over already.
    clock.requested ||= this?.readyState !== XMLHttpRequest.DONE;
    return sent;
  });
}
window.navigation?.addEventListener('navigate', (event) => {
  clock.requested ||= !event.destination.sameDocument;
});

const seedRandom = (seed) => {
  let state = seed;
  Math.random = () => {
    // SplitMix32.
    let bits = (state = (state + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
  };
};

// Stops animations that have begun since the last call, and says whether there were any.
const holdAnimations = () => {
  const begun = document.getAnimations().filter(
    (animation) => animation.playState === 'running' && animation.timeline === document.timeline,
  );
  for (const animation of begun) {
    animation.pause();
    if (!clock.animations.has(animation) && animation.playbackRate > 0) animation.currentTime = 0;
    clock.animations.add(animation);
  }
  return begun.length > 0;
};

const moveAnimations = (milliseconds) => {
  holdAnimations();
  for (const animation of clock.animations) {
    const time = animation.currentTime + milliseconds * animation.playbackRate;
    if (animation.playState !== 'paused' || !animation.effect) {
      clock.animations.delete(animation);
    } else if (time < 0 || time >= animation.effect.getComputedTiming().endTime) {
      animation.finish();
    } else {
      animation.currentTime = time;
    }
  }
};

// Lets promises and queued tasks run, as they would between two real timers.
const nextTask = () => RUNS_SCRIPTS && nativePostTask(() => {});

const nextTimer = (end) => {
  let first;
  for (const entry of clock.timers) {
    if (entry[1].due <= end && (!first || entry[1].due < first[1].due)) first = entry;
  }
  return first;
};

// Returns false when all is done. Otherwise something may be loading, and the result is the time
// that is still to pass once it has. Frames catch up then, since a timer may have replaced one.
const runClock = async (milliseconds, mayStop) => {
  const mustStop = () => mayStop && clock.requested;
  if (clock.owedToFrames) await askEachFrame('follow', clock.owedToFrames);
  const start = clock.now;
  const end = start + milliseconds;
  holdAnimations();
  // The browser holds a call back for the next document, if it overtakes the news of a navigation.
  clock.requested ||= !clock.hasRun && document.readyState !== 'complete';
  clock.hasRun = true;
  // An action or an answer may lead to a request that the controller has not heard of yet.
  for (let tasks = clock.stopped ? TASKS_TO_READ_AN_ANSWER : 1; tasks > 0; tasks--) await nextTask();
  for (let next; !mustStop() && (next = nextTimer(end)); ) {
    const [id, timer] = next;
    clock.now = Math.max(clock.now, timer.due);
    clock.chain = timer.chain;
    if (timer.period) timer.due = clock.now + timer.period;
    else clock.timers.delete(id);
    try {
      timer.run();
    } catch (error) {
      reportError(error);
    }
    await nextTask();
  }
  clock.stopped = mustStop();
  clock.requested = false;
  if (!clock.stopped) clock.now = end;
  clock.chain = 0;
  moveAnimations(clock.now - start);
  clock.owedToFrames = window[0] ? clock.now - start : 0;
  clock.scheduled = false;
  return (clock.stopped || clock.owedToFrames > 0) && end - clock.now;
};
