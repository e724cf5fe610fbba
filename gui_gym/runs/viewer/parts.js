// What the viewer and the playground both show.

const byId = (id) => document.getElementById(id);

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

const treeLine = (line) => {
  const box = /" id=\d+ box=(\d+),(\d+),(\d+),(\d+)/.exec(line.replaceAll(/\\./g, ''));
  const outline = ([, x, y, width, height]) => setAttributes(byId('pointed'), { x, y, width, height });
  const none = [0, 0, 0, 0, 0];
  return element('span', { onmouseenter: () => outline(box ?? none), onmouseleave: () => outline(none) }, line);
};

const stepRow = ({ action, reward, error }, index, onclick) => element('li', {}, element(
  'button',
  { onclick },
  element('span', { className: 'quiet' }, `${index + 1}`),
  element('code', {}, action.slice(0, 300)),
  element('b', { className: reward > 0 ? 'success' : 'failure' }, signed(reward)),
  error ? element('small', { className: 'failure' }, error) : '',
));

const showPicture = ({ src, width, height }) => {
  setAttributes(byId('canvas'), { viewBox: `0 0 ${width} ${height}` });
  setAttributes(byId('frame'), { href: src, width, height });
};

const showProgress = (names, step, stepsSoFar) => {
  byId('earned').textContent = `return so far ${stepsSoFar.reduce((sum, { reward }) => sum + reward, 0).toFixed(2)}`;
  byId('progress').value = step.progress;
  byId('milestones').replaceChildren(
    ...names.map((name) => element('li', { className: step.milestones.includes(name) ? 'success' : '' }, name)),
    ...step.broken_guards.map((name) => element('li', { className: 'failure' }, `broken: ${name}`)),
  );
};

const showWordsAndTree = (words, tree) => {
  byId('words-part').hidden = !words;
  byId('words').textContent = words ?? '';
  byId('tree-part').hidden = !tree;
  byId('tree').replaceChildren(...(tree ?? '').split('\n').map(treeLine));
};
