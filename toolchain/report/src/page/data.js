// The embedded data, and the making of elements. Names reach the page only as text nodes.

const $ = (id) => document.getElementById(id);
const parsed = new Map();

function data(id) {
  if (!parsed.has(id)) parsed.set(id, JSON.parse($(id).textContent));
  return parsed.get(id);
}

const { rows, nodes, run, block, solver } = data('index');
const ofRow = (kind, row) => data(`${kind}-${Math.floor(row / block)}`)[row % block];
const rowByName = new Map();
nodes.forEach((node) => { node.users = []; });
nodes.forEach((node, at) => node.uses.forEach((used) => nodes[used].users.push(at)));
rows.forEach((row, at) => {
  row.name = nodes[at].name;
  row.text = `${row.name} ${row.file ?? ''}`.toLowerCase();
  rowByName.set(row.name, at);
});

const VERDICTS = { refuted: '✗ refuted', vacuous: '! vacuous', 'no-verdict': '? no verdict', proven: '✓ proven' };
const DIAGNOSES = {
  budget: 'needs more budget',
  'missing-lemma': 'a lemma is missing',
  'open-dependency': 'a dependency is open',
  termination: 'termination unknown',
  'may-raise': 'may raise',
  unsupported: 'unsupported',
  'solver-failed': 'the solver failed',
};

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const el = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
const show = (parent, ...children) => { parent.replaceChildren(); fill(parent, {}, children); };
const faint = (text) => el('span', { class: 'faint' }, text);
const address = (row) => `#properties/${encodeURIComponent(rows[row].name)}`;
const link = (row) => el('a', { href: address(row) }, rows[row].name);
const count = (number) => number.toLocaleString('en');
const code = (lines) => lines.length > 0 && el('pre', {}, lines.join('\n'));
const equations = (inputs) => inputs.map(({ name, value }) => `${name} = ${value}`);
const commas = (items) => items.flatMap((item, at) => (at ? [', ', item] : [item]));

/** `text`, under a button that copies it. `what` names it for a screen reader. */
function copyable(text, what) {
  const [block, button] = [code([text]), el('button', { 'aria-label': `Copy ${what}`, 'aria-live': 'polite' }, 'Copy')];
  button.onblur = () => { button.textContent = 'Copy'; };
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(`${text}\n`);
      button.textContent = 'Copied';
    } catch {
      // A page that is served over plain HTTP has no clipboard.
      getSelection().selectAllChildren(block);
      button.textContent = 'Selected: press Ctrl+C';
    }
  };
  return el('div', { class: 'copyable' }, button, block);
}
