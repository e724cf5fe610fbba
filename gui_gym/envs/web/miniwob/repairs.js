// Corrections to pages whose own scoring is wrong, by page. docs/web-tasks.md says what each mends.
(() => {
  const wrap = (owner, name, replacement) => {
    const original = owner[name];
    owner[name] = (...parameters) => replacement(original, ...parameters);
  };
  const redrawUntil = (owner, name, isFair) => wrap(owner, name, (draw, ...parameters) => {
    for (;;) {
      const drawn = draw(...parameters);
      if (isFair(drawn)) return drawn;
    }
  });
  const distinct = (name, key) => () =>
    redrawUntil(window, name, (items) => new Set(items.map((item) => item[key])).size === items.length);
  const distinctLabels = () => {
    const used = new Set();
    redrawUntil(ui_utils, 'generateString', (label) => !used.has(label) && used.add(label));
  };

  // The drawing pages judge only the points at which the mouse reported, not the line between them.
  const traced = (points) => points.flatMap(([x, y], index) => {
    const [toX, toY] = points[index + 1] ?? [x, y];
    const count = Math.ceil(Math.hypot(toX - x, toY - y)) || 1;
    return Array.from({ length: count }, (_, step) => [x + ((toX - x) * step) / count, y + ((toY - y) * step) / count]);
  });

  const scoreFollowing = (selector) => () => {
    const [SAMPLES, PERIOD_MS] = [98, 100];
    let [pointer, samples, hits] = [null, 0, 0];
    addEventListener('mousemove', (event) => { pointer = [event.clientX, event.clientY]; });
    setInterval(() => {
      if (pointer && document.elementFromPoint(...pointer)?.matches(selector)) hits++;
      if (++samples === SAMPLES) core.endEpisode(hits / SAMPLES);
    }, PERIOD_MS);
  };

  const AIRPORT_CODES = {
    Austin: 'AUS', Boston: 'BOS', Dallas: 'DFW DAL', Denver: 'DEN', 'Las Vegas': 'LAS', 'Los Angeles': 'LAX',
    'New York': 'NYC JFK LGA EWR', Portland: 'PDX PWM', 'San Diego': 'SAN', 'San Francisco': 'SFO',
    'Washington DC': 'WAS DCA IAD',
  };
  const ALASKA = {
    fields: ['DepartureCity', 'ArrivalCity', 'DepartureDate', 'ReturnDate'].map((name) => `SearchFields.${name}`),
    date: (day) => `3/${day}/2017`,
    serves: (city, entry) => core.flightChildWindow().$miniwob.airports?.includes(entry) &&
      new RegExp(`^${city.replace(' DC', '')}[,-]`).test(entry),
  };
  const AMERICAN = {
    fields: ['[0].origin', '[0].destination', '[0].travelDate', '[1].travelDate'].map((name) => `segments${name}`),
    date: (day) => `03/${`${day}`.padStart(2, '0')}/2017`,
    serves: (city, entry) => AIRPORT_CODES[city].split(' ').includes(entry.toUpperCase()),
  };
  const scoreByInstruction = ({ fields: [from, to, departure, back], date, serves }) => () => {
    Object.defineProperty(document.getElementById('reward-reason'), 'innerHTML', { set() {} });
    core.getUtterance = () => {
      const details = Object.entries(core.currentQuestion.instruction).map(([key, value]) => `${key}: ${value}`);
      return `Search for this flight in March 2017. ${details.join('; ')}.`;
    };
    wrap(core, 'validateForm', (validate, data) => {
      const { instruction, request } = core.currentQuestion;
      const entered = Object.fromEntries(data.map((field) => field.slice(2)));
      for (const [field, city] of [[from, instruction['Departure City']], [to, instruction['Destination City']]]) {
        request[field] = serves(city, entered[field]) ? entered[field] : NaN;
      }
      request[departure] = date(instruction['Departure Day']);
      if (back in request) request[back] = date(instruction['Returning Day']);
      // The page keeps a name's last value, and a hidden "false" follows each checkbox.
      return validate(data.toReversed());
    });
  };

  return {
    'bisect-angle': () => redrawUntil(window, 'startingPoints', (points) => {
      const [vertex, first, second] = points.map(({ cx, cy }) => ({ x: cx, y: cy }));
      const degrees = findAngle(first, second, vertex);
      return degrees >= 30 && degrees <= 150;
    }),
    'book-flight': distinct('generateFlights', 'userDuration'),
    'buy-ticket': distinct('generateFlights', 'userDuration'),
    'chase-circle': scoreFollowing('#circ'),
    'click-checkboxes': distinctLabels,
    'click-option': distinctLabels,
    'daily-calendar': () => wrap(window, 'correctEventWindow', (endsInTime, wanted) =>
      endsInTime(wanted) && +$('#newEvent').attr('data-start') >= +wanted.startRange.replace('hh-', '')),
    'draw-circle': () => {
      wrap(window, 'findStandardDev', (deviation, points) => deviation(traced(points)));
      wrap(window, 'properlySized', (sizeReward) => {
        const [centreX, centreY] = findMarkedCenter();
        const eighth = ([x, y]) => Math.floor((Math.atan2(y - centreY, x - centreX) * 4) / Math.PI) & 7;
        return (sizeReward() * new Set(traced(arrayPoints).map(eighth)).size) / 8;
      });
    },
    'draw-line': () => {
      window.findStandardDevs = (points) => [0, 1].map((axis) => d3.deviation(traced(points), (point) => point[axis]) ?? 0);
      wrap(window, 'touchesPoint', (touches, points) => touches(traced(points), ['cx', 'cy'].map((axis) => +circ.getAttribute(axis))));
    },
    'email-inbox': distinct('generateEmails', 'name'),
    'flight.AA': scoreByInstruction(AMERICAN),
    'flight.Alaska': scoreByInstruction(ALASKA),
    'generate-number': () => wrap(window, 'determineReward', (reward, number, ...rest) =>
      (number === undefined ? -1 : reward(number, ...rest))),
    'hover-shape': scoreFollowing('#highlight'),
    'phone-book': distinct('generateContacts', 'person'),
    'stock-market': () => wrap(window, 'genProblem', (draw) => {
      draw();
      query.textContent = query.textContent.replace('less than', 'at most');
    }),
    terminal: () => {
      for (const name of ['generateTerminalLine', 'generateTerminalOutput']) {
        wrap(window, name, (show, text) => show($('<p>').text(text).html()));
      }
      // The page looks for the wanted text with indexOf. It finds a whole name, and never a slash.
      wrap(window, 'removeContents', (remove, command, extension) => {
        const file = command.split(/\s/)[1] ?? '';
        return remove(command, (extension ? file.endsWith(`.${extension}`) : !file.includes('.')) ? file : '/');
      });
    },
  };
})()
