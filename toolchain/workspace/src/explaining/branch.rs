//! Gives the failing branch, the goals and the trace of an explanation their names.

use oath_kernel::lang::{Term, Value};
use oath_prover::{Method, StuckCase, explain};
use oath_syntax::Printer;

use super::{model::*, spell::Scribe};
use crate::proving::{Input, Speller};

impl Scribe<'_> {
    pub fn branch(&self, branch: &explain::Branch) -> Branch {
        let speller = &self.spellers[branch.statement];
        let names = self.variables(speller, branch);
        let show = |term: &Term| speller.printer.term(term, &names);
        let pair =
            |(term, value): &(Term, Term)| Input { name: show(term), value: speller.closed(value) };
        let unknown = |(name, call): &(Term, Term)| Input { name: show(name), value: show(call) };
        let stuck = speller.stuck_over(&branch.case, &names);
        Branch {
            statement: branch.statement,
            plan: plan(speller, &branch.method, &stuck.case),
            unknowns: branch.unknowns.iter().map(unknown).collect(),
            when: branch.conditions.iter().map(show).collect(),
            know: stuck.know,
            need: stuck.need,
            values: branch.values.iter().map(pair).collect(),
            unreached: branch.unreached.as_ref().map(|unreached| Unreached {
                call: show(&unreached.call),
                facts: unreached.facts.iter().map(show).collect(),
                values: unreached.values.iter().map(pair).collect(),
                tests: unreached.tests,
            }),
        }
    }

    /// A variable that no pattern names is called after a parameter that it is passed as.
    fn variables(&self, speller: &Speller, branch: &explain::Branch) -> Vec<String> {
        let StuckCase { know, need, case, .. } = &branch.case;
        let is_pattern = |term: &&Term| matches!(term, Term::Ctor(.., fields) if fields.iter().all(|it| matches!(it, Term::Var(_))));
        let matched = branch.conditions.iter().flat_map(Term::children).filter(is_pattern);
        let case = Vec::from_iter(case.iter().cloned().chain(matched.map(|it| (0, it.clone()))));
        let mut names = speller.variables(&StuckCase { case: case.clone(), ..branch.case.clone() });
        let shapes = Vec::from_iter(case.iter().flat_map(|(_, shape)| shape.subterms()));
        for at in speller.binders.len()..names.len() {
            let variable = Term::Var((names.len() - 1 - at) as u32);
            if shapes.contains(&&variable) {
                continue;
            }
            let terms = [need].into_iter().chain(know).chain(&branch.conditions);
            let mut wanted = terms.flat_map(|term| self.parameters_for(term, &variable));
            let is_free =
                |name: &String| !names.contains(name) && self.program.names.hash(name).is_none();
            if let Some(name) = wanted.find(is_free) {
                names[at] = name;
            }
        }
        names
    }

    fn parameters_for(&self, term: &Term, argument: &Term) -> Vec<String> {
        let parameter = |call: &Term| {
            let Term::App(function, last) = call else { return None };
            let (mut head, mut position) = (&**function, 0);
            while let Term::App(inner, _) = head {
                (head, position) = (inner, position + 1);
            }
            let Term::Ref(hash, _) = head else { return None };
            let naming = self.program.names.naming(hash).filter(|_| **last == *argument)?;
            naming.param_names.get(position).cloned()
        };
        term.subterms().filter_map(parameter).collect()
    }

    pub fn goal(&self, goal: &explain::Goal) -> Goal {
        let speller = &self.spellers[goal.statement];
        let step = |step: &explain::Step| {
            let case = step.case.as_ref().filter(|_| step.needs.is_empty() || step.is_shown);
            let shapes = case.map_or(Vec::new(), |case| speller.stuck(case).case);
            Step {
                plan: plan(speller, &step.method, &shapes),
                ending: match step.ending {
                    explain::Ending::Reduced => Ending::Reduced,
                    explain::Ending::Stuck => Ending::Stuck,
                    explain::Ending::Spent => Ending::Budget,
                },
                needs: step.needs.clone(),
                failing: step.is_shown,
            }
        };
        let steps = goal.steps.iter().map(step).collect();
        Goal { statement: goal.statement, proven: goal.is_proven, steps }
    }

    pub fn trace(&self, trace: &explain::Trace) -> Trace {
        let (printer, mut before) = (self.spellers[0].printer, &trace.start);
        let mut steps = Vec::new();
        for (event, state) in &trace.steps {
            let (event, mut changes) = (event.iter().map(|it| printer.value(it)), Vec::new());
            if let Some(state) = state {
                differences(printer, "", before, state, &mut changes);
                before = state;
            }
            let state = state.as_ref().map(|state| printer.value(state));
            steps.push(Transition { event: Vec::from_iter(event).join(" "), state, changes });
        }
        Trace { start: printer.value(&trace.start), steps }
    }
}

/// The induction, and the shapes of the binders in one of its cases.
pub fn plan(speller: &Speller, method: &Method, case: &[Input]) -> String {
    let shapes: Vec<_> = match (method, case) {
        (_, []) => return speller.method(method),
        (Method::Induction(binders), [only]) if binders.len() == 1 => vec![only.value.clone()],
        (Method::FromLast(_), [only]) => vec![only.value.clone()],
        _ => case.iter().map(|part| format!("{} = {}", part.name, part.value)).collect(),
    };
    format!("{}, case {}", speller.method(method), shapes.join(" and "))
}

/// Adds each field that `after` has changed, named by its way from the state.
fn differences(
    printer: Printer,
    path: &str,
    before: &Value,
    after: &Value,
    found: &mut Vec<Input>,
) {
    match (before, after) {
        _ if before == after => {}
        (Value::Record(before), Value::Record(after)) => {
            for ((name, before), (_, after)) in before.iter().zip(after.iter()) {
                let path = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
                differences(printer, &path, before, after, found);
            }
        }
        _ => {
            let name = if path.is_empty() { "state" } else { path }.to_owned();
            found.push(Input { name, value: printer.value(after) });
        }
    }
}
