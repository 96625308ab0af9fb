// The table of assumptions, with those that need a person first.

const STATES = {
  failed: ['refuted', '✗ failed'],
  stale: ['no-verdict', '? stale'],
  'never-checked': ['no-verdict', '? never checked'],
  checked: ['', '✓ checked'],
};

function assumptionRow({ name, state, detail, property, capabilities, owner }) {
  const [style, label] = STATES[state];
  const about = el('p', { class: 'faint' }, el('code', {}, property), `, of ${capabilities.join(' and ')}; owner: ${owner}`);
  return el('tr', {}, el('td', {}, name), el('td', { class: style }, label), el('td', {}, detail, about));
}

const inState = (state) => data('assumptions').filter((assumption) => assumption.state === state);
const unsettled = ['failed', 'stale', 'never-checked'].filter((state) => inState(state).length > 0);

fill($('assumptions-rows'), {}, Object.keys(STATES).flatMap(inState).map(assumptionRow));
fill($('to-assumptions'), data('assumptions').length ? {} : { hidden: '' }, unsettled.slice(0, 1)
  .map((state) => el('b', { class: STATES[state][0] }, ` ${count(inState(state).length)} ${state.replace('-', ' ')}`)));
