//! Finds new code that meets a property by shutting inputs out of its guard.

use oath_check::{
    Property, inner_guard_never_holds,
    lock::{Guard, Recorded},
    meaning,
};
use oath_kernel::lang::{FUEL, Hash, Prop, Term, Value, eval};

use super::{
    report::Reason,
    totality::drawn,
    version::{Standing, Version},
};
use crate::{error::Result, job::Job, program::Program, vacuity};

/// With fewer test inputs than this behind a guard, their share says little.
const FEWEST_PASSING: usize = 20;
/// A guard that keeps less than one in so many of its good inputs is for a person to judge.
const NARROWING: usize = 10;

/// The properties of `first` whose guards run new code in `new`, and let almost nothing through.
pub fn narrowed(job: &Job, first: &Version, new: &Version) -> Result<Vec<Reason>> {
    let mut found = Vec::new();
    for was in first.survey().properties().filter(|it| !first.survey().is_lemma(&it.id)) {
        let now = new.survey().property(&was.id).and_then(|now| Guarded::of(new, now));
        if let Some((before, after)) = Guarded::of(first, was).zip(now)
            && before.meaning() != after.meaning()
            && let Some(how) = narrowing(job, &before, &after)?
        {
            found.push(Reason::new("guard", format!("the guard of {} narrows: {how}", was.id)));
        }
    }
    Ok(found)
}

fn narrowing(job: &Job, before: &Guarded, after: &Guarded) -> Result<Option<String>> {
    let (id, claim) = (&before.property.id, before.version.prop(before.property));
    let inputs = Vec::from_iter(drawn(before.program(), claim));
    let passed = Vec::from_iter(inputs.iter().filter(|values| before.passes(values)));
    let good = Vec::from_iter(passed.iter().filter(|values| before.gives(claim, values, true)));
    let (all, kept) = (good.len(), good.iter().filter(|values| after.passes(values)).count());
    if all >= FEWEST_PASSING && kept * NARROWING < all {
        return Ok(Some(format!(
            "of {all} test inputs that passed it and met the claim, {kept} still do"
        )));
    }
    let result = after.version.lock.properties.get(id).map(|entry| &entry.result);
    let is_doubtful =
        matches!(result, Some(Recorded::Proven { guard: Some(Guard::Undecided), .. }));
    // A guard inside a predicate is beyond the check for vacuity, which has been passed by now.
    let was_open = !passed.is_empty() || before.version.standing(id) == Standing::Refuted;
    let is_shut =
        !is_doubtful && was_open && !inputs.iter().any(|values| after.passes(values)) && {
            let suspicion = vec![(after.property.target, after.shut_out.clone())];
            !vacuity::confirmed(&after.program().env, suspicion, &*job.farm()?, None).is_empty()
        };
    Ok((is_doubtful || is_shut).then(|| "no input is known to pass it".to_owned()))
}

/// A property that has a guard.
struct Guarded<'a> {
    version: &'a Version,
    property: &'a Property,
    /// True of the inputs that do not pass the guard.
    shut_out: Prop,
}

impl<'a> Guarded<'a> {
    fn of(version: &'a Version, property: &'a Property) -> Option<Self> {
        let shut_out = inner_guard_never_holds(&version.program().env, version.prop(property))?;
        Some(Self { version, property, shut_out })
    }

    fn program(&self) -> &Program {
        self.version.program()
    }

    /// A hash of the guard, and of all the code that it runs.
    fn meaning(&self) -> Hash {
        let (env, mut terms) = (&self.program().env, self.shut_out.body.subterms());
        let runs_own = terms.any(|term| matches!(term, Term::SelfRef(_)));
        let own = env.code_hash(&self.property.target.definition).filter(|_| runs_own);
        meaning(env, own.unwrap_or(Hash::of(&[])), &self.shut_out)
    }

    fn gives(&self, prop: &Prop, values: &[Value], expected: bool) -> bool {
        let this = Some(self.property.target.definition);
        eval(&self.program().env, &prop.body, this, values, FUEL / 10) == Ok(Value::Bool(expected))
    }

    fn passes(&self, values: &[Value]) -> bool {
        self.gives(&self.shut_out, values, false)
    }
}
