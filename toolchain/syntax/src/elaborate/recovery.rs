//! Goes on after an error, to find every other that does not follow from it.
//!
//! A term that is wrong is passed over. A function whose type is known gets a stand-in, so that its
//! callers are checked. What needs a name that has no meaning is left until that is mended.

use std::cell::RefCell;
use std::collections::HashSet;

use oath_kernel::lang::{Def, Env, Term, Ty};

use super::{Elaborator, mount_for};
use crate::diagnostic::{Cause, Problem, Result};
use crate::{Diagnostic, Diagnostics, Form, FormKind, Names, Source};

/// No one reads more errors than this.
const MOST_ERRORS: usize = 100;

/// The errors in one form so far.
#[derive(Default)]
pub(crate) struct Faults(RefCell<Vec<Problem>>);

impl Faults {
    pub fn count(&self) -> usize {
        self.0.borrow().len()
    }

    /// If there are errors, leaves the types of a function and nothing of it that could be wrong.
    pub fn mend(&self, def: &mut Def) {
        if let (Def::Func(func), 1..) = (def, self.count()) {
            func.body = Term::SelfRef((0..func.type_params).map(Ty::Var).collect());
            func.props.iter_mut().for_each(|prop| prop.body = Term::Bool(true));
        }
    }

    /// Notes `problem`, or gives it back if nothing more should be tried. `since` is the count at
    /// which the term began in which types are being inferred.
    pub fn note(&self, problem: Problem, since: usize) -> Result<()> {
        let count = self.count();
        match problem.cause() {
            Cause::Limit => return Err(problem),
            _ if count >= MOST_ERRORS => return Err(problem),
            Cause::UnknownType if count > since => {}
            _ => self.0.borrow_mut().push(problem),
        }
        Ok(())
    }
}

impl Elaborator {
    /// Every independent error in `forms`, the first of which [`Self::admit`] has just refused with
    /// `first`. They come file by file, in the order of their places. `env` and `names` are used up.
    pub fn every_error(
        &mut self,
        first: Diagnostic,
        forms: &[Form],
        mut env: Env,
        mut names: Names,
    ) -> Diagnostics {
        let (mut found, mut undefined, mut skipped) = (vec![first], HashSet::new(), Vec::new());
        for form in forms {
            let uses = form.uses();
            let is_defined = found.len() < MOST_ERRORS
                && (form.kind() == FormKind::Import
                    || !skipped.iter().any(|it: &Source| it.is(form.source())))
                && !uses.iter().any(|name| undefined.contains(unqualified(name)))
                && self.admit_somehow(form, &mut env, &mut names, &mut found);
            if form.kind() == FormKind::Import && !is_defined {
                // Nothing is known of the words that it would have brought.
                skipped.push(form.source().clone());
            } else if !is_defined {
                undefined.extend(form.defines().into_iter().map(unqualified));
            }
        }
        let mut files: Vec<String> = Vec::new();
        found.sort_by_cached_key(|error| {
            files.extend((!files.contains(&error.file)).then(|| error.file.clone()));
            (files.iter().position(|file| *file == error.file), error.line, error.column)
        });
        found.dedup_by(|a, b| (&a.file, a.line, a.column) == (&b.file, b.line, b.column));
        found.truncate(MOST_ERRORS);
        Diagnostics::new(found).expect("the first is among them")
    }

    /// Adds the form's errors to `found`, and says whether its name now has a meaning.
    fn admit_somehow(
        &mut self,
        form: &Form,
        env: &mut Env,
        names: &mut Names,
        found: &mut Vec<Diagnostic>,
    ) -> bool {
        let faults = Faults::default();
        mount_for(form, env, names);
        let admitted = self.admit_noting(form, env, names, Some(&faults));
        found.extend(faults.0.take().into_iter().map(|problem| form.source().diagnose(problem)));
        admitted.map_err(|error| found.push(error)).is_ok()
    }
}

fn unqualified(name: &str) -> &str {
    name.rsplit('/').find(|part| !part.is_empty()).unwrap_or(name)
}
