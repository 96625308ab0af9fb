// The lemma graph and the timeline, as SVG.

const BOX = { width: 300, line: 18, across: 348, letters: 37, lines: 8 };
const MOST_NEIGHBOURS = 30;
const MOST_NODES = 600;
const MOST_COSTS = 20;

/** `start` and what `next` leads to from there, nearest first, up to `most`. */
function reach(start, next, most) {
  const found = new Set(start);
  for (const at of found) {
    for (const other of next(nodes[at])) if (found.size < most) found.add(other);
  }
  return found;
}

/** A property, what it uses and what uses it. */
const around = (row) => new Set(['users', 'uses'].flatMap((way) => [...reach([row], (node) => node[way], MOST_NEIGHBOURS)]));

/** A node's name in lines that fit its box, broken after a space, a dot or a dash where there is one. */
function label(at) {
  const fitting = new RegExp(`.{1,${BOX.letters}}$|.{1,${BOX.letters - 1}}[ .-]|.{${BOX.letters}}`, 'gu');
  const lines = nodes[at].name.match(fitting);
  return lines.length > BOX.lines ? [...lines.slice(0, BOX.lines - 1), '…'] : lines;
}

const heightOf = (at) => label(at).length * BOX.line + 6;

/** Columns of nodes, each to the right of all that use it and beside their average height. */
function columnsOf(members) {
  const depths = new Map();
  const usersOf = (at) => nodes[at].users.filter((user) => members.has(user));
  const depth = (at) => {
    if (!depths.has(at)) {
      // Two proofs of one lemma are one node, which can close a circle.
      depths.set(at, 0);
      depths.set(at, Math.max(-1, ...usersOf(at).map(depth)) + 1);
    }
    return depths.get(at);
  };
  const columns = [];
  for (const at of members) (columns[depth(at)] ??= []).push(at);
  const places = new Map();
  columns.filter(Boolean).forEach((column, x) => {
    const wish = (at) => {
      const heights = usersOf(at).flatMap((user) => places.get(user)?.y ?? []);
      return Math.floor(heights.reduce((sum, y) => sum + y, 0) / (heights.length || 1));
    };
    let y = 0;
    for (const [at, wanted] of column.map((at) => [at, wish(at)]).sort((a, b) => a[1] - b[1])) {
      y = Math.max(y, wanted);
      places.set(at, { x, y });
      y += heightOf(at) + 8;
    }
  });
  return places;
}

/** Each connected part is laid out alone, below the one before. */
function layout(members) {
  const places = new Map();
  let [top, columns] = [0, 0];
  for (const first of members) {
    if (places.has(first)) continue;
    const beside = (node) => [...node.uses, ...node.users].filter((at) => members.has(at));
    let bottom = top;
    for (const [at, { x, y }] of columnsOf(reach([first], beside, Infinity))) {
      places.set(at, { x: x * BOX.across + 2, y: top + y + 2 });
      [bottom, columns] = [Math.max(bottom, top + y + heightOf(at)), Math.max(columns, x)];
    }
    top = bottom + 20;
  }
  return { places, width: columns * BOX.across + BOX.width + 4, height: top };
}

function drawGraph(members, chosen) {
  const { places, width, height } = layout(members);
  const edges = [...places].flatMap(([at, from]) =>
    nodes[at].uses.filter((used) => places.has(used)).map((used) => {
      const to = places.get(used);
      const [x, y, end] = [from.x + BOX.width, from.y + heightOf(at) / 2, to.y + heightOf(used) / 2];
      const d = `M${x} ${y}C${x + 30} ${y} ${to.x - 30} ${end} ${to.x} ${end}`;
      return { ends: [at, used], path: svg('path', { class: 'edge', d }) };
    }));
  const light = (at) => edges.forEach(({ ends, path }) => path.classList.toggle('lit', ends.includes(at)));
  const boxes = [...places].map(([at, { x, y }]) => {
    const { name, row } = nodes[at];
    const kind = `node ${rows[at]?.verdict ?? 'lemma'} ${at === chosen ? 'chosen' : ''}`;
    const box = svg('a', { href: address(row), class: kind },
      svg('title', {}, name),
      svg('rect', { x, y, width: BOX.width, height: heightOf(at), rx: 4 }),
      label(at).map((line, down) => svg('text', { x: x + 7, y: y + (down + 1) * BOX.line - 2 }, line)));
    box.onfocus = box.onmouseenter = () => light(at);
    box.onblur = box.onmouseleave = () => light(chosen);
    return box;
  });
  light(chosen);
  const picture = svg('svg', { width, height, role: 'group', 'aria-label': 'Lemma graph' },
    edges.map(({ path }) => path), boxes);
  return el('div', { class: 'picture' }, picture);
}

