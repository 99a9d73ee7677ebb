// Which rows go into which figures. Each section takes the rows that have times.

const MOST_SERIES = 8;
const MOST_LINES = 100;

const PLACE_COLUMNS = [['scenario', (row) => row.scenario], ['size', (row) => row.size.name], ['row', (row) => row.label]];
const TIME_COLUMNS = [
  ['median ms', wallOf],
  ['95% from', (row) => row.interval_ms?.[0]],
  ['to', (row) => row.interval_ms?.[1]],
  ['samples', (row) => row.samples || ''],
  ['GB/s', (row) => row.gb_s],
];
const timeTable = (rows) => table(rows, [...PLACE_COLUMNS, ...TIME_COLUMNS]);

const blocksOf = (items, name) => groups(items, name).map((own) => ({ name: name(own[0]), items: own }));
const scenarioBlocks = (rows) => blocksOf(rows, (row) => row.scenario);

/** `items` as views of a length that a chart can hold. */
function pages(name, items, viewOf) {
  const count = Math.ceil(items.length / MOST_LINES);
  return Array.from({ length: count }, (_, at) => ({
    name: joined(name, count > 1 && `part ${at + 1} of ${count}`),
    rows: items.flatMap((item) => (item.base ? [item.base, item.row] : [item])),
    ...viewOf(items.slice(at * MOST_LINES, (at + 1) * MOST_LINES)),
  }));
}

/** A figure for each problem, with a view for each size. It opens on the largest. */
const bySize = (kind, rows, viewOf, options) => groups(rows, titled).map((own) => {
  const sizes = groups(own, (row) => row.size.name).sort((a, b) => a[0].size.value - b[0].size.value);
  const views = sizes.map((shown) => pages(shown[0].size.name, shown, viewOf));
  return figure(kind, titled(own[0]), views.flat(), { ...options, first: views.slice(0, -1).flat().length });
});

/** One figure with a view for each problem and size. It opens on the first problem's largest. */
function byTable(kind, title, rows, viewOf) {
  const name = (row) => joined(titled(row), row.size.name);
  const views = groups(rows, name).flatMap((shown) => pages(name(shown[0]), shown, viewOf));
  if (views.length === 0) return [];
  const largest = name(most(groups(rows, titled)[0], (row) => row.size.value));
  return [figure(kind, title, views, { first: views.findIndex((view) => view.name.startsWith(largest)) })];
}

function phaseFigures(rows) {
  return bySize('Phases', rows.filter(hasParts), (shown) => {
    const blocks = scenarioBlocks(shown);
    const isLopsided = blocks.some(({ items }) => most(items, wallOf).wall_ms > 30 * least(items, wallOf).wall_ms);
    const overlap = shown.some((row) => row.overlapped)
      ? ' A tick marks the wall time of a row whose phases overlap; its bar is a separate call that waits between them.' : '';
    const parts = PARTS.map((name) => [`${name} ms`, (row) => partsOf(row).find((part) => part.name === name)?.ms]);
    return {
      mode: isLopsided ? 1 : 0,
      draw: (canvas, mode) => phaseChart(canvas, blocks, mode === 1),
      note: (mode) => (mode === 1 ? 'Each bar is 100% of its own row, whose wall time is on the right.' : 'Each scenario has its own scale.') + overlap,
      table: () => table(shown, [...PLACE_COLUMNS, ...parts, ...TIME_COLUMNS, ['overlapped', (row) => (row.overlapped ? 'yes' : '')]]),
    };
  }, { modes: ['To scale', 'As shares'] });
}

