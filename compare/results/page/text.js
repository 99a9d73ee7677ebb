// Numbers and names as words, and the elements that hold them. A name only ever becomes a text node.

/** With nothing that XML forbids, or that turns the direction of writing. */
const clean = (text) =>
  String(text).replace(/[\p{Cc}\p{Cs}\u2028-\u202e\u2066-\u2069\ufffe\uffff]/gu, ' ');

const shorten = (text, most) => {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join('')}…` : text;
};

const figures = (value, digits = 3) => {
  const rounded = Number(value.toPrecision(digits));
  const isExtreme = rounded !== 0 && (Math.abs(rounded) < 1e-4 || Math.abs(rounded) >= 1e9);
  return isExtreme ? rounded.toExponential() : String(rounded);
};

/** `units` rise by `step`, and `value` is in the first. */
function scaled(value, units, step, digits = 3) {
  let rest = value;
  let at = 0;
  for (; at < units.length - 1 && Math.abs(rest) >= step * 0.9995; at += 1) rest /= step;
  return `${figures(rest, digits)}${units[at]}`;
}

const time = (ms, digits) =>
  ms === 0 ? '0' : scaled(ms * 1e6, [' ns', ' µs', ' ms', ' s'], 1000, digits);
const joules = (value, digits) => scaled(value * 1e6, [' µJ', ' mJ', ' J', ' kJ'], 1000, digits);
const bytes = (value) => scaled(value, [' B', ' KiB', ' MiB', ' GiB', ' TiB'], 1024, 4);
const amount = (value, digits) => scaled(value, ['', 'k', 'M', 'G'], 1000, digits);
const rate = (value, digits) => `${figures(value, digits)} GB/s`;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
const listed = (words) => new Intl.ListFormat('en-GB').format(words);
const span = (ends, spell) => (ends ? `${spell(ends[0])} to ${spell(ends[1])}` : 'too few samples');

/** Any JSON value. */
function plain(value) {
  if (value === null || value === undefined) return '';
  return typeof value === 'object' ? JSON.stringify(value) : String(value);
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) {
    if (child || child === 0) node.append(child instanceof Node ? child : clean(child));
  }
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** `columns` are pairs of a heading and a cell's function. Those that stay empty are left out. */
function table(items, columns, kind = '') {
  const used = columns
    .map(([heading, cell]) => ({ heading, cells: items.map((item) => cell(item) ?? '') }))
    .filter(({ cells }) => cells.some((cell) => cell !== ''));
  for (const column of used) {
    column.kind = column.cells.some((cell) => typeof cell === 'number') ? 'number' : '';
  }
  const cell = (value, style) => typeof value === 'number'
    ? html('td', { class: style }, Number.isInteger(value) ? value : figures(value, 6))
    : html('td', { class: value.length > 36 ? 'long' : style }, value);
  return html('div', { class: `scroll ${kind}`, tabindex: 0 }, html('table', {},
    html('thead', {}, html('tr', {}, used.map((each) => html('th', { class: each.kind }, each.heading)))),
    html('tbody', {}, items.map((_, at) =>
      html('tr', {}, used.map((each) => cell(each.cells[at], each.kind)))))));
}

/** A <details> whose content is made when it opens, and again by its `refresh`. */
function disclosure(label, content) {
  const summary = html('summary', {}, label);
  const details = html('details', {}, summary);
  details.refresh = () => details.replaceChildren(summary, ...(details.open ? [content()] : []));
  details.addEventListener('toggle', () => {
    if (details.open && details.children.length === 1) details.append(content());
  });
  return details;
}
