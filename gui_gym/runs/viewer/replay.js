// One episode, step by step. Position n shows the screen after n actions, and the next action on it.

const data = JSON.parse(document.getElementById('data').textContent);
const PLAY_INTERVAL_MS = 700;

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
    showPicture(picture);
    drawGesture(points, Math.max(picture.width, picture.height));
  };
  picture.src = data.frames?.[frame] ?? `frames/${encodeURIComponent(frame.split('/').pop())}`;
};

const goTo = (wanted) => {
  const { steps } = episode;
  position = Math.max(0, Math.min(wanted, steps.length - 1));
  const [step, next] = [steps[position], steps[position + 1]];
  showFrame(step.frame, next?.points ?? []);
  byId('position').value = position;
  byId('counter').textContent = next ? `Step ${position + 1} of ${steps.length - 1}` : 'The end';
  showProgress(episode.milestones, step, steps.slice(0, position + 1));
  byId('steps').querySelectorAll('button').forEach((row, index) => {
    row.ariaCurrent = index === position;
    if (index === position) row.scrollIntoView({ block: 'nearest' });
  });
  showWordsAndTree(next?.text, step.a11y);
};

const setPlaying = (wanted) => {
  clearInterval(playing);
  byId('play').textContent = wanted ? 'Pause' : 'Play';
  const isAtEnd = () => position >= episode.steps.length - 1;
  if (wanted && isAtEnd()) goTo(0);
  playing = wanted && setInterval(() => (isAtEnd() ? setPlaying(false) : goTo(position + 1)), PLAY_INTERVAL_MS);
};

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
  byId('reason').hidden = !episode.verdict?.reason || !!episode.unscored;
  byId('reason').textContent = episode.verdict?.reason ?? '';
  byId('position').max = steps.length - 1;
  byId('steps').replaceChildren(...steps.slice(1).map((step, index) => stepRow(step, index, () => goTo(index))));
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
