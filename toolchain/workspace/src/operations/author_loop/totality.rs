//! Finds new code that escapes a property by raising an error or by never ending.

use std::collections::BTreeMap;

use oath_authoring::carrier;
use oath_check::{
    Property,
    lock::{Plans, Recorded},
};
use oath_kernel::lang::{Def, EvalError, FUEL, Hash, Prop, Term, Ty, Value, eval};
use oath_prover::{Effort, PropertyId, Request, Verdict};
use oath_testing::{CASES, inputs};

use super::{
    report::Reason,
    scope::signature,
    version::{Standing, Version},
};
use crate::{
    error::Result,
    gate::Provers,
    job::Job,
    program::Program,
    proving::{self, RowVerdict, describe_inputs},
    snapshot::records,
    witness,
};

/// Far less than [`FUEL`], so that a body which is only slower is not taken for one that diverges.
const CASE_FUEL: u64 = 20_000;

/// The functions of `first` that may give no value in `new` where they gave one in `old`, and the
/// properties that are no longer false for the same reason.
pub fn lost(job: &Job, [first, old, new]: [&Version; 3], effort: Effort) -> Result<Vec<Reason>> {
    let code = |version: &Version, name| version.survey().definitions.get(name).map(|it| it.code);
    let functions = first.survey().definitions.iter().filter(|(_, it)| !it.lemma && !it.library);
    let changed = functions.map(|(name, _)| name).filter(|it| code(old, *it) != code(new, *it));
    let mut doubtful = returning(job, new, changed, effort)?;
    doubtful.retain(|_, verdict| !matches!(verdict, Totality::Proven));
    let before = returning(job, old, doubtful.keys().copied(), effort)?;
    let mut found = Vec::new();
    for (name, totality) in doubtful {
        let Totality::Unknown { detail, raising } = totality else { continue };
        found.extend(match lost_value(name, old, new, raising) {
            Some((error, arguments)) => {
                let message = format!("{name} gives no value where it gave one: {error}");
                Some(Reason::new("no-value", message).with(&[arguments]))
            }
            None if matches!(before[name], Totality::Proven) => {
                let message =
                    format!("{name} was proven to return for every input, and is not now");
                Some(Reason::new("no-value", message).with(&[detail]))
            }
            None => None,
        });
    }
    found.extend(new.survey().properties().filter_map(|it| hides_counterexample(it, old, new)));
    Ok(found)
}

enum Totality {
    Proven,
    Unknown { detail: String, raising: Option<Vec<Term>> },
}

/// Whether each of `names` is proven to end, and never to raise.
fn returning<'a>(
    job: &Job,
    version: &Version,
    names: impl Iterator<Item = &'a String>,
    effort: Effort,
) -> Result<BTreeMap<&'a String, Totality>> {
    let mut program = version.program().clone();
    let state = |name: &'a String| {
        let claim = carrier(vec![returns(&program, name)?]);
        Some((name, PropertyId { definition: program.env.add(Def::Func(claim)).ok()?, index: 0 }))
    };
    let claims = Vec::from_iter(names.filter_map(state));
    let request = program.request(claims.iter().map(|(_, claim)| *claim).collect());
    let request = Request { effort, records: records(&version.lock.plans), ..request };
    let outcomes = Provers::new(job)?.ask(request, "termination", &mut Plans::default())?;
    let totality = |(name, claim): (&'a String, PropertyId)| {
        let outcome = &outcomes[&claim];
        let raising = match &outcome.verdict {
            Verdict::Open(oath_prover::Reason::MayRaise { inputs, .. }) => inputs.clone(),
            _ => None,
        };
        match proving::Row::new(&program, &Default::default(), outcome).verdict {
            RowVerdict::NoVerdict { detail, .. } => (name, Totality::Unknown { detail, raising }),
            _ => (name, Totality::Proven),
        }
    };
    Ok(claims.into_iter().map(totality).collect())
}

/// That a call of `name` gives a value, with `Int` for each type parameter.
fn returns(program: &Program, name: &str) -> Option<Prop> {
    let hash = program.names.hash(name)?;
    let func = program.env.func(&hash)?;
    let types = vec![Ty::Int; func.type_params as usize];
    let (binders, result) = signature(&func.ty.substitute(&types));
    let apply = |call: Term, variable| Term::App(call.into(), Term::Var(variable).into());
    let call = (0..binders.len() as u32).rfold(Term::Ref(hash, types), apply);
    Some(Prop { binders, body: Term::Let(result, call.into(), Term::Bool(true).into()) })
}

/// The error, and arguments on which only the new body meets it.
fn lost_value(
    name: &str,
    old: &Version,
    new: &Version,
    raising: Option<Vec<Term>>,
) -> Option<(EvalError, String)> {
    let (before, after) = (old.program(), new.program());
    let (was, now) = (returns(before, name)?, returns(after, name)?);
    let value = |term: &Term| eval(&after.env, term, None, &[], FUEL).ok();
    let known = raising.and_then(|terms| terms.iter().map(value).collect());
    let mut cases = known.into_iter().chain(drawn(before, &was));
    cases.find_map(|values: Vec<Value>| {
        eval(&before.env, &was.body, None, &values, CASE_FUEL).ok()?;
        let error = eval(&after.env, &now.body, None, &values, FUEL).err()?;
        let printer = after.printer();
        let input = |(name, value): (&String, _)| proving::Input {
            name: name.clone(),
            value: printer.value(value),
        };
        let named = after.names.get(name)?.1.param_names.iter().zip(&values);
        Some((error, describe_inputs(&Vec::from_iter(named.map(input)))))
    })
}

/// Test inputs for `prop`.
pub fn drawn(program: &Program, prop: &Prop) -> impl Iterator<Item = Vec<Value>> {
    let seed = Hash::of(&prop.encode());
    let cases = 0..if prop.binders.is_empty() { 1 } else { CASES };
    cases.filter_map(move |case| inputs(&program.env, seed, 0, case, &prop.binders).ok())
}

/// A property stops being false if it runs out of fuel on its counterexample, and is no truer.
fn hides_counterexample(property: &Property, old: &Version, new: &Version) -> Option<Reason> {
    let (id, env, this) = (&property.id, &new.program().env, property.target.definition);
    old.standing_of(property).filter(|_| new.standing(id) == Standing::Open)?;
    let (Recorded::Refuted(text) | Recorded::Open { raises: Some(text), .. }) =
        &old.lock.properties.get(id)?.result
    else {
        return None;
    };
    let prop = new.prop(property);
    let run = witness::bind(prop, &witness::decode(env, this, prop, text)?, prop.body.clone());
    let error = eval(env, &run, Some(this), &[], FUEL).err()?;
    let message = format!("{id} gives no value on its counterexample: {error}");
    Some(Reason::new("no-value", message).with(&old.evidence(id)))
}