/** `chosen` and its neighbours come first, whatever matches. */
function showGraph(matching, chosen) {
  const linked = matching.filter((at) => nodes[at].uses.length || nodes[at].users.length);
  const roots = linked.slice(0, MOST_NODES / 2);
  const members = reach([...chosen === undefined ? [] : around(chosen), ...roots], (node) => node.uses, MOST_NODES);
  const isCut = roots.length < linked.length || members.size >= MOST_NODES;
  const words = linked.length
    ? 'A proof uses the lemmas to its right. Dashed lemmas are no author’s property. '
    : 'No matching property uses a lemma or serves as one. ';
  const cut = isCut && `Only ${count(members.size)} statements are drawn; search to see others.`;
  show($('view-graph'), el('p', { class: 'faint' }, words, cut), drawGraph(members, chosen));
}

const duration = (micros) => (micros < 1e6 ? `${+(micros / 1e3).toFixed(1)} ms` : `${+(micros / 1e6).toFixed(2)} s`);
const subjectName = (subject) => rows[subject]?.name ?? subject;

/** One lane's turns. Neighbours that are each under a pixel wide become one bar. */
function bars(turns, pixel) {
  const merged = [];
  for (const [, start, length, subject] of turns.sort((a, b) => a[1] - b[1])) {
    const last = merged.at(-1);
    if (length < pixel && last?.isThin && start + length - last.start < 3 * pixel) {
      Object.assign(last, { length: start + length - last.start, turns: last.turns + 1 });
    } else {
      merged.push({ start, length, subject, turns: 1, isThin: length < pixel });
    }
  }
  return merged;
}

function drawTimeline(total, lanes, matching) {
  const [left, laneHeight] = [76, 30];
  const width = Math.max(300, $('view-timeline').clientWidth - 32);
  const [pixel, bottom] = [total / (width - left - 30), lanes.length * laneHeight + 4];
  const power = 10 ** Math.floor(Math.log10(total / 2));
  const step = [1, 2, 5, 10].map((times) => times * power).find((size) => total / size <= Math.min(8, width / 110)) ?? total;
  const ticks = Array.from({ length: Math.floor(total / step) + 1 }, (_, at) => {
    const x = left + (at * step) / pixel;
    return [svg('line', { class: 'tick', x1: x, x2: x, y1: 0, y2: bottom }),
      svg('text', { x, y: bottom + 14, 'text-anchor': 'middle' }, duration(at * step))];
  });
  const drawn = lanes.map((turns, lane) => [
    svg('text', { x: 0, y: lane * laneHeight + 19 }, `solver ${lane + 1}`),
    bars(turns, pixel).map(({ start, length, subject, turns }) => {
      const row = turns === 1 && rows[subject];
      const bar = svg('rect', {
        class: `turn ${row && matching.has(subject) ? row.verdict : 'faint'}`,
        x: left + start / pixel, y: lane * laneHeight + 4, width: Math.max(1, length / pixel), height: 22,
      }, svg('title', {}, `${turns > 1 ? `${turns} short turns` : subjectName(subject)}: ${duration(length)}`));
      return row ? svg('a', { href: address(subject), tabindex: -1 }, bar) : bar;
    })]);
  return svg('svg', { width, height: bottom + 22, role: 'img', 'aria-label': 'Timeline' }, ticks, drawn);
}

function showTimeline(matching) {
  const [lanes, costs, wanted] = [[], new Map(), new Set(matching)];
  let [total, busy] = [Math.max(1, run.length), 0];
  for (const turn of run.turns) {
    const [lane, start, length, subject] = turn;
    (lanes[lane] ??= []).push(turn);
    [total, busy] = [Math.max(total, start + length), busy + length];
    if (wanted.has(subject) || matching.length === rows.length) costs.set(subject, (costs.get(subject) ?? 0) + length);
  }
  if (!busy) return show($('view-timeline'), el('p', {}, 'The last run had nothing to do.'));
  const dearest = [...costs].sort((a, b) => b[1] - a[1]).slice(0, MOST_COSTS);
  const line = ([subject, time]) => el('tr', {},
    el('td', {}, rows[subject] ? link(subject) : subject),
    el('td', { class: rows[subject]?.verdict ?? 'faint' }, VERDICTS[rows[subject]?.verdict] ?? 'since replaced'),
    el('td', {}, duration(time)), el('td', {}, `${((100 * time) / busy).toFixed(1)}%`));
  const headings = ['Property', 'Verdict', 'Time', 'Share'].map((text) => el('th', { scope: 'col' }, text));
  return show($('view-timeline'),
    el('p', { class: 'faint' }, `The last run that searched (${run.command}, ended ${run.ended}) took `,
      el('b', { id: 'total' }, duration(run.length)), `, in which its solvers were busy for ${duration(busy)} in all. `,
      'A bar is one turn on one property, in the colour of its verdict.'),
    el('div', { class: 'picture' }, drawTimeline(total, lanes.filter(Boolean), wanted)),
    el('h3', {}, 'Where the time went'),
    el('table', {}, el('thead', {}, el('tr', {}, headings)), el('tbody', {}, dearest.map(line))));
}
