// Plays one episode of a MiniWoB++ page: no start screen, no countdown and no second episode.
(seed, dataMode) => {
  addEventListener('load', () => setTimeout(() => {
    core.countdownTimer = core.updateDisplay = core.startEpisode = () => {};
    document.body.removeEventListener('click', core.canvasDrawClick);
    for (const id of ['reward-display', 'click-canvas', 'query-wrap']) {
      document.getElementById(id)?.style.setProperty('display', 'none');
    }
    document.documentElement.style.scrollbarWidth = 'none';
    Math.seedrandom(seed);
    core.setDataMode(dataMode);
    core.startEpisodeReal();
    clearTimeout(core.EP_TIMER);
  }));
}
