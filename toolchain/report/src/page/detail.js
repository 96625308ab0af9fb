// One property's explanation: a row of `oath why --json`, with its transcripts.

const EFFECTS = {
  used: 'the proof uses it',
  closes: 'closes the goal',
  'closes-with-others': 'closes the goal together with others',
  'rules-out': 'rules out values that break the case',
};

const part = (title, ...body) => body.flat().some(Boolean) && [el('h3', {}, title), body];

/** A link, unless the statement is no property or its name has moved to another definition. */
function mention({ name, hash, says }) {
  const row = rowByName.get(name);
  return row !== undefined && hash?.startsWith(rows[row].hash) ? link(row) : el('span', { title: says ?? '' }, name);
}

/** A `details` element whose body is made when it first opens. */
function folded(attributes, summary, body) {
  const details = el('details', attributes, el('summary', {}, summary));
  details.addEventListener('toggle', () => fill(details, {}, [body()]), { once: true });
  return details;
}

/** A statement's form. One to paste comes after the functions that it needs and the program lacks. */
function form(why, { lemma, says }) {
  if (!lemma) return says && code([says]);
  const calls = (text, name) => text.split(/[\s)]/).includes(`(${name}`);
  const withHelper = (text, { name, says: helper }) => (calls(text, name) ? `${helper}\n${text}` : text);
  return copyable(why.helpers.reduceRight(withHelper, lemma), 'the lemma');
}

function proofTree(why, at, shown) {
  const statement = why.statements[at];
  const { proof } = statement;
  if (shown.has(at)) return el('li', {}, mention(statement), faint(', as above'));
  shown.add(at);
  return el('li', {}, at ? mention(statement) : statement.name,
    proof && faint(` ${proof.method}, ${count(proof.cost)} units`),
    at > 0 && form(why, statement),
    proof?.uses.length > 0 && el('ul', {}, proof.uses.map((used) => proofTree(why, used, shown))));
}

function candidate(why, { statement, standing, inputs, problem, effect }) {
  const lemma = why.statements[statement];
  const known = {
    proven: 'proven',
    tested: 'passes its tests, not proven',
    refuted: `false ${equations(inputs ?? []).map((input) => `with ${input}`).join(', ')}`,
    unusable: `unusable: ${problem}`,
  }[standing];
  const does = EFFECTS[effect] ?? (why.verdict === 'proven' ? 'unused' : 'not shown to close the goal');
  return [el('p', { class: 'faint' }, mention(lemma), `: ${known}; ${does}`), form(why, lemma)];
}

function attemptView(why, row, at) {
  const { subject, plan, answer, fault, cost, budget, seconds, offered, assumed, instances } = why.attempts[at];
  const time = seconds === null ? '' : `, ${seconds.toFixed(2)} s`;
  const summary = [`${at + 1}. `, subject > 0 && `${why.statements[subject].name}: `, `${plan} `,
    faint(`${answer}, ${count(cost)} of ${count(budget)} units${time}`)];
  return folded({ class: 'attempt' }, summary, () => {
    const [script, reply] = ofRow('transcripts', row)[at].map((lines) => lines.map((line) => data('lines')[line]));
    const file = URL.createObjectURL(new Blob([`${script.join('\n')}\n`], { type: 'text/plain' }));
    const offer = (lemma) => [mention(why.statements[lemma]), assumed.includes(lemma) && ' (assumed)'];
    return [
      subject > 0 && why.statements[subject].says && code([why.statements[subject].says]),
      fault && code([fault]),
      offered.length > 0 && el('p', {}, faint('Offered: '), commas(offered.map(offer))),
      instances.length > 0 && el('p', {}, faint('Instances: '),
        instances.map((axiom) => `${axiom.axiom} ×${count(axiom.count)}`).join(', ')),
      el('p', {}, el('a', { href: file, download: `${rows[row].name}.${at + 1}.smt2` }, 'Save as .smt2')),
      copyable(script.join('\n'), 'the transcript'),
      code(reply),
    ];
  });
}

function attemptViews(why, row) {
  const all = why.attempts.map((_, at) => at);
  const isOwn = (at) => why.attempts[at].subject === 0 && why.attempts[at].assumed.length === 0;
  const view = (at) => attemptView(why, row, at);
  const others = all.filter((at) => !isOwn(at));
  const rest = faint(`${count(others.length)} more, at or with conjectures`);
  return [...all.filter(isOwn).map(view), others.length > 0 && folded({ class: 'attempt' }, rest, () => others.map(view))];
}

function neighbourhood(row) {
  const members = around(row);
  return members.size > 1 && drawGraph(members, row);
}

function showDetail(row) {
  const [why, { verdict }] = [ofRow('why', row), rows[row]];
  const { diagnosis, statements, stuck, inputs = [], counterexample_search: search } = why;
  const sides = why.sides.filter(({ term }) => inputs.every(({ name }) => name !== term));
  const call = ({ need, know, case: shapes }) => code([need,
    ...equations(shapes).map((shape) => `  where ${shape}`), ...know.map((condition) => `  when  ${condition}`)]);
  const depth = search?.depth ? `, nor from the solver with recursion unfolded to depth ${search.depth}` : '';
  show($('detail'),
    el('h2', {}, rows[row].name),
    el('span', { class: verdict }, VERDICTS[verdict], why.reason && ` (${why.reason})`),
    why.file && faint(` · ${why.file}:${why.line}`),
    el('div', { class: `diagnosis ${verdict}` }, el('p', {}, diagnosis.summary),
      diagnosis.next.map((step) => (step.startsWith('oath ') ? copyable(step, 'the command') : el('p', {}, faint('Next: '), step)))),
    part('Notes', why.notes.map((note) => [
      el('p', {}, note.text, faint(` (${note.tier}, ${note.state}, by ${note.author})`)), note.claim && code([note.claim])])),
    part('Property', code([statements[0].says]),
      search && el('p', { class: 'faint' }, `No counterexample to the property in ${count(search.tests)} tests${depth}.`)),
    why.verdict === 'refuted' && part('Counterexample',
      code([...equations(inputs), ...sides.map(({ term, value }) => `${term} gives ${value}`)])),
    why.trace && part('Trace', traceView(why.trace)),
    why.branch && part('The branch that fails', branchView(why.branch)),
    stuck && !why.branch && part('Stuck at',
      stuck.step && el('p', {}, `${stuck.step.file}:${stuck.step.line}: ${stuck.step.message}`),
      stuck.need !== 'true' && code([...equations(stuck.case).map((shape) => `case  ${shape}`),
      ...stuck.know.map((fact) => `know  ${fact}`), `need  ${stuck.need}`])),
    part('Calls that are not shown to descend', why.calls.map(call)),
    why.verdict === 'proven' && part('Proof', el('ul', { class: 'tree' }, proofTree(why, 0, new Set()))),
    part('Hints', why.hints.map((hint) => candidate(why, hint))),
    part('Lemmas that might help', why.suggestions.map((lemma) => candidate(why, lemma))),
    why.closest && part(`Where the proof of ${statements[why.closest.statement].name} breaks`, branchView(why.closest)),
    why.goals[0]?.steps.length > 0 && part('What was tried', el('ul', { class: 'tree goals' }, goalTree(why, 0, new Set()))),
    part('Proven on the way', why.contracts.map((at) => form(why, statements[at]))),
    part('Functions that the prover made up', why.helpers.map(({ says }) => copyable(says, 'the function'))),
    part(why.verdict === 'proven' ? 'Goals' : 'Attempts', attemptViews(why, row)),
    part('What uses it, and what it uses', neighbourhood(row)));
  $('detail').scrollTop = 0;
}
