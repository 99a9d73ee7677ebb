// The kinds of chart. Each draws on a Canvas.

/**
 * Lays out one line for each item, under the headings of `blocks`, with its label on the left and its
 * value on the right. On a narrow canvas both go above it. `axis` holds ticks to draw behind.
 */
function rowChart(canvas, blocks, { label, value, draw, axis }) {
  const items = blocks.flatMap((block) => block.items);
  const widest = (text) => most(items.map((item) => widthOf(text(item))), Number);
  const { isNarrow, width, theme } = canvas;
  const valueWidth = widest(value) + 12;
  const left = isNarrow ? 4 : Math.min(widest(label) + 14, 0.36 * width);
  const right = isNarrow ? width - 4 : width - valueWidth;
  const scale = axis && logScale(axis.values, left + 6, right - 6, 70);

  for (const block of blocks) {
    if (block.name) {
      canvas.text(0, canvas.y + 12, block.name, { weight: 700 });
      canvas.y += 24;
    }
    for (const item of block.items) {
      canvas.text(0, canvas.y + 11, label(item), { room: isNarrow ? width - valueWidth : left - 10 });
      canvas.text(width, canvas.y + 11, value(item), { anchor: 'end', soft: true });
      if (isNarrow) canvas.y += 17;
      for (const tick of scale?.ticks ?? []) canvas.line(scale(tick), canvas.y, scale(tick), canvas.y + 22, theme.rule);
      if (axis?.origin) canvas.line(scale(axis.origin), canvas.y, scale(axis.origin), canvas.y + 22, theme.soft);
      draw(item, { left, right, scale, y: canvas.y + 11, block });
      canvas.y += 22;
    }
    canvas.y += 8;
  }
  if (!axis) return;
  for (const tick of scale.ticks) {
    const half = widthOf(axis.spell(tick)) / 2;
    canvas.text(Math.min(Math.max(scale(tick), half), width - half), canvas.y + 2, axis.spell(tick), { anchor: 'middle', soft: true });
  }
  canvas.text((left + right) / 2, canvas.y + 22, axis.title, { anchor: 'middle', soft: true });
  canvas.y += 32;
}

const rowTip = (row) => [
  row.label,
  row.deviceTitle,
  placeOf(row),
  `median ${time(row.wall_ms, 6)}, of ${counted(row.samples, 'sample')}`,
  `95% interval: ${span(row.interval_ms, (ms) => time(ms, 5))}`,
  row.gb_s && rate(row.gb_s, 6),
  row.warning,
];

const apiColour = (theme, row) => theme.series[onHost(row) ? 1 : [2, 0, 3, 4, 5, 6][row.apiIndex % 6]];
const apiDashes = (row) => (onHost(row) ? '2 3' : ['none', '7 3', '9 3 2 3'][row.apiIndex % 3]);

/** With `asShares`, every bar is as long as the next. Otherwise each block has its own scale. */
function phaseChart(canvas, blocks, asShares) {
  const used = new Set(blocks.flatMap((block) => block.items.flatMap(partsOf)).map((part) => part.name));
  canvas.legend(PARTS.filter((name) => used.has(name)).map((name) =>
    ({ name, draw: (x, y) => canvas.box(x, y - 6, 12, 12, PART_COLOURS[name]) })), 17);
  const total = (row) => sum(partsOf(row).map((part) => part.ms));
  const reach = (row) => Math.max(total(row), row.wall_ms);
  const longest = new Map(blocks.map((block) => [block, reach(most(block.items, reach))]));
  rowChart(canvas, blocks, {
    label: (row) => row.label,
    value: (row) => time(row.wall_ms),
    draw(row, { left, right, y, block }) {
      const pixels = (right - left) / (asShares ? reach(row) : longest.get(block));
      let x = left;
      for (const { name, ms } of partsOf(row)) {
        const width = ms * pixels;
        const share = `${name}: ${time(ms, 6)}, ${figures((100 * ms) / total(row))}%`;
        canvas.box(x, y - 8, Math.max(width - 1, Math.min(width, 1), 0.3), 16, PART_COLOURS[name], [share, ...rowTip(row)]);
        if (width > widthOf(name) + 14) {
          canvas.text(x + 6, y, name, { fill: name === 'copy' ? '#ffffff' : '#000000' });
          canvas.root.lastChild.setAttribute('pointer-events', 'none');
        }
        x += width;
      }
      const end = left + row.wall_ms * pixels;
      if (row.overlapped) canvas.line(end, y - 11, end, y + 11, canvas.theme.ink, { 'stroke-width': 2.5 });
    },
  });
}

