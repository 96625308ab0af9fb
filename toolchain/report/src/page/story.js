// The evidence against a property: its failing branch, its part of the goal graph, and its trace.

const ENDINGS = { reduced: 'closes, given', stuck: 'is stuck', budget: 'ran out of work' };

const labelled = (label, ...body) => [el('dt', {}, label), el('dd', {}, body)];
const term = (text) => el('pre', {}, text);

function branchView({ plan, unknowns, when, know, need, values, unreached }) {
  const numbers = unreached?.values.filter(({ name }) => values.every((value) => value.name !== name));
  const what = ['this', 'both of these', 'all of these'][Math.min(unreached?.facts.length ?? 1, 3) - 1];
  return el('div', { class: 'branch' }, el('p', {}, plan),
    el('dl', {},
      unknowns.map(({ name, value }) => labelled('with', term(`${name} for ${value}`))),
      when.map((condition) => labelled('when', term(condition))),
      know.map((fact) => labelled('know', term(fact))),
      labelled('need', term(need))),
    values.length > 0 && [el('p', {}, 'These values meet what is known, and not what is needed:'), code(equations(values))],
    unreached && [
      el('p', {}, 'Nothing known rules them out, yet ', el('code', {}, unreached.call),
        ` never met ${what} in ${count(unreached.tests)} tests:`),
      code([...unreached.facts, ...equations(numbers).map((number) => `here ${number}`)])]);
}

/** A statement needs any one of its steps, and a step needs all of the statements under it. */
function goalTree(why, at, shown) {
  const statement = why.statements[at];
  const goal = why.goals.find((other) => other.statement === at);
  const name = at ? mention(statement) : statement.name;
  if (shown.has(at)) return el('li', {}, name, faint(', as above'));
  shown.add(at);
  const step = ({ plan, ending, needs, failing }) => el('li', { class: failing ? 'step failing' : 'step' },
    failing && [el('mark', {}, at ? 'where this guess breaks' : 'the branch that fails'), ' '],
    `${plan} `, faint(ENDINGS[ending]),
    needs.length > 0 && el('ul', {}, needs.map((need) => goalTree(why, need, shown))));
  const standing = goal?.proven ? el('span', { class: 'proven' }, ' ✓ proven')
    : el('span', { class: 'no-verdict' }, statement.origin === 'discovered' ? ' ? a guess, not proven' : ' ? open');
  const says = statement.lemma ?? statement.says;
  return el('li', {}, name, standing, at > 0 && says && !goal?.proven && term(says),
    goal?.steps.length > 0 && el('ul', {}, goal.steps.map(step)));
}

function traceView({ start, steps }) {
  const outcome = ({ state, changes }) => {
    if (state === null) return faint('raises the error');
    return changes.length ? term(equations(changes).join('\n')) : faint('changes nothing');
  };
  return el('dl', { class: 'trace' }, labelled('start', term(start)),
    steps.map((step, at) => labelled(`${at + 1}`, el('code', {}, step.event), el('div', {}, outcome(step)))));
}
