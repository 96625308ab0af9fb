// The address, the history and the keys. The address alone says what is shown:
// #VIEW/PROPERTY?search=…&verdict=…&kind=…

const VIEWS = { properties: 'Properties', graph: 'Lemma graph', timeline: 'Timeline', rules: 'Rules', assumptions: 'Assumptions' };
const FILTERS = ['search', 'verdict', 'kind'];
const MOST_VISITS = 50;
/** How each entry of the history was left, by the key in its state. */
const visits = new Map();
let here = { key: '', view: '', name: '', row: undefined, filters: undefined, matching: [] };

function parse(hash) {
  const [path, query] = hash.slice(1).split('?');
  const [view, ...rest] = path.split('/');
  const parameters = new URLSearchParams(query);
  const filters = Object.fromEntries(FILTERS.map((filter) => [filter, parameters.get(filter) ?? '']));
  try {
    return { view, name: decodeURIComponent(rest.join('/')), filters };
  } catch {
    return { view, name: rest.join('/'), filters };
  }
}

function spell({ view, name, filters }) {
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value)).toString();
  return `#${view}${name && `/${encodeURIComponent(name)}`}${query && `?${query}`}`;
}

const scrollers = () => [document.scrollingElement, ...document.querySelectorAll('#list, #detail, main > section')];
const canvas = () => ({ properties: $('detail'), graph: $('view-graph'), timeline: $('view-timeline') })[here.view];

function leave() {
  const scrolls = scrollers().map((element) => [element, element.scrollLeft, element.scrollTop]);
  const focus = document.activeElement;
  visits.delete(here.key);
  visits.set(here.key, { content: [...canvas()?.childNodes ?? []], scrolls, focus, inTable: $('rows').contains(focus) });
  if (visits.size > MOST_VISITS) visits.delete(visits.keys().next().value);
}

function restore({ content, scrolls, focus, inTable }) {
  canvas()?.replaceChildren(...content);
  (inTable ? linkInTable(here.row, here.matching) : focus)?.focus({ preventScroll: true });
  for (const [element, left, top] of scrolls) element.scrollTo(left, top);
}

function draw() {
  const { view, name, row, matching } = here;
  const missing = name && row === undefined && el('p', { role: 'alert' }, 'This report has no property called ',
    el('code', {}, name), '. It may have been renamed or removed.');
  if (view === 'graph' && !missing) showGraph(matching, row);
  else if (view === 'timeline') showTimeline(matching);
  else if (view === 'properties' && row !== undefined) showDetail(row);
  else if (canvas()) show(canvas(), missing || el('p', {}, rows.length ? 'No property matches.' : 'The store has no properties.'));
}

/** Shows a place, and makes the address say so. `write` is the history's method for that. */
function arrive(place, write, key = `${Date.now()} ${Math.random()}`) {
  const isFiltered = FILTERS.some((filter) => place.filters[filter] !== here.filters?.[filter]);
  const matching = isFiltered ? matches(place.filters) : here.matching;
  const view = Object.hasOwn(VIEWS, place.view) ? place.view : 'properties';
  const name = place.name || (view === 'properties' && rows[matching[0]]?.name) || '';
  const isSame = view === 'properties' && here.view === view && here.name === name;
  here = { key, view, name, row: rowByName.get(name), filters: place.filters, matching };
  history[write]({ key }, '', spell(here));
  document.title = [name, VIEWS[view], 'oath report'].filter(Boolean).join(' · ');
  if (isFiltered) showTable(here.filters, matching);
  for (const other of Object.keys(VIEWS)) {
    $(`view-${other}`).hidden = other !== view;
    const target = spell({ ...here, view: other, name: here.row === undefined ? '' : name });
    fill($(`to-${other}`), { href: target, 'aria-current': other === view }, []);
  }
  $('rows').querySelector('[aria-current]')?.removeAttribute('aria-current');
  const current = linkInTable(here.row, matching)?.closest('tr');
  current?.setAttribute('aria-current', true);
  if (visits.has(key)) return restore(visits.get(key));
  const { scrollTop } = document.scrollingElement;
  if (write === 'pushState' || !isFiltered) current?.scrollIntoView({ block: 'nearest' });
  document.scrollingElement.scrollTop = scrollTop;
  return isSame || draw();
}

/** Goes to what a link or a typed address names, and puts the focus on it. */
function visit(place, write) {
  arrive(place, write);
  const focus = here.view === 'graph' ? $('view-graph').querySelector('.chosen') : here.view === 'properties' && $('detail');
  if (focus) focus.focus();
}

function choose(row) {
  if (here.view !== 'properties') leave();
  arrive({ ...here, view: 'properties', name: rows[row].name }, here.view === 'properties' ? 'replaceState' : 'pushState');
  linkInTable(row, here.matching).focus();
}

function onClick(event) {
  const href = event.target.closest('a')?.getAttribute('href');
  if (!href?.startsWith('#') || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const place = { ...parse(href), filters: here.filters };
  leave();
  visit(place, spell(place) === location.hash ? 'replaceState' : 'pushState');
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [key, inSearch, line] = [event.key, event.target === $('search'), event.target.closest('#rows tr')];
  const at = line && here.matching.indexOf(+line.dataset.row);
  let row;
  if ((key === '/' && !inSearch) || (at === 0 && key === 'ArrowUp')) $('search').focus();
  else if (key === 'Escape' && !inSearch) row = here.matching.includes(here.row) ? here.row : here.matching[0];
  else if (inSearch && (key === 'ArrowDown' || key === 'Enter')) [row] = here.matching;
  else if (line && (key === 'ArrowDown' || key === 'ArrowUp')) row = here.matching[at + (key === 'ArrowUp' ? -1 : 1)];
  else if (line && key === 'ArrowRight') line.querySelector('a').click();
  else return;
  event.preventDefault();
  if (row !== undefined) choose(row);
}

const filter = (change) => arrive({ ...here, filters: { ...here.filters, ...change } }, 'replaceState');

const brokenRules = $('view-rules').querySelectorAll('.refuted').length;
fill($('to-rules'), $('view-rules').firstChild ? {} : { hidden: '' },
  [brokenRules > 0 && el('b', { class: 'refuted' }, ` ${count(brokenRules)} broken`)]);
$('about').textContent = `Z3 ${solver}`;
$('search').oninput = () => filter({ search: $('search').value });
$('kind').onchange = () => filter({ kind: $('kind').value });
for (const button of $('counts').children) button.onclick = () => filter({ verdict: button.value });
$('more').onclick = () => showMore(here.matching)?.focus();
history.scrollRestoration = 'manual';
addEventListener('click', onClick);
addEventListener('keydown', onKey);
addEventListener('popstate', ({ state }) => {
  leave();
  if (visits.has(state?.key)) arrive(parse(location.hash), 'replaceState', state.key);
  else visit(parse(location.hash), 'replaceState');
});
addEventListener('resize', () => here.view === 'timeline' && draw());
if (location.hash) visit(parse(location.hash), 'replaceState');
else arrive(parse(''), 'replaceState');