function apiView(pairs) {
  const [first, second] = [pairs[0].base.api, pairs[0].row.api];
  const words = { slower: `${first} faster`, faster: `${second} faster`, same: 'same', unclear: 'unclear' };
  return {
    draw: (canvas) => dotChart(canvas, blocksOf(pairs, (pair) => pair.base.scenario), {
      label: ({ base }) => joined(base.label, base.size.name),
      value: (pair) => `${figures(pair.ratio)}, ${words[pair.verdict]}`,
      point({ ratio, interval, verdict }) {
        const marker = ['faster', 'same', 'slower'].indexOf(verdict);
        return { at: ratio, interval, marker: marker < 0 ? 3 : marker, colour: canvas.theme.series[marker % 2 === 0 ? marker : 7] };
      },
      tip: ({ row, base, ratio, interval }) => [`${row.label} over ${base.label}`, base.hardware.name, placeOf(base),
        `${time(row.wall_ms, 6)} over ${time(base.wall_ms, 6)} is ${figures(ratio, 5)}`,
        `95% interval: ${span(interval, (end) => figures(end, 4))}`],
      axis: { values: [0.9, 1.1], origin: 1, spell: (tick) => `${figures(tick)}×`, title: `${second}’s time over ${first}’s` },
    }),
    note: () => clean(`Right of 1×, ${first} is faster. A verdict needs the whole 95% interval to lie beyond 2%, or within it.`),
    table: () => table(pairs, [
      ['scenario', (pair) => pair.base.scenario], ['size', (pair) => pair.base.size.name],
      [first, (pair) => pair.base.label], ['ms', (pair) => pair.base.wall_ms],
      [second, (pair) => pair.row.label], ['ms', (pair) => pair.row.wall_ms],
      ['ratio', (pair) => pair.ratio], ['95% from', (pair) => pair.interval?.[0]], ['to', (pair) => pair.interval?.[1]],
      ['verdict', (pair) => words[pair.verdict]]]),
  };
}

const apiFigures = (pairs) => groups(pairs, contestOf).map((contest) => {
  const views = groups(contest, (pair) => titled(pair.base)).flatMap((own) => {
    const parts = own.length > 30 ? groups(own, (pair) => pair.base.scenario) : [own];
    return parts.flatMap((part) => pages(joined(titled(part[0].base), parts.length > 1 && part[0].base.scenario), part, apiView));
  });
  return figure(contestOf(contest[0]), 'Like for like', views);
});

/** A kernel's curves, the quickest at the largest size first, a few at a time. */
function bestSettings(rows) {
  const all = curves(rows).sort((a, b) => b.at(-1).size.value - a.at(-1).size.value || a.at(-1).wall_ms - b.at(-1).wall_ms);
  return Array.from({ length: Math.ceil(all.length / MOST_SERIES) }, (_, at) => {
    const own = all.slice(at * MOST_SERIES, (at + 1) * MOST_SERIES);
    return { name: `ranks ${at * MOST_SERIES + 1} to ${at * MOST_SERIES + own.length}`, rows: own.flat() };
  });
}

/** Splits rows with too many curves for one chart by device, and for microbenchmarks by variant too. */
function readable(rows) {
  if (curves(rows).length <= MOST_SERIES) return [{ name: '', rows }];
  if (rows.some((row) => row.setting)) return bestSettings(rows);
  const usual = preferGpus(rows).filter((row) => ['pageable', 'staged', 'pinned'].includes(row.parameters.variant));
  const tag = (row) => (row.label === row.name ? '' : `${row.file.tag} · `);
  const hosts = OVERHEADS.includes(rows[0].experiment) ? [] : rows.filter(onHost);
  const withHosts = (own) => [...new Set([...own, ...hosts.filter((row) => own.some((each) => each.file === row.file))])];
  return [
    { name: 'the usual ways', rows: curves(usual).length <= MOST_SERIES ? usual : [] },
    { name: 'GPUs', rows: hosts.length > 0 && curves(withHosts(rows.filter(onGpu))).length <= MOST_SERIES ? withHosts(rows.filter(onGpu)) : [] },
    ...groups(rows, (row) => tag(row) + row.device).map((own) => ({ name: tag(own[0]) + own[0].device, rows: withHosts(own) })),
    ...groups(rows.filter((row) => row.parameters.variant), (row) => row.parameters.variant)
      .map((own) => ({ name: plain(own[0].parameters.variant), rows: own })),
  ].filter((part) => part.rows.length > 0);
}

/** A figure for each problem that was measured at several sizes, with a view for each scenario. */
const curveFigures = (kind, rows, viewOf) => groups(rows.filter((row) => row.size.value > 0), titled).flatMap((own) => {
  const scenarios = byScenario(own).filter(hasSizes);
  const views = scenarios.flatMap(readable).map((part) => ({
    name: joined(part.rows[0].scenario, part.name), rows: part.rows, table: () => timeTable(part.rows), ...viewOf(part.rows),
  }));
  const first = Math.max(0, views.findIndex((view) => view.name.startsWith('warm')));
  return views.length > 0 ? [figure(kind, titled(own[0]), views, { first })] : [];
});

