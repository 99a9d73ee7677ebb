// What every chart is drawn with. Colours and fonts are attributes, so a chart stands alone as a file.

// Okabe and Ito's colours, which stay apart under colour blindness. Markers and dashes repeat them.
const THEMES = {
  light: {
    paper: '#ffffff', ink: '#1a1f27', soft: '#59626f', rule: '#e1e4e9',
    series: ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9', '#1a1f27', '#8c939d'],
  },
  dark: {
    paper: '#191d24', ink: '#e8ebf0', soft: '#9ea8b6', rule: '#2d333d',
    series: ['#3b9de0', '#f0752a', '#1fb88c', '#d98cb6', '#f0e442', '#a5dbf7', '#e8ebf0', '#8c939d'],
  },
};
const PART_COLOURS = {
  context: '#cc79a7', alloc: '#f0e442', copy: '#0072b2', compile: '#e69f00',
  execute: '#009e73', read: '#56b4e9', free: '#d55e00', other: '#a3a9b2',
};
const MARKERS = [
  'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0z', 'M-3.6-3.6h7.2v7.2h-7.2z', 'M0-4.8L4.8 4H-4.8z',
  'M0-5L5 0L0 5L-5 0z', 'M0 4.8L4.8-4H-4.8z',
];
const FONT = 'Helvetica, Arial, sans-serif';

const ruler = document.createElement('canvas').getContext('2d');
function widthOf(text, weight = 400) {
  ruler.font = `${weight} 12px ${FONT}`;
  return ruler.measureText(text).width;
}

function fitted(text, width, weight) {
  let shown = shorten(clean(text), 200);
  for (let kept = [...shown].length - 1; kept > 1 && widthOf(shown, weight) > width; kept -= 1) {
    shown = shorten(shown, kept);
  }
  return shown;
}

const tenth = (value) => Math.round(value * 10) / 10;

/** An SVG that grows downwards: `y` is where the next thing goes. */
class Canvas {
  constructor(width, theme) {
    Object.assign(this, { width, theme, y: 0, isNarrow: width < 560 });
    this.root = svg('svg', { role: 'img', 'font-family': FONT, 'font-size': 12, fill: theme.ink });
  }

  /** `tip` is the lines to show on hover. */
  add(tag, attributes, tip) {
    const node = svg(tag, attributes);
    if (tip) {
      node.classList.add('mark');
      node.tip = tip.filter(Boolean).map((line) => shorten(clean(line), 160)).join('\n');
    }
    this.root.append(node);
    return node;
  }

  /** `y` is the middle of the line. */
  text(x, y, words, { anchor = 'start', soft = false, weight = 400, room = this.width, fill } = {}) {
    const colour = fill ?? (soft ? this.theme.soft : this.theme.ink);
    this.add('text', { x: tenth(x), y: tenth(y + 4), 'text-anchor': anchor, 'font-weight': weight, fill: colour })
      .append(fitted(words, room, weight));
  }

  line(x1, y1, x2, y2, stroke, more = {}) {
    return this.add('path', { d: `M${tenth(x1)} ${tenth(y1)}L${tenth(x2)} ${tenth(y2)}`, stroke, ...more });
  }

  box(x, y, width, height, fill, tip) {
    return this.add('rect', { x: tenth(x), y: tenth(y), width: tenth(width), height, fill }, tip);
  }

  marker(x, y, index, fill) {
    const transform = `translate(${tenth(x)} ${tenth(y)})`;
    this.add('path', { d: MARKERS[index % MARKERS.length], transform, fill, stroke: this.theme.paper });
  }

  /** Each entry has a `name`, and a `draw(x, y)` for its key. */
  legend(entries, keyWidth) {
    let x = 0;
    for (const { name, draw } of entries) {
      const room = Math.min(this.width - keyWidth, 320);
      const width = keyWidth + Math.min(widthOf(name), room);
      if (x > 0 && x + width > this.width) [x, this.y] = [0, this.y + 20];
      draw(x, this.y + 10);
      this.text(x + keyWidth, this.y + 10, name, { room });
      x += width + 16;
    }
    this.y += 28;
  }

  paragraph(text, style) {
    let line = '';
    const end = () => {
      this.text(0, this.y + 9, line, style);
      this.y += 17;
    };
    for (const word of text.split(' ')) {
      if (line && widthOf(`${line} ${word}`, style.weight) > this.width) {
        end();
        line = '';
      }
      line = line ? `${line} ${word}` : word;
    }
    end();
  }

  finish(title, margin = 0) {
    const [width, height] = [this.width + 2 * margin, Math.ceil(this.y) + 2 * margin];
    if (margin) this.root.prepend(svg('rect', { x: -margin, y: -margin, width, height, fill: this.theme.paper }));
    return fill(this.root, { width, height, viewBox: `${-margin} ${-margin} ${width} ${height}`, 'aria-label': clean(title) }, []);
  }
}

/** A logarithmic axis over `values` from pixel `from` to `to`, with round ticks about `gap` apart. */
function logScale(values, from, to, gap, base = 10) {
  const [smallest, largest] = extent(values).map(Math.log);
  const padding = Math.max(0.04 * (largest - smallest), 0.01);
  const [low, high] = [smallest - padding, largest + padding];
  const scale = (value) => from + ((to - from) * (Math.log(value) - low)) / (high - low);
  const room = Math.max(2, Math.floor(Math.abs(to - from) / gap));
  const inside = (value) => Math.log(value) >= low && Math.log(value) <= high;
  const powers = [];
  for (let power = Math.floor(low / Math.log(base)); power <= high / Math.log(base); power += 1) powers.push(power);

  const stride = Math.ceil(powers.filter((power) => inside(base ** power)).length / room) || 1;
  scale.ticks = powers.filter((power) => power % stride === 0).map((power) => base ** power).filter(inside);
  if (base !== 10) return scale;
  for (const steps of [[1, 3], [1, 2, 5]]) {
    const finer = powers.flatMap((power) => steps.map((step) => step * 10 ** power)).filter(inside);
    if (finer.length <= room) scale.ticks = finer;
  }
  if (high - low < Math.log(5)) {
    const rough = (Math.exp(high) - Math.exp(low)) / room;
    const decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find((each) => each * decade >= rough);
    scale.ticks = Array.from({ length: room + 1 }, (_, at) => (Math.ceil(Math.exp(low) / step) + at) * step).filter(inside);
  }
  return scale;
}
