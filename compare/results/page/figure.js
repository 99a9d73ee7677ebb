// A chart with its controls, its table and its export.

const EXPORT_WIDTH = 720;
const currentTheme = () => THEMES[document.documentElement.dataset.theme];

/** What the ids in a chart's labels stand for. */
const deviceKey = (rows) => clean(shorten(`${distinct(rows, (row) =>
  `${row.label === row.name ? '' : `${row.file.tag} · `}${row.device} is ${shorten(row.deviceTitle, 80)}`).join('; ')}.`, 600));

function choice(label, names, onChange) {
  const select = html('select', { 'aria-label': label }, names.map((name) => html('option', {}, shorten(name, 64))));
  select.hidden = names.length < 2;
  select.addEventListener('change', onChange);
  return select;
}

/** On white, whatever the page's theme, and with its own title and note. */
function download(title, note, draw) {
  const canvas = new Canvas(EXPORT_WIDTH, THEMES.light);
  canvas.paragraph(title, { weight: 700 });
  canvas.y += 6;
  draw(canvas);
  if (note) canvas.paragraph(note, { soft: true });
  const text = `<?xml version="1.0" encoding="UTF-8"?>\n${new XMLSerializer().serializeToString(canvas.finish(title, 12))}\n`;
  const href = URL.createObjectURL(new Blob([text], { type: 'image/svg+xml' }));
  const name = title.toLowerCase().match(/[a-z0-9]+/g).join('-').slice(0, 80);
  html('a', { href, download: `${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * One of `views` is shown at a time. Each has a `name`, its `rows`, `draw(canvas, mode)`, `table()`, and perhaps a
 * `note(mode)` and the `mode` that suits it, which is an index into `modes`.
 */
function figure(kind, title, views, { first = 0, modes = [] } = {}) {
  const holder = html('div');
  const note = html('p');
  const viewChoice = choice('What to show', views.map((each) => each.name), () => open());
  const modeChoice = choice('Scale', modes, () => draw());
  const view = () => views[viewChoice.selectedIndex];
  const numbers = disclosure('Table', () => view().table());
  const fullTitle = () => `${kind}: ${joined(title, view().name)}`;
  const paint = (canvas) => view().draw(canvas, modeChoice.selectedIndex);

  function draw() {
    const canvas = new Canvas(Math.max(holder.clientWidth, 240), currentTheme());
    paint(canvas);
    holder.replaceChildren(canvas.finish(fullTitle()));
    note.textContent = [view().note?.(modeChoice.selectedIndex), deviceKey(view().rows)].filter(Boolean).join(' ');
  }

  function open() {
    modeChoice.selectedIndex = view().mode ?? 0;
    numbers.refresh();
    draw();
  }

  const save = html('button', { type: 'button', class: 'export' }, 'Save SVG');
  save.addEventListener('click', () => download(fullTitle(), note.textContent, paint));
  viewChoice.selectedIndex = first;
  modeChoice.selectedIndex = view().mode ?? 0;
  const heading = html('h3', {}, shorten(views.length > 1 ? title : joined(title, view().name), 160));
  const node = html('figure', {}, html('figcaption', {}, heading, viewChoice, modeChoice, save), holder, note, numbers);
  node.draw = draw;
  return node;
}

function followPointer() {
  const tip = document.getElementById('tip');
  const show = ({ target, clientX, clientY }) => {
    tip.hidden = !target.tip;
    if (tip.hidden) return;
    tip.textContent = target.tip;
    const { offsetWidth, offsetHeight } = tip;
    const room = document.documentElement.clientWidth;
    tip.style.left = `${Math.max(4, Math.min(clientX + 14, room - offsetWidth - 4))}px`;
    tip.style.top = `${clientY + offsetHeight + 24 > innerHeight ? clientY - offsetHeight - 10 : clientY + 18}px`;
  };
  for (const name of ['pointermove', 'pointerdown']) document.addEventListener(name, show);
  addEventListener('scroll', () => { tip.hidden = true; });
}
