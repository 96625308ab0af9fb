//! Follows a counterexample to the comparison that it makes false, and evaluates both sides.

use oath_kernel::lang::{FUEL, Prim, Term, Value, eval};
use oath_prover::PropertyId;

use super::Side;
use crate::{program::Program, proving::Speller};

/// The variables that `let` and `match` bind on the way, then the operands of the comparison.
pub fn of(program: &Program, id: PropertyId, speller: &Speller, inputs: &[Term]) -> Vec<Side> {
    follow(program, id, speller, inputs).unwrap_or_default()
}

fn follow(
    program: &Program,
    id: PropertyId,
    speller: &Speller,
    inputs: &[Term],
) -> Option<Vec<Side>> {
    let run = |term: &Term, values: &[Value]| {
        eval(&program.env, term, Some(id.definition), values, FUEL).ok()
    };
    let mut values = inputs.iter().map(|input| run(input, &[])).collect::<Option<Vec<_>>>()?;
    let (mut names, mut sides) = (speller.binders.clone(), Vec::new());
    let (mut term, mut truth) = (&program.props(id.definition)[id.index].body, false);
    let operands: Vec<&Term> = loop {
        let bound = match term {
            Term::If(test, yes, no) => {
                let taken = if run(test, &values)?.as_bool()? { yes } else { no };
                // Where the branch is only a constant, the test is what went wrong.
                term = if matches!(**taken, Term::Bool(_)) { test } else { taken };
                truth = run(term, &values)?.as_bool()?;
                continue;
            }
            Term::Prim(Prim::Not, operands) => {
                (term, truth) = (operands.first()?, !truth);
                continue;
            }
            // The last operand of a false `or` is the conclusion of an implication.
            Term::Prim(Prim::And | Prim::Or, operands) => {
                let decides = |part: &&Term| run(part, &values) == Some(Value::Bool(truth));
                term = operands.iter().rfind(decides)?;
                continue;
            }
            Term::Let(_, value, body) => {
                let label = format!(", which is {},", speller.printer.term(value, &names));
                term = body;
                vec![(label, run(value, &values)?)]
            }
            Term::Match(_, value, arms) => {
                let Value::Data(data) = run(value, &values)? else { return None };
                let whole = speller.printer.term(value, &names);
                term = arms.get(data.ctor as usize)?;
                let label = |at: usize| format!(", field {} of {whole},", at + 1);
                data.fields.iter().enumerate().map(|(at, it)| (label(at), it.clone())).collect()
            }
            Term::Prim(_, operands) => break operands.iter().collect(),
            _ => break arguments(term),
        };
        for (label, value) in bound {
            let name = (1..).map(|n| format!("v{n}")).find(|name| !names.contains(name))?;
            sides.push(Side { term: name.clone() + &label, value: speller.printer.value(&value) });
            names.push(name);
            values.push(value);
        }
    };
    let type_of = |operand: &Term| speller.printer.type_of(operand, names.len());
    // A constructor does not say which datatype of its shape it has, but the other side may.
    let is_equation = matches!(term, Term::Prim(Prim::Eq, _));
    let telling = operands.iter().find(|it| is_equation && !matches!(it, Term::Ctor(..))).copied();
    for operand in operands {
        let ty = type_of(telling.unwrap_or(operand));
        let (term, value) = (speller.printer.term_of(operand, &names, &ty), run(operand, &values)?);
        if !matches!(value, Value::Closure(_) | Value::Generated(_)) {
            sides.push(Side { term, value: speller.printer.value_of(&value, &ty) });
        }
    }
    sides.retain(|side| side.term != side.value && side.term != oath_syntax::as_typed(&side.value));
    Some(sides)
}

fn arguments(mut call: &Term) -> Vec<&Term> {
    let mut arguments = Vec::new();
    while let Term::App(function, argument) = call {
        arguments.insert(0, &**argument);
        call = function;
    }
    arguments
}
