'use strict';
// The user's text is only ever set as textContent. The sweep's chart is markup, escaped by the program.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId('data').textContent);
const machine = data.machine;
const state = {point: data.recommended ?? data.best, stretch: 'close_up', view: null};
const SVG = 'http://www.w3.org/2000/svg';

const sum = values => values.reduce((total, value) => total + value, 0);
const most = values => values.reduce((top, value) => Math.max(top, value), 0);
const grouped = value => Math.round(value).toLocaleString('en-US');
const percent = share => (100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0) + '%';
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? '' : 's'}`;
const colour = name => getComputedStyle(document.documentElement).getPropertyValue('--' + name).trim();
const phaseKeys = () => machine.phases.map((name, phase) => [name, 'phase' + phase]);

function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), {textContent: text, className});
}

// Colours are written out, so that a saved figure stands alone.
class Figure {
  constructor(id, width, height) {
    this.svg = document.createElementNS(SVG, 'svg');
    this.set(this.svg, {viewBox: `0 0 ${width} ${height}`, 'font-family': 'Helvetica, Arial, sans-serif', 'font-size': 16});
    this.box(0, 0, width, height, 'paper');
    byId(id).replaceChildren(this.svg);
  }
  set(node, attributes) {
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    return node;
  }
  add(tag, ink, attributes) {
    return this.svg.appendChild(this.set(document.createElementNS(SVG, tag), {fill: colour(ink), ...attributes}));
  }
  box(x, y, width, height, ink) {
    this.add('rect', ink, {x, y, width: Math.max(0, width), height});
  }
  // Many boxes, each [x, y, width, height], as one shape.
  boxes(list, ink) {
    const outline = box => {
      const [x, y, width, height] = box.map(value => +value.toFixed(2));
      // A little overlap keeps hairlines from showing between neighbours.
      return `M${x} ${y}h${(width + 0.1).toFixed(2)}v${height}H${x}z`;
    };
    this.add('path', ink, {d: list.filter(box => box[3] > 0).map(outline).join(''), 'shape-rendering': 'crispEdges'});
  }
  text(x, y, words, anchor = 'start', ink = 'ink') {
    return Object.assign(this.add('text', ink, {x, y, 'text-anchor': anchor}), {textContent: words});
  }
  legend(x, y, keys) {
    for (const [name, ink] of keys) {
      this.box(x, y - 13, 15, 15, ink);
      x += 42 + this.text(x + 21, y, name).getComputedTextLength();
    }
  }
}

function showFacts(point) {
  const {allocation, occupancy, timing} = point;
  const slowdown = timing.cycles / data.points[data.best].timing.cycles;
  const facts = [
    [point.time.replace(' us', ' µs'), slowdown > 1 ? `${slowdown.toFixed(2)}× the best time` : `${grouped(timing.cycles)} cycles`],
    [`${point.used_vgprs} ${machine.vgprs}`, `${allocation.agprs ? `and ${allocation.agprs} AGPRs; ` : ''}budget ${point.max_regs}`],
    [counted(occupancy.waves_per_sm, machine.wave), `per ${machine.sm}, limited by ${point.limiters}`],
    [point.spilled_bytes ? `${grouped(point.spilled_bytes)} B spilled` : 'No spills', 'to memory, per thread'],
    [`${grouped(timing.dram_gb_per_s)} GB/s`, `DRAM, ${percent(timing.dram_gb_per_s / machine.dram_gb_per_s)} of peak`],
  ];
  if (point.stopped) {
    facts[0] = facts[0].map(text => `~${text}`);
    facts.push(['Stopped', 'once it had lost: figures are estimates, and the pictures show only the part that was timed']);
  }
  if (point.likely) facts.push([point.likely.replace('x', '×'), 'likely speed-up over the baseline']);
  byId('facts').replaceChildren(...facts.map(([figure, note]) => {
    const card = element('div', note, 'card');
    card.prepend(element('b', figure));
    return card;
  }));
}

function drawRegisterFile(point) {
  const {allocation, occupancy} = point;
  const [left, width, top, height] = [112, 520, 26, 208];
  const scale = width / machine.registers;
  const pitch = height / machine.simds;
  const isSplit = machine.has_split_agprs;
  const agprs = isSplit ? Math.max(0, allocation.agprs - point.used_vgprs) : allocation.agprs;
  const waste = point.charged_vgprs - point.used_vgprs - agprs;
  const figure = new Figure('registers', 640, 268);
  figure.text(left, 16, '0', 'start', 'faint');
  figure.text(left + width, 16, `${machine.registers} ${machine.vgprs} a lane`, 'end', 'faint');
  for (let simd = 0; simd < machine.simds; ++simd) {
    const y = top + simd * pitch;
    figure.text(left - 10, y + pitch / 2 + 2, `${machine.simd} ${simd}`, 'end');
    figure.box(left, y, width, pitch - 8, 'rule');
    const waves = Math.ceil((occupancy.waves_per_sm - simd) / machine.simds);
    for (let wave = 0; wave < waves; ++wave) {
      const start = left + wave * point.charged_vgprs * scale;
      let x = start;
      for (const [count, ink] of [[point.used_vgprs, 'waves'], [agprs, 'agprs'], [waste, 'waste']]) {
        figure.box(x, y, count * scale, pitch - 8, ink);
        x += count * scale;
      }
      figure.box(x - 1, y, 2, pitch - 8, 'paper');
      const used = point.used_vgprs * scale;
      if (used > 26) figure.text(start + used / 2, y + pitch / 2 + 2, point.used_vgprs, 'middle', 'paper');
    }
  }
  figure.legend(8, 258, [[`one ${machine.wave}`, 'waves'], ...(agprs ? [['AGPRs', 'agprs']] : []),
                         ['lost to rounding', 'waste'], ['left over', 'rule']]);
  const free = 1 - occupancy.waves_per_sm * point.charged_vgprs / (machine.simds * machine.registers);
  byId('registers-note').textContent =
      `Each ${machine.wave} is given ${point.charged_vgprs} ${machine.vgprs}${waste ? `, of which ${waste} are rounding` : ''}; ` +
      `${free > 0 ? percent(free) : 'none'} of the file is left over.${point.next_step ? ` ${point.next_step}.` : ''}` +
      (isSplit && allocation.agprs ? ' AGPRs lie in a second file that is carved up alike.' : '');
}

function drawCycles(point) {
  const figure = new Figure('cycles', 640, 268);
  const shown = point.activities.filter(activity => activity.share >= 0.005).slice(0, 8);
  shown.forEach(({name, phase, share}, row) => {
    const width = 355 * share / shown[0].share;
    figure.text(215, 33 * row + 22, name, 'end');
    figure.box(225, 33 * row + 4, width, 25, 'phase' + phase);
    figure.text(233 + width, 33 * row + 22, percent(share));
  });
  byId('cycles-note').textContent = `Every cycle of every resident ${machine.wave}, by what it was doing.`;
}

function drawTimeline(point) {
  const {from, bin_cycles: binCycles, rows, issuing} = point[state.stretch];
  const [left, width, top] = [90, 1200, 58];
  const pitch = Math.max(18, Math.min(48, 300 / rows.length));
  const floor = top + rows.length * pitch;
  const step = width / issuing.length;
  const phases = machine.phases.length;
  const figure = new Figure('timeline', 1300, floor + 56);
  const busy = issuing.map(cycles => Math.min(1, cycles / binCycles));
  figure.text(left - 10, 28, 'busy', 'end');
  figure.box(left, 0, width, 44, 'page');
  figure.boxes(busy.map((share, bin) => [left + bin * step, 44 * (1 - share), step, 44 * share]), 'phase0');
  const boxes = machine.phases.map(() => []);
  rows.forEach((digits, row) => {
    figure.text(left - 10, top + (row + 0.5) * pitch + 4, `${machine.wave} ${row}`, 'end');
    for (let bin = 0; bin * phases < digits.length; ++bin) {
      let y = top + (row + 1) * pitch - 4;
      boxes.forEach((list, phase) => {
        const height = (pitch - 4) * parseInt(digits[bin * phases + phase], 36) / 35;
        y -= height;
        list.push([left + bin * step, y, step, height]);
      });
    }
  });
  boxes.forEach((list, phase) => figure.boxes(list, 'phase' + phase));
  for (let tick = 0; tick <= 4; ++tick) {
    const label = (tick ? '' : 'cycle ') + grouped(from + tick * issuing.length * binCycles / 4);
    figure.text(left + tick * width / 4, floor + 16, label, tick === 0 ? 'start' : tick === 4 ? 'end' : 'middle', 'faint');
  }
  figure.legend(left, floor + 48, phaseKeys());
  byId('timeline-note').textContent =
      `The ${machine.wave}s of one ${machine.simd}. While one waits, another can issue; a gap in the top row is latency ` +
      `that nothing hid. Here it is busy ${percent(sum(busy) / Math.max(1, busy.length))} of the time.`;
}

function drawPressure(point) {
  const rows = point.listing;
  const [left, width, floor] = [90, 1200, 160];
  const figure = new Figure('pressure', 1300, 276);
  const columns = Math.min(rows.length, 400);
  const step = width / columns;
  const slices = Array.from({length: columns}, (_, column) =>
    rows.slice(Math.floor(column * rows.length / columns), Math.floor((column + 1) * rows.length / columns)));
  const live = slices.map(slice => most(slice.map(row => row.live)));
  const scale = 136 / Math.max(point.used_vgprs, most(live));
  const limit = floor - point.used_vgprs * scale;
  figure.boxes(live.map((count, column) => [left + column * step, floor - count * scale, step, count * scale]), 'waves');
  figure.box(left, limit - 1, width, 1.5, 'ink');
  figure.text(left + width, limit - 7, `${point.used_vgprs} ${machine.vgprs} allocated`, 'end');
  figure.boxes(slices.map((slice, column) => [left + column * step, 168, step, slice.some(row => row.spills) ? 14 : 0]), 'spill');
  const cycles = slices.map(slice => machine.phases.map((_, phase) => sum(slice.map(row => row.cycles[phase]))));
  const perCycle = 54 / Math.max(1, most(cycles.map(sum)));
  machine.phases.forEach((_, phase) => figure.boxes(cycles.map((parts, column) =>
    [left + column * step, 244 - sum(parts.slice(0, phase + 1)) * perCycle, step, parts[phase] * perCycle]), 'phase' + phase));
  for (const [y, name] of [[100, 'live'], [181, 'spill code'], [226, 'time']]) figure.text(left - 10, y, name, 'end');
  figure.legend(left, 270, phaseKeys());
  figure.svg.onclick = event => {
    const frame = figure.svg.getBoundingClientRect();
    const along = Math.max(0, ((event.clientX - frame.left) * 1300 / frame.width - left) / width);
    choose({view: 'listing'});
    scrollCodeTo(Math.min(rows.length - 1, Math.floor(along * rows.length)));
  };
}

function scrollCodeTo(row) {
  byId('code').scrollTop = byId('code').children[row + 1].offsetTop - byId('code').clientHeight / 3;
}

function meter(text, share, ink) {
  const cell = element('span', text);
  cell.style.background = `linear-gradient(90deg, var(--${ink}) ${100 * share}%, transparent 0) right/calc(100% - 3.2em) 60% no-repeat`;
  return cell;
}

function showCode(rows) {
  const times = rows.map(row => sum(row.cycles));
  const [all, hottest, peak] = [Math.max(1, sum(times)), Math.max(1, most(times)), Math.max(1, most(rows.map(row => row.live)))];
  const head = element('div', '', 'head');
  head.append(...['line', 'live', 'spills', 'time', ''].map(name => element('span', name)));
  byId('code').replaceChildren(head, ...rows.map((row, index) => {
    const phase = row.cycles.indexOf(most(row.cycles));
    const share = times[index] / all;
    const line = element('div', '', times[index] >= hottest / 2 && share > 0.01 ? 'hot' : '');
    if (share > 0) line.title = `mostly ${machine.phases[phase]}`;
    line.append(element('span', row.at), meter(row.live, row.live / peak, 'waves'), element('span', row.spills || '', 'spills'),
                meter(share >= 0.0005 ? percent(share) : '', times[index] / hottest, 'phase' + phase), element('span', row.text));
    return line;
  }));
  scrollCodeTo(Math.max(0, times.indexOf(hottest)));
}

function showSwitch(id, key, chosen, options) {
  byId(id).replaceChildren(...options.map(([value, label]) => {
    const button = element('button', label);
    button.setAttribute('aria-pressed', value === chosen);
    button.onclick = () => choose({[key]: value});
    return button;
  }));
}

const columns = () => [...document.querySelectorAll('#chart .column')];
const pointOrder = () => columns().map(column => +column.dataset.point);

function choose(changes = {}) {
  Object.assign(state, changes);
  const point = data.points[state.point];
  for (const column of columns()) column.classList.toggle('chosen', +column.dataset.point === state.point);
  showSwitch('picker', 'point', state.point, pointOrder().map(index => {
    const {name, verdict, stopped} = data.points[index];
    const mark = stopped ? 'stopped' : verdict;
    return [index, mark ? `${name} (${mark})` : name];
  }));
  byId('failure').textContent = point.error || '';
  byId('failure').hidden = !point.error;
  byId('details').hidden = !!point.error;
  if (point.error) return;
  const view = state.view || (point.source.some(row => row.text) ? 'source' : 'listing');
  showSwitch('stretches', 'stretch', state.stretch, [['close_up', 'Close up'], ['whole_run', 'Whole run']]);
  showSwitch('views', 'view', view, [['source', 'Source'], ['listing', 'Listing']]);
  for (const draw of [showFacts, drawRegisterFile, drawCycles, drawTimeline, drawPressure]) draw(point);
  showCode(point[view]);
}

function showOverview() {
  byId('verdict').textContent = data.advice.replace(/ us$/, ' µs');
  byId('why').append(...data.why.map(sentence => element('p', sentence)));
  const trial = (data.trial ?? []).map(({tool, text}) => ({tool: `${tool}, to time against it`, text}));
  const lines = [...data.paste, ...trial];
  byId('paste').append(...lines.flatMap(({tool, text}) => [element('small', tool), element('code', text)]));
  byId('chart').innerHTML = data.chart;
  for (const column of columns()) column.onclick = () => choose({point: +column.dataset.point});
  document.onkeydown = event => {
    const next = pointOrder()[pointOrder().indexOf(state.point) + {ArrowLeft: -1, ArrowRight: 1}[event.key]];
    if (next !== undefined && !event.altKey) choose({point: next});
  };
}

function saveFigure(id) {
  const markup = id === 'chart' ? data.chart : new XMLSerializer().serializeToString(byId(id).firstChild);
  const href = URL.createObjectURL(new Blob([markup], {type: 'image/svg+xml'}));
  Object.assign(element('a'), {href, download: id + '.svg'}).click();
}

function setDark(isDark) {
  document.documentElement.classList.toggle('dark', isDark);
  choose();
}

document.title = byId('title').textContent = data.title;
byId('caveat').textContent = data.caveat;
byId('caveat').hidden = !data.caveat;
byId('compiler').textContent = `Compiler: ${data.compiler}`;
byId('provenance').textContent = `${data.provenance} Made by gpusim ${data.version}.`;
byId('overview').hidden = byId('picker').hidden = !data.chart;
if (data.chart) showOverview();
for (const button of document.querySelectorAll('.save')) button.onclick = () => saveFigure(button.dataset.figure);
byId('theme').onclick = () => setDark(!document.documentElement.classList.contains('dark'));
const prefersDark = matchMedia('(prefers-color-scheme: dark)');
prefersDark.onchange = () => setDark(prefersDark.matches);
setDark(prefersDark.matches);