function barChart(canvas, blocks, { measure, spell, tip }) {
  const longest = new Map(blocks.map((block) => [block, measure(most(block.items, measure))]));
  rowChart(canvas, blocks, {
    label: (row) => row.label,
    value: spell,
    draw(row, { left, right, y, block }) {
      const width = Math.max(1, ((right - left) * measure(row)) / longest.get(block));
      canvas.box(left, y - 7, width, 14, apiColour(canvas.theme, row));
      canvas.box(left, y - 11, right - left, 22, 'none', tip(row)).setAttribute('pointer-events', 'all');
    },
  });
}

/** `point` gives an item's `at`, `interval`, `colour` and `marker`. */
function dotChart(canvas, blocks, { label, value, point, tip, axis }) {
  const values = blocks.flatMap((block) => block.items.map(point)).flatMap((each) => [each.at, ...(each.interval ?? [])]);
  rowChart(canvas, blocks, {
    label,
    value,
    axis: { ...axis, values: [...values, ...(axis.values ?? [])] },
    draw(item, { left, right, scale, y }) {
      const { at, interval, colour, marker } = point(item);
      if (interval) canvas.line(scale(interval[0]), y, scale(interval[1]), y, colour, { 'stroke-width': 2 });
      canvas.marker(scale(at), y, marker, colour);
      canvas.box(left, y - 11, right - left, 22, 'none', tip(item)).setAttribute('pointer-events', 'all');
    },
  });
}

/** Each sample over its row's median, since rows may be a thousand times apart. */
function sampleChart(canvas, blocks) {
  const relative = (row, ms) => Math.max(ms / row.wall_ms, 1e-3);
  const values = blocks.flatMap((block) => block.items).flatMap((row) => [0, 1].map((end) => relative(row, quantile(row, end))));
  rowChart(canvas, blocks, {
    label: (row) => row.label,
    value: (row) => `${time(row.wall_ms)}, n=${row.samples}`,
    axis: { values: [...values, 0.98, 1.02], origin: 1, spell: (tick) => `${figures(tick)}×`, title: 'sample over the row’s median' },
    draw(row, { left, right, scale, y }) {
      const x = (ms) => scale(relative(row, ms));
      const colour = apiColour(canvas.theme, row);
      const [low, high] = [0.25, 0.75].map((share) => quantile(row, share));
      fill(canvas.box(x(low), y - 9, Math.max(1, x(high) - x(low)), 18, colour), { 'fill-opacity': 0.2, stroke: colour }, []);
      const dots = row.samples_ms.map((ms, at) => `M${tenth(x(ms))} ${tenth(y - 6 + 12 * ((at * 0.618 + 0.5) % 1))}h0.1`);
      canvas.add('path', { d: dots.join(''), stroke: colour, 'stroke-width': 3, 'stroke-linecap': 'round', opacity: 0.75 });
      const spread = [['range', 0, 1], ['quartiles', 0.25, 0.75]].map(([name, ...ends]) =>
        `${name}: ${span(ends, (share) => time(quantile(row, share), 5))}`);
      canvas.box(left, y - 11, right - left, 22, 'none', [...rowTip(row), ...spread]).setAttribute('pointer-events', 'all');
    },
  });
}

