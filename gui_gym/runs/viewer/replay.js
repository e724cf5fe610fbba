// One episode, step by step. Position n shows the screen after n actions, and the next action on it.

const data = JSON.parse(document.getElementById('data').textContent);
const byId = (id) => document.getElementById(id);
const PLAY_INTERVAL_MS = 700;

// Strings among the children become text, never markup.
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

const setAttributes = (node, attributes) => {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
};
const shape = (tag, attributes) => setAttributes(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes);

const outcomeOf = ({ unscored, success }) => (unscored ? 'unscored' : success ? 'success' : 'failure');
const signed = (reward) => (Math.abs(reward) < 5e-4 ? '' : `${reward > 0 ? '+' : ''}${reward.toFixed(2)}`);

let episode = null;
let position = 0;
let playing = null;

const drawGesture = (points, size) => {
  const marks = points.map(([cx, cy]) => shape('circle', { cx, cy, r: size / 45 }));
  if (points.length > 1) {
    const [[x1, y1], [x2, y2]] = points;
    marks.push(shape('line', { x1, y1, x2, y2 }));
  }
  byId('gesture').replaceChildren(...marks);
};

const showFrame = (frame, points) => {
  byId('canvas').style.visibility = frame ? '' : 'hidden';
  if (!frame) return;
  const picture = new Image();
  const [shownEpisode, shownPosition] = [episode, position];
  picture.onload = () => {
    if (episode !== shownEpisode || position !== shownPosition) return;
    const { width, height } = picture;
    setAttributes(byId('canvas'), { viewBox: `0 0 ${width} ${height}` });
    setAttributes(byId('frame'), { href: picture.src, width, height });
    drawGesture(points, Math.max(width, height));
  };
  picture.src = data.frames?.[frame] ?? `frames/${encodeURIComponent(frame.split('/').pop())}`;
};

const treeLine = (line) => {
  const box = /" id=\d+ box=(\d+),(\d+),(\d+),(\d+)/.exec(line.replaceAll(/\\./g, ''));
  const outline = ([, x, y, width, height]) => setAttributes(byId('pointed'), { x, y, width, height });
  const none = [0, 0, 0, 0, 0];
  return element('span', { onmouseenter: () => outline(box ?? none), onmouseleave: () => outline(none) }, line);
};

const goTo = (wanted) => {
  const { steps } = episode;
  position = Math.max(0, Math.min(wanted, steps.length - 1));
  const [step, next] = [steps[position], steps[position + 1]];
  const earned = steps.slice(0, position + 1).reduce((sum, each) => sum + each.reward, 0);
  showFrame(step.frame, next?.points ?? []);
  byId('position').value = position;
  byId('counter').textContent = next ? `Step ${position + 1} of ${steps.length - 1}` : 'The end';
  byId('earned').textContent = `return so far ${earned.toFixed(2)}`;
  byId('progress').value = step.progress;
  byId('milestones').replaceChildren(
    ...episode.milestones.map((name) => element('li', { className: step.milestones.includes(name) ? 'success' : '' }, name)),
    ...step.broken_guards.map((name) => element('li', { className: 'failure' }, `broken: ${name}`)),
  );
  byId('steps').querySelectorAll('button').forEach((row, index) => {
    row.ariaCurrent = index === position;
    if (index === position) row.scrollIntoView({ block: 'nearest' });
  });
  byId('words-part').hidden = !next?.text;
  byId('words').textContent = next?.text ?? '';
  byId('tree-part').hidden = !step.a11y;
  byId('tree').replaceChildren(...(step.a11y ?? '').split('\n').map(treeLine));
};

const setPlaying = (wanted) => {
  clearInterval(playing);
  byId('play').textContent = wanted ? 'Pause' : 'Play';
  const isAtEnd = () => position >= episode.steps.length - 1;
  if (wanted && isAtEnd()) goTo(0);
  playing = wanted && setInterval(() => (isAtEnd() ? setPlaying(false) : goTo(position + 1)), PLAY_INTERVAL_MS);
};

const stepRow = ({ action, reward, error }, index) => element('li', {}, element(
  'button',
  { onclick: () => goTo(index) },
  element('span', { className: 'quiet' }, `${index + 1}`),
  element('code', {}, action.slice(0, 300)),
  element('b', { className: reward > 0 ? 'success' : 'failure' }, signed(reward)),
  error ? element('small', { className: 'failure' }, error) : '',
));

const openEpisode = (record) => {
  episode = record;
  setPlaying(false);
  const { job, steps } = episode;
  const outcome = outcomeOf(episode);
  const ending = episode.unscored || `score ${+episode.score.toFixed(3)} · ended by ${episode.ending}`;
  byId('replay').hidden = false;
  byId('stage').hidden = byId('details').hidden = !steps.length;
  byId('instruction').textContent = episode.instruction || 'This episode never started';
  Object.assign(byId('verdict'), { className: outcome, textContent: outcome });
  byId('episode-facts').textContent = ['', ending, episode.task, `seed ${job.seed}`, episode.backend].join(' · ');
  byId('position').max = steps.length - 1;
  byId('steps').replaceChildren(...steps.slice(1).map(stepRow));
  if (steps.length) goTo(0);
};

byId('previous').onclick = () => goTo(position - 1);
byId('next').onclick = () => goTo(position + 1);
byId('play').onclick = () => setPlaying(!playing);
byId('position').oninput = ({ target }) => goTo(+target.value);
addEventListener('keydown', ({ key, target }) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (move && episode?.steps.length && !target.matches('input, select')) goTo(position + move);
});
