// The filters, the table, the keys, and the address that says which view is open.

const PAGE = 200;
const VIEWS = ['properties', 'graph', 'timeline', 'rules'];
// What needs a person comes first.
const ordered = Object.keys(VERDICTS).flatMap((verdict) => [...rows.keys()].filter((at) => rows[at].verdict === verdict));
const state = { view: VIEWS[0], verdict: '', matching: [], chosen: undefined };

function tableRow(at) {
  const { verdict, kind, how } = rows[at];
  return el('tr', { 'data-row': at, 'aria-current': at === state.chosen }, el('td', {}, link(at)),
    el('td', { class: verdict }, VERDICTS[verdict]), el('td', { class: 'faint' }, DIAGNOSES[kind] ?? how));
}

function showMore() {
  const shown = $('rows').children.length;
  fill($('rows'), {}, state.matching.slice(shown, shown + PAGE).map(tableRow));
  $('more').hidden = shown + PAGE >= state.matching.length;
  return $('rows').children[shown]?.querySelector('a');
}

function showPictures() {
  if (state.view === 'graph') showGraph(state.matching);
  if (state.view === 'timeline') showTimeline(state.matching);
}

function filter() {
  const [words, kind] = [$('search').value.toLowerCase().split(/\s+/), $('kind').value];
  state.matching = ordered.filter((at) => (!state.verdict || rows[at].verdict === state.verdict)
    && (!kind || rows[at].kind === kind) && words.every((word) => rows[at].text.includes(word)));
  for (const button of $('counts').children) button.setAttribute('aria-pressed', button.value === state.verdict);
  $('matches').textContent = `${count(state.matching.length)} of ${count(rows.length)}`;
  $('rows').replaceChildren();
  showMore();
  showPictures();
}

function addressed() {
  const [view, name = ''] = location.hash.slice(1).split('/');
  try {
    return [view, rowByName.get(decodeURIComponent(name))];
  } catch {
    return [view];
  }
}

function route(event) {
  const [view, row] = addressed();
  state.view = VIEWS.includes(view) ? view : VIEWS[0];
  state.chosen = row ?? state.chosen ?? ordered[0];
  for (const name of VIEWS) {
    $(`view-${name}`).hidden = name !== state.view;
    document.querySelector(`nav a[href="#${name}"]`).setAttribute('aria-current', name === state.view);
  }
  for (const line of $('rows').children) line.setAttribute('aria-current', +line.dataset.row === state.chosen);
  if (state.chosen === undefined) show($('detail'), el('p', {}, 'The store has no properties.'));
  else if (state.view === 'properties') showDetail(state.chosen);
  if (event && row !== undefined && !$('list').contains(document.activeElement)) $('detail').focus();
  showPictures();
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [key, inSearch, line] = [event.key, event.target === $('search'), event.target.closest('#rows tr')];
  const first = $('rows').querySelector('a');
  let next;
  if (key === '/' && !inSearch) next = $('search');
  else if (key === 'Escape' && !inSearch) next = $('rows').querySelector('[aria-current="true"] a') ?? first;
  else if (inSearch && (key === 'ArrowDown' || key === 'Enter')) next = first;
  else if (line && key === 'ArrowDown') next = line.nextSibling?.querySelector('a') ?? showMore();
  else if (line && key === 'ArrowUp') next = line.previousSibling?.querySelector('a') ?? $('search');
  else if (line && (key === 'Enter' || key === 'ArrowRight')) next = $('detail');
  if (!next) return;
  event.preventDefault();
  next.focus();
  if (next.href) location.replace(next.href);
  else if (next === $('detail')) location.replace(line.querySelector('a').href);
}

function countButton(verdict, label) {
  const number = rows.filter((row) => !verdict || row.verdict === verdict).length;
  const button = el('button', { value: verdict, class: verdict }, `${label} `, el('b', {}, count(number)));
  button.onclick = () => { state.verdict = verdict; filter(); };
  return button;
}

show($('counts'), countButton('', 'all'), Object.entries(VERDICTS).reverse().map((entry) => countButton(...entry)));
const present = Object.keys(DIAGNOSES).filter((kind) => rows.some((row) => row.kind === kind));
fill($('kind'), {}, present.map((kind) => el('option', { value: kind }, DIAGNOSES[kind])));
const brokenRules = $('view-rules').querySelectorAll('.refuted').length;
fill(document.querySelector('nav a[href="#rules"]'), $('view-rules').firstChild ? {} : { hidden: '' },
  [brokenRules > 0 && el('b', { class: 'refuted' }, ` ${count(brokenRules)} broken`)]);
$('about').textContent = `Z3 ${solver}`;
$('search').oninput = $('kind').onchange = filter;
$('more').onclick = () => showMore()?.focus();
addEventListener('keydown', onKey);
addEventListener('hashchange', route);
addEventListener('resize', () => state.view === 'timeline' && showPictures());
filter();
route();
