// The filters and the table of properties.

const PAGE = 200;
// What needs a person comes first.
const ordered = Object.keys(VERDICTS).flatMap((verdict) => [...rows.keys()].filter((at) => rows[at].verdict === verdict));

/** 0 for the name itself, then for either part of it, then for a name that starts so. */
function distance(name, wanted) {
  const kinds = [name === wanted, name.startsWith(`${wanted}.`) || name.endsWith(`.${wanted}`), name.startsWith(wanted), true];
  return kinds.indexOf(true);
}

/** The rows that pass the filters, the closest names first. */
function matches({ search, verdict, kind }) {
  const wanted = search.trim().toLowerCase();
  const words = wanted.split(/\s+/);
  const found = ordered.filter((at) => (!verdict || rows[at].verdict === verdict)
    && (!kind || rows[at].kind === kind) && words.every((word) => rows[at].text.includes(word)));
  if (!wanted) return found;
  const rank = (at) => (rows[at].name === search.trim() ? -1 : distance(rows[at].name.toLowerCase(), wanted));
  return found.map((at) => [rank(at), at]).sort((a, b) => a[0] - b[0]).map(([, at]) => at);
}

function tableRow(at) {
  const { verdict, kind, how } = rows[at];
  return el('tr', { 'data-row': at }, el('td', {}, link(at)),
    el('td', { class: verdict }, VERDICTS[verdict]), el('td', { class: 'faint' }, DIAGNOSES[kind] ?? how));
}

/** Adds a page of rows, and returns the link of the first. */
function showMore(matching) {
  const shown = $('rows').children.length;
  fill($('rows'), {}, matching.slice(shown, shown + PAGE).map(tableRow));
  $('more').hidden = shown + PAGE >= matching.length;
  return $('rows').children[shown]?.querySelector('a');
}

function showTable(filters, matching) {
  if ($('search').value !== filters.search) $('search').value = filters.search;
  $('kind').value = filters.kind;
  for (const button of $('counts').children) button.setAttribute('aria-pressed', button.value === filters.verdict);
  $('matches').textContent = `${count(matching.length)} of ${count(rows.length)}`;
  $('rows').replaceChildren();
  showMore(matching);
}

/** The link of a property in the table, which grows to reach it. */
function linkInTable(row, matching) {
  const at = matching.indexOf(row);
  while (at >= $('rows').children.length) showMore(matching);
  return $('rows').children[at]?.querySelector('a');
}

function countButton(verdict, label) {
  const number = rows.filter((row) => !verdict || row.verdict === verdict).length;
  return (number > 0 || verdict !== 'vacuous')
    && el('button', { value: verdict, class: verdict }, `${label} `, el('b', {}, count(number)));
}

show($('counts'), countButton('', 'all'), Object.entries(VERDICTS).reverse().map((entry) => countButton(...entry)));
fill($('kind'), {}, Object.keys(DIAGNOSES).filter((kind) => rows.some((row) => row.kind === kind))
  .map((kind) => el('option', { value: kind }, DIAGNOSES[kind])));
