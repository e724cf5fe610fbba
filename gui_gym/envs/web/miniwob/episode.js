// Plays one episode of a MiniWoB++ page: no start screen, no countdown and no second episode.
({ page, seed, split }, probe, repairs) => {
  let result = null;

  const keepVocabularyOfSplit = () => {
    const isTest = (word) => [...word.toLowerCase()].reduce((sum, each) => sum + each.codePointAt(), 0) % 4 === 0;
    for (const list of ['FIFTY_NAMES', 'PEOPLE_NAMES', 'LAST_NAMES', 'COUNTRIES', 'lorem_words']) {
      ui_utils[list] = ui_utils[list].filter((word) => isTest(word) === (split === 'test'));
    }
  };

  // An icon that swaps its picture on hover has no size until that loads, so a click would miss it.
  const loadIcons = () => {
    const styles = [...document.querySelectorAll('style')].map((style) => style.textContent).join('');
    window.loadedIcons = [...styles.matchAll(/content: *url\(['"]?([^'")]+)/g)]
      .map(([, src]) => Object.assign(new Image(), { src }));
  };

  const guideState = () => {
    const state = { fields: {}, focus: null, probed: probe() };
    document.querySelectorAll('#area :is(input, textarea, select)').forEach((field, index) => {
      const key = field.id || field.className || `${index}`;
      state.fields[key] = field.type === 'checkbox' || field.type === 'radio' ? field.checked : field.value;
      if (field === document.activeElement) state.focus = key;
    });
    return state;
  };

  const state = (reward) => ({ reward, ...(probe && guideState()) });

  addEventListener('load', () => setTimeout(() => {
    core.countdownTimer = core.startEpisode = () => {};
    // The first result stands, with the state that earned it. Degenerate geometry scores NaN.
    core.endEpisode = (reward) => void (result ??= state(reward || 0));
    document.body.removeEventListener('click', core.canvasDrawClick);
    for (const id of ['reward-display', 'click-canvas', 'query-wrap']) {
      document.getElementById(id)?.style.setProperty('display', 'none');
    }
    document.documentElement.style.scrollbarWidth = 'none';
    loadIcons();
    if (split && window.ui_utils) keepVocabularyOfSplit();
    // A page's variants, whose names begin with its own, share its faults.
    Object.entries(repairs).find(([name]) => `${page}-`.startsWith(`${name}-`))?.[1]();
    Math.seedrandom(seed);
    core.setDataMode(split ?? 'train');
    core.startEpisodeReal();
    clearTimeout(core.EP_TIMER);
    const said = core.getUtterance();
    window.readEpisode = () => ({ instruction: said.utterance ?? said, ...(result ?? state(null)) });
  }));
}
