// Turns a person's pointer and keys into actions. Requests go one at a time, in order.

const TYPING_PAUSE_MS = 400;
const DOUBLE_CLICK_MS = 250;
const LEAST_DRAG_PIXELS = 4;
const canvas = byId('canvas');

let state = null;
let requests = Promise.resolve();
let isAgentRunning = false;
let pending = null;

const show = () => {
  const picture = Object.assign(new Image(), { src: state.frame });
  picture.onload = () => showPicture(picture);
  const outcome = state.outcome && outcomeOf(state.outcome);
  byId('env').textContent = state.env;
  byId('backend').textContent = state.backend;
  byId('agent').hidden = !state.has_agent;
  byId('agent').textContent = isAgentRunning ? 'Take over' : 'Run the agent';
  Object.assign(byId('verdict'), { className: outcome ?? '', textContent: outcome ?? (state.is_over ? 'Over' : 'Milestones') });
  Object.assign(byId('save'), { disabled: state.is_saved || !state.steps.length, textContent: state.is_saved ? 'Saved' : 'Save' });
  for (const id of ['action', 'done', 'fail']) byId(id).disabled = state.is_over;
  byId('steps').replaceChildren(...state.steps.map((step, index) => stepRow(step, index)));
  byId('steps').lastChild?.scrollIntoView({ block: 'nearest' });
  showProgress(state.milestones, { ...state, milestones: state.reached }, state.steps);
  showWordsAndTree(state.words, state.a11y);
};

const showStart = () => {
  if (!state) return;
  byId('task').replaceChildren(...state.tasks.map((name) => new Option(name, name, false, name === state.task)));
  byId('seed').value = state.seed;
  byId('instruction').value = state.instruction;
};

// Resolves to whether the command went well.
const send = (command, body = {}) => (requests = requests.then(async () => {
  const answer = await fetch(command, { method: 'POST', headers: { 'X-Token': location.hash.slice(1) }, body: JSON.stringify(body) })
    .then((response) => response.json())
    .catch(() => ({ error: 'The playground has stopped' }));
  byId('problem').textContent = answer.error ?? answer.outcome?.unscored ?? '';
  if (answer.error) return false;
  state = answer;
  show();
  return true;
}));

const written = (verb, fields) => `${verb}(${Object.entries(fields).map(([key, value]) => `${key}=${JSON.stringify(value)}`).join(', ')})`;

const flush = () => {
  if (!pending) return;
  clearTimeout(pending.timer);
  send('act', { action: written(pending.verb, pending.fields) });
  pending = null;
};

// A run of letters, clicks or wheel turns is one action, so each waits a moment for more of its kind.
const gather = (verb, milliseconds, join) => {
  if (state.is_over) return;
  isAgentRunning = false;
  const joined = pending?.verb === verb && join(pending.fields);
  if (!joined) flush();
  clearTimeout(pending?.timer);
  pending = { verb, fields: joined || join(null), timer: setTimeout(flush, milliseconds) };
};
const act = (verb, fields = {}) => {
  gather(verb, 0, (earlier) => !earlier && fields);
  flush();
};
const type = (text) => gather('type', TYPING_PAUSE_MS, (earlier) => ({ text: (earlier?.text ?? '') + text }));

const pointOf = ({ clientX, clientY }) => {
  const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(canvas.getScreenCTM().inverse());
  return { x: Math.floor(x), y: Math.floor(y) };
};
const areNear = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) < LEAST_DRAG_PIXELS;

let pressed = null;
byId('frame').onpointerdown = (event) => { pressed = pointOf(event); };
canvas.oncontextmenu = (event) => event.preventDefault();
canvas.onpointerup = (event) => {
  const [from, to] = [pressed, pointOf(event)];
  pressed = null;
  if (!from) return;
  if (!areNear(from, to)) act('drag', { ...from, to_x: to.x, to_y: to.y });
  else if (event.button) act('click', { ...from, button: event.button === 1 ? 'middle' : 'right' });
  else gather('click', DOUBLE_CLICK_MS, (earlier) => (earlier ? areNear(earlier, from) && { ...earlier, count: Math.min(3, (earlier.count ?? 1) + 1) } : from));
};

byId('frame').addEventListener('wheel', (event) => {
  event.preventDefault();
  const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
  const direction = isSideways ? ['left', 'right'][+(event.deltaX > 0)] : ['up', 'down'][+(event.deltaY > 0)];
  gather('scroll', DOUBLE_CLICK_MS, (earlier) => (earlier ? earlier.direction === direction && { ...earlier, amount: Math.min(15, earlier.amount + 1) } : { ...pointOf(event), direction, amount: 2 }));
}, { passive: false });

canvas.onkeydown = (event) => {
  if (['Control', 'Alt', 'AltGraph', 'Shift', 'Meta', 'CapsLock', 'Dead'].includes(event.key)) return;
  event.preventDefault();
  const isChord = (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState('AltGraph');
  if ([...event.key].length === 1 && !isChord) return type(event.key);
  const held = [(event.ctrlKey || event.metaKey) && 'ctrl', event.altKey && 'alt', event.shiftKey && 'shift'];
  act('key', { keys: [...held.filter(Boolean), event.key === ' ' ? 'space' : event.key.toLowerCase()].join('+') });
};

const start = async () => {
  [isAgentRunning, pending] = [false, null];
  const [seed, task, typed] = ['seed', 'task', 'instruction'].map((id) => byId(id).value);
  const isSameTask = +seed === state.seed && task === state.task;
  const hasStarted = await send('reset', { seed: +seed, task, instruction: isSameTask || typed !== state.instruction ? typed : '' });
  showStart();
  return hasStarted;
};

byId('start').onsubmit = (event) => {
  event.preventDefault();
  start();
};
byId('agent').onclick = async () => {
  isAgentRunning = !isAgentRunning && await start();
  while (isAgentRunning && !state.is_over && await send('agent'));
  isAgentRunning = false;
  show();
};
byId('controls').onsubmit = (event) => event.preventDefault();
byId('action').onkeydown = ({ key, target }) => {
  if (key !== 'Enter' || !target.value) return;
  flush();
  isAgentRunning = false;
  send('act', { action: target.value });
  target.value = '';
};
byId('done').onclick = () => act('done');
byId('fail').onclick = () => act('fail');
byId('save').onclick = () => {
  flush();
  send('save');
};

send('look').then(showStart);