function markBreakEvens(canvas, evens, x, y, top, bottom) {
  const { ink, paper } = canvas.theme;
  const first = least(evens, (even) => even.size);
  const words = `break-even: ${breakEvenSize(first)}`;
  const half = widthOf(words, 700) / 2;
  canvas.line(x(first.size), top - 2, x(first.size), bottom, ink, { 'stroke-dasharray': '3 3' });
  canvas.text(Math.min(Math.max(x(first.size), half), canvas.width - half), top - 12, words, { anchor: 'middle', weight: 700 });
  for (const even of evens) {
    canvas.add('circle', { cx: tenth(x(even.size)), cy: tenth(y(even.ms)), r: 5, fill: paper, stroke: ink, 'stroke-width': 1.5 },
      [even.above.label, `breaks even at ${breakEvenSize(even)}`, `between ${even.below.size.name} and ${even.above.size.name}`]);
  }
}

/** `measure` against size, both logarithmic. */
function lineChart(canvas, rows, { measure, spell, title, evens = [] }) {
  const { theme, width, isNarrow } = canvas;
  // Each API's first curve has the colour of its bars in the other charts.
  const all = curves(rows);
  const leaders = groups(all, (curve) => apiColour(theme, curve[0])).map((own) => own[0]);
  const spare = theme.series.filter((colour) => !leaders.some((curve) => apiColour(theme, curve[0]) === colour));
  let taken = 0;
  const series = all.map((curve, index) => {
    const colour = leaders.includes(curve) ? apiColour(theme, curve[0]) : spare[taken++ % spare.length];
    return { curve, index, colour, style: { 'stroke-width': 2, 'stroke-dasharray': apiDashes(curve[0]) } };
  });
  canvas.legend(series.map(({ curve, index, colour, style }) => ({
    name: curve[0].label,
    draw(x, y) {
      canvas.line(x, y, x + 26, y, colour, style);
      canvas.marker(x + 13, y, index, colour);
    },
  })), 32);

  const shown = series.flatMap((each) => each.curve);
  const { unit } = shown[0].size;
  const top = canvas.y + (evens.length > 0 ? 22 : 4);
  const [left, right, bottom] = [66, width - 10, top + (isNarrow ? 240 : 330)];
  const x = logScale(shown.map((row) => row.size.value), left, right, 64, unit === 'bytes' ? 2 : 10);
  const y = logScale(shown.map(measure), bottom, top, 34);
  for (const tick of y.ticks) {
    canvas.line(left, y(tick), right, y(tick), theme.rule);
    canvas.text(left - 6, y(tick), spell(tick), { anchor: 'end', soft: true });
  }
  for (const tick of x.ticks) {
    const words = unit === 'bytes' ? bytes(tick) : amount(tick);
    canvas.line(x(tick), top, x(tick), bottom + 4, theme.rule);
    canvas.text(Math.min(x(tick), width - widthOf(words) / 2), bottom + 14, words, { anchor: 'middle', soft: true });
  }
  canvas.line(left, bottom, right, bottom, theme.soft);
  canvas.text((left + right) / 2, bottom + 34, unit === 'points' ? 'points in the grid' : 'size', { anchor: 'middle', soft: true });
  canvas.text(0, 0, title, { anchor: 'middle', soft: true });
  canvas.root.lastChild.setAttribute('transform', `translate(6 ${(top + bottom) / 2}) rotate(-90)`);

  const place = (row) => [tenth(x(row.size.value)), tenth(y(measure(row)))];
  for (const { curve, index, colour, style } of series) {
    canvas.add('path', { d: `M${curve.map(place).join('L')}`, fill: 'none', stroke: colour, ...style });
    for (const row of curve) canvas.marker(...place(row), index, colour);
  }
  for (const row of shown) {
    const [cx, cy] = place(row);
    // Points that hide each other share a tip.
    const hidden = shown.filter((other) => other !== row
      && other.size.value === row.size.value && Math.abs(place(other)[1] - cy) < 7);
    const others = hidden.slice(0, 8).map((other) => `also here: ${other.label}, ${spell(measure(other), 6)}`);
    canvas.add('circle', { cx, cy, r: 7, fill: 'none', 'pointer-events': 'all' }, [...rowTip(row), ...others]);
  }
  if (evens.length > 0) markBreakEvens(canvas, evens, x, y, top, bottom);
  canvas.y = bottom + 44;
}
