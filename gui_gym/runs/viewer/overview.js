// A run's figures, and the list from which an episode is opened.

const PAGE_ROWS = 100;
const percent = (rate) => (rate === null ? '–' : `${Math.round(100 * rate)}%`);
const decimal = (value, digits) => value?.toFixed(digits) ?? '–';
const interval = (ends) => (ends ? `${Math.round(100 * ends[0])}–${percent(ends[1])}` : '–');
const shortId = (env) => env.replace(/^gui\/|-v\d+$/g, '');
const taskKey = (env, task) => JSON.stringify([env, task]);

const showFigures = ({ name, agent, summary }) => {
  const card = (label, value, note) =>
    element('div', {}, element('span', { className: 'quiet' }, label), element('b', {}, value), element('span', { className: 'quiet' }, note));
  const tokens = summary.input_tokens + summary.output_tokens;
  const attempts = Object.keys(summary.pass_at).length;
  document.title = `${name} · gui-gym`;
  byId('run-name').textContent = name;
  byId('run-facts').textContent = `${agent.model ?? agent.agent} on ${summary.backends.join(', ') || 'no backend'}`;
  byId('cards').append(...[
    card('Success', percent(summary.success_rate), `95% CI ${interval(summary.success_interval)}`),
    card('Progress', decimal(summary.progress, 2), `${decimal(summary.steps, 1)} steps`),
    card('Scored', `${summary.scored}`, `${decimal(summary.seconds, 1)} s each`),
    attempts > 1 && card(`pass@${attempts}`, percent(summary.pass_at[attempts]), ''),
    summary.unscored && card('Unscored', `${summary.unscored}`, `${percent(summary.success_rate_with_unscored_as_failures)} if they failed`),
    summary.judging?.step_ratio && card('Step ratio', decimal(summary.judging.step_ratio, 2), 'of successes'),
    tokens && card('Tokens', tokens.toLocaleString('en', { notation: 'compact' }), summary.cost ? `$${summary.cost.toFixed(2)}` : ''),
  ].filter(Boolean));
};

const fillFilters = ({ summary }, refresh) => {
  const [tasks, outcomes] = [byId('task-filter'), byId('outcome-filter')];
  const addTask = (label, key, figures) => {
    tasks.append(new Option(label, key));
    const cells = [label, `${figures.scored}`, percent(figures.success_rate), interval(figures.success_interval), decimal(figures.progress, 2), decimal(figures.steps, 1)];
    const onclick = () => {
      tasks.value = key;
      refresh();
    };
    byId('by-task').querySelector('tbody').append(element('tr', { onclick }, ...cells.map((cell) => element('td', {}, cell))));
  };
  tasks.append(new Option('All tasks', ''));
  for (const [env, byTask] of Object.entries(summary.by_task)) {
    addTask(shortId(env), env, summary.by_env[env]);
    if (Object.keys(byTask).length < 2) continue;
    for (const [task, figures] of Object.entries(byTask)) addTask(`\u2003${task}`, taskKey(env, task), figures);
  }
  outcomes.append(new Option('Any outcome', ''), new Option('Success', 'success'), new Option('Failure', 'failure'));
  for (const [kind, count] of Object.entries(summary.failures)) outcomes.append(new Option(`\u2003${kind} (${count})`, kind));
  byId('filters').oninput = refresh;
};

const isWanted = (result) => {
  const [task, outcome, words] = ['task-filter', 'outcome-filter', 'search'].map((id) => byId(id).value);
  return ['', result.env, taskKey(result.env, result.task)].includes(task) &&
    ['', outcomeOf(result), result.failure].includes(outcome) &&
    `${result.task} ${result.instruction}`.toLowerCase().includes(words.toLowerCase());
};

const episodeRow = (result) => element(
  'a',
  { href: `#${result.episode}`, ariaCurrent: location.hash === `#${result.episode}` },
  element('span', {}, `${result.task} `, element('span', { className: 'quiet' }, `seed ${result.seed} · ${result.steps} step${result.steps === 1 ? '' : 's'}`)),
  element('span', { className: outcomeOf(result) }, result.unscored ? 'unscored' : result.failure ?? 'success'),
  element('span', { className: 'quiet' }, result.unscored || result.instruction),
);

const showRun = (run) => {
  let [rows, chosen] = [PAGE_ROWS, null];
  const refresh = () => {
    const wanted = run.results.filter(isWanted);
    byId('episodes').replaceChildren(...wanted.slice(0, rows).map(episodeRow));
    const isCut = run.results.length < run.summary.episodes;
    byId('shown').textContent = `${wanted.length} of ${isCut ? 'the first ' : ''}${run.results.length} episodes`;
    byId('more').hidden = wanted.length <= rows;
  };
  const follow = () => {
    chosen = run.results.find((result) => `#${result.episode}` === location.hash) ?? run.results[0];
    if (!chosen) return;
    for (const row of byId('episodes').children) row.ariaCurrent = row.hash === `#${chosen.episode}`;
    document.head.append(element('script', { src: `replays/${chosen.episode}.js`, onload: ({ target }) => target.remove() }));
  };
  window.showEpisode = (name, record) => name === chosen.episode && openEpisode(record);
  byId('more').onclick = () => {
    rows += PAGE_ROWS;
    refresh();
  };
  addEventListener('hashchange', follow);
  showFigures(run);
  fillFilters(run, refresh);
  refresh();
  follow();
};

byId('overview').hidden = !data.run;
if (data.run) showRun(data.run);
else openEpisode(data.episode);