const withoutCurves = (rows) => groups(rows, (row) => [titled(row), row.scenario]).filter((own) => !hasSizes(own)).flat();
const isRate = (row) => row.gb_s > 0 && SIZED_IN_BYTES.includes(row.experiment);

function rateFigures(rows) {
  const rated = rows.filter((row) => row.gb_s > 0);
  const measure = (row) => row.gb_s;
  return [
    ...curveFigures('Bandwidth', rated, (shown) => ({
      draw: (canvas) => lineChart(canvas, shown, { measure, spell: figures, title: 'GB/s' }),
    })),
    ...bySize('Bandwidth', withoutCurves(rated), (shown) => ({
      draw: (canvas) => barChart(canvas, scenarioBlocks(shown), { measure, spell: (row) => rate(row.gb_s), tip: rowTip }),
      note: () => 'Each scenario has its own scale.',
      table: () => timeTable(shown),
    })),
  ];
}

function sizeFigures(rows) {
  return curveFigures('Time against size', rows.filter((row) => !isRate(row)), (shown) => {
    const evens = breakEvens(shown);
    const canCross = !OVERHEADS.includes(shown[0].experiment) && shown.some(onHost) && !shown.every(onHost);
    const crossings = evens.map((even) => `${even.above.label} at ${breakEvenSize(even)}`);
    const none = canCross ? 'No curve passes under the CPU backend’s for good within these sizes.' : '';
    return {
      draw: (canvas) => lineChart(canvas, shown, { measure: wallOf, spell: time, title: 'wall time', evens }),
      note: () => clean(evens.length > 0
        ? `Rings mark where a device overtakes the CPU backend, interpolated between sizes: ${listed(crossings)}.` : none),
    };
  });
}

/** Whatever no other chart shows, and so any experiment at all. */
function otherFigures(rows) {
  return bySize('Times', withoutCurves(rows.filter((row) => !isRate(row) && !hasParts(row))), (shown) => ({
    draw: (canvas) => dotChart(canvas, scenarioBlocks(shown), {
      label: (row) => row.label,
      value: (row) => time(row.wall_ms),
      point: (row) => ({ at: row.wall_ms, interval: row.interval_ms, colour: apiColour(canvas.theme, row), marker: 0 }),
      tip: rowTip,
      axis: { spell: time, title: 'median wall time, with its 95% interval' },
    }),
    table: () => timeTable(shown),
  }));
}

function sampleFigures(rows) {
  const points = [['least', 0], ['25%', 0.25], ['75%', 0.75], ['most', 1]];
  return byTable('Samples', 'Spread', rows, (shown) => ({
    draw: (canvas) => sampleChart(canvas, scenarioBlocks(shown)),
    note: () => 'A box holds the middle half. A row of over 101 samples has a dot for each percentile.',
    table: () => table(shown, [...PLACE_COLUMNS, ...TIME_COLUMNS,
      ...points.map(([name, share]) => [`${name} ms`, (row) => quantile(row, share)])]),
  }));
}

function energyFigures(rows) {
  const isEstimate = (row) => !(row.joules > 0);
  const measure = (row) => (isEstimate(row) ? row.energy.host_joules : row.joules);
  const known = rows.filter((row) => row.energy && (row.joules > 0 || (!onGpu(row) && row.energy.host_joules > 0)));
  const watts = ['mean', 'peak', 'idle'].map((name) => [`${name} W`, (row) => row.energy[`${name}_watts`]]);
  return bySize('Energy', known, (shown) => ({
    draw: (canvas) => barChart(canvas, scenarioBlocks(shown), {
      measure,
      spell: (row) => `${isEstimate(row) || (!onGpu(row) && row.energy.host_estimate) ? 'est. ' : ''}${joules(measure(row))}`,
      tip: (row) => [...rowTip(row), `${joules(measure(row), 6)} a call`,
        ...watts.map(([name, of]) => of(row) && `${name}: ${figures(of(row), 5)}`)],
    }),
    note: () => 'Each scenario has its own scale. A GPU’s energy is its board’s alone, and est. marks stated watts times the time.',
    table: () => table(shown, [...PLACE_COLUMNS, ['J', (row) => row.joules], ['host J', (row) => row.energy.host_joules], ...watts,
      ['meter', (row) => row.energy.meter], ['throttling', (row) => row.energy.throttling.join(', ')], ['note', (row) => row.energy.reason]]),
  }));
}
