//! Takes new bodies, and no change to what they promise.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use oath_authoring::equivalence;
use oath_check::skeleton;
use oath_kernel::lang::{Def, Env, Hash, Prop, Term, Ty};
use oath_syntax::Naming;
use oath_testing::{Outcome, Tested};
use serde::Serialize;

use super::put::{self, Options, Put};
use crate::{
    error::{Error, Result},
    job::Job,
    outdated::refuse_mixture,
    program::{Admitted, Program},
    proving::{Input, RowVerdict},
    scratch::Scratch,
    testing,
};

/// One reason not to take a form.
#[derive(Clone, Debug, Serialize)]
pub struct Failure {
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property: Option<String>,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub counterexample: Option<Vec<Input>>,
}

impl Failure {
    fn new(kind: &'static str, property: Option<&str>, message: String) -> Self {
        Self { kind, property: property.map(str::to_owned), message, counterexample: None }
    }
}

/// As JSON, `put`'s array, in which a row may also have `failures`.
#[derive(Debug)]
pub struct Kept {
    pub put: Put,
    /// By position.
    pub failures: Vec<Vec<Failure>>,
}

/// Stores the forms of `request`, and moves their names only if every one of them keeps its spec.
pub fn put(job: &Job, request: &put::Request) -> Result<Kept> {
    let (codebase, forms) = &request.read(job)?;
    let before = job.store().bindings()?;
    // A name that cannot be loaded would pass for a new one.
    codebase.require_whole()?;
    let (stored, mut scratch) = (&codebase.program, Scratch::new(codebase));
    let read = scratch.program.admit(forms);
    let (admitted, rejected) = refuse_mixture(codebase, &scratch.program, forms, read);
    let same = same_functions(stored, &mut scratch, &admitted, job)?;
    let mut failures: Vec<_> =
        admitted.iter().map(|form| changes(stored, &scratch.program, form, &same)).collect();
    let bodies: Vec<_> = admitted
        .iter()
        .zip(&failures)
        .filter(|(_, found)| found.is_empty())
        .map(|(form, _)| form)
        .collect();
    let broken = broken(stored, &scratch, &bodies, job)?;
    for (form, found) in admitted.iter().zip(&mut failures) {
        found.extend(broken.get(&(form.hash, &form.naming.name)).into_iter().flatten().cloned());
    }

    let bound = match codebase.overlay {
        Some(_) => &before,
        None => &codebase.bindings,
    };
    // Later forms may call a refused body, so no name moves unless all do.
    let is_refused = rejected.is_some() || failures.iter().any(|found| !found.is_empty());
    let veto = |form: &Admitted, previous: Option<Hash>, _: &_| {
        let position = admitted.iter().position(|other| std::ptr::eq(other, form));
        let name = &form.naming.name;
        let is_own =
            |hash| admitted.iter().any(|other| other.hash == hash && other.naming.name == *name);
        match position.and_then(|position| failures[position].first()) {
            Some(failure) => Some(failure.message.clone()),
            None if is_refused => Some("another form of this submission was refused".to_owned()),
            None if previous != bound.get(name).copied() && !previous.is_some_and(is_own) => {
                Some("its name moved meanwhile; put it again".to_owned())
            }
            None => None,
        }
    };
    let options = Options { veto: Some(&veto), ..request.options(job) };
    let put = put::submit(codebase, &scratch.program, &admitted, rejected, &options)?;
    Ok(Kept { put, failures })
}

/// An old and a new function.
type Pair = (Hash, Hash);

/// The properties of a definition, by name.
fn promises<'a>(program: &'a Program, hash: Hash, naming: &Naming) -> BTreeMap<String, &'a Prop> {
    program
        .props(hash)
        .iter()
        .enumerate()
        .map(|(index, prop)| (naming.prop_name(index), prop))
        .collect()
}

/// The functions with other code that `new` mentions in place of `old`'s, if nothing else differs.
fn swapped(env: &Env, old: &Prop, new: &Prop) -> Option<Vec<Pair>> {
    let pairs = old.body.subterms().zip(new.body.subterms()).filter_map(|terms| match terms {
        (Term::Ref(old, _), Term::Ref(new, _)) if env.code_hash(old) != env.code_hash(new) => {
            Some((*old, *new))
        }
        _ => None,
    });
    (skeleton(env, old) == skeleton(env, new)).then(|| pairs.collect())
}

fn signature(env: &Env, hash: Hash) -> Option<(u32, &Ty)> {
    env.func(&hash).map(|func| (func.type_params, &func.ty))
}

/// The swaps in the properties of `forms` that are proven to change no result. Any other could
/// weaken a promise without touching its words.
fn same_functions(
    stored: &Program,
    scratch: &mut Scratch,
    forms: &[Admitted],
    job: &Job,
) -> Result<BTreeSet<Pair>> {
    let (program, mut pairs) = (&scratch.program, BTreeSet::new());
    for form in forms {
        let old = stored.names.get(&form.naming.name).filter(|(_, naming)| !naming.lemma);
        let Some((hash, naming)) = old else { continue };
        let now = promises(program, form.hash, &form.naming);
        for (name, old) in promises(program, hash, naming) {
            pairs.extend(
                now.get(&name)
                    .and_then(|new| swapped(&program.env, old, new))
                    .into_iter()
                    .flatten(),
            );
        }
    }
    pairs.retain(|(old, new)| signature(&program.env, *old) == signature(&program.env, *new));
    let mut claims = BTreeMap::new();
    for (old, new) in pairs {
        if let Some(prop) = equivalence(&scratch.program.env, old, new) {
            claims.insert((old, new), scratch.claim(vec![prop], &Naming::default())?);
        }
    }
    let verdicts =
        scratch.prove_in(&scratch.program, &Vec::from_iter(claims.values().copied()), job)?;
    claims.retain(|_, claim| matches!(verdicts.of(*claim).next(), Some(RowVerdict::Proven { .. })));
    Ok(claims.into_keys().collect())
}

/// How `form` promises something else than what its name stands for in `stored`.
fn changes(
    stored: &Program,
    program: &Program,
    form: &Admitted,
    same: &BTreeSet<Pair>,
) -> Vec<Failure> {
    let (env, printer) = (&program.env, program.printer());
    let old = stored.names.get(&form.naming.name).filter(|(_, naming)| !naming.lemma);
    if form.naming.lemma {
        let shed = || Failure::new("signature", None, "it would become a lemma".to_owned());
        return Vec::from_iter(old.map(|_| shed()));
    }
    let was = old.map(|(hash, naming)| promises(program, hash, naming)).unwrap_or_default();
    let now = promises(program, form.hash, &form.naming);

    let signature = |hash| signature(env, hash);
    let spelt = |hash, naming: &Naming| {
        let plain = Naming { tyvar_names: Vec::new(), ..naming.clone() };
        signature(hash).map_or("a datatype".to_owned(), |(_, ty)| printer.named(&plain).ty(ty))
    };
    let mut failures = Vec::from_iter(old.and_then(|(hash, naming)| match env.get(&hash) {
        Some(Def::Data(_)) if hash != form.hash || naming.ctor_names != form.naming.ctor_names => {
            Some(Failure::new("signature", None, "the datatype changed".to_owned()))
        }
        _ if signature(hash) != signature(form.hash)
            || !naming.references.is_empty()
                && spelt(hash, naming) != spelt(form.hash, &form.naming) =>
        {
            let message = format!(
                "its signature was {}, and would be {}",
                spelt(hash, naming),
                spelt(form.hash, &form.naming)
            );
            Some(Failure::new("signature", None, message))
        }
        _ => None,
    }));
    let about = |kind, name: &str, how: &str| {
        Failure::new(kind, Some(name), format!("property {name} {how}"))
    };
    for (name, old) in &was {
        failures.extend(match now.get(name).map(|new| swapped(env, old, new)) {
            None => Some(about("property-dropped", name, "is dropped")),
            Some(None) => Some(about("property-changed", name, "says something else")),
            Some(Some(pairs)) => pairs.iter().find(|pair| !same.contains(pair)).map(|(_, new)| {
                let how = format!(
                    "mentions {}, which is not shown to compute what it did",
                    program.names.name(new)
                );
                about("property-changed", name, &how)
            }),
        });
    }
    let added = now.iter().filter(|(name, _)| !was.contains_key(*name));
    failures.extend(added.map(|(name, _)| about("property-added", name, "is new")));
    failures
}

type Broken<'a> = HashMap<(Hash, &'a String), Vec<Failure>>;

/// The properties that each of `forms`, whose specs are unchanged, keeps less well than before.
fn broken<'a>(
    stored: &Program,
    scratch: &Scratch,
    forms: &[&'a Admitted],
    job: &Job,
) -> Result<Broken<'a>> {
    let program = &scratch.program;
    let replaced = |form: &&'a Admitted| {
        let old = stored.names.get(&form.naming.name);
        // A lemma stands in for its own past, so that only being false can break it.
        let own = (form.hash, &form.naming);
        match old {
            Some((hash, _)) if hash == form.hash => None,
            _ if form.naming.lemma => Some((*form, own)),
            _ => Some((*form, old.filter(|(_, naming)| !naming.lemma)?)),
        }
    };
    let pairs: Vec<_> = forms.iter().filter_map(replaced).collect();
    let prove = |context, hashes: Vec<Hash>| scratch.prove_in(context, &hashes, job);
    let now = prove(program, pairs.iter().map(|(form, _)| form.hash).collect())?;

    // What the old body showed is established again, since the store's word for it is only a hint.
    let is_open =
        |hash| now.of(hash).any(|verdict| matches!(verdict, RowVerdict::NoVerdict { .. }));
    let doubtful = || pairs.iter().filter(|(form, _)| is_open(form.hash));
    let before = prove(stored, doubtful().map(|(_, (old, _))| *old).collect())?;
    let both = doubtful().flat_map(|(form, (old, _))| [form.hash, *old]);
    let tests = testing::test(program, both, job);
    if !job.may_run(job.deadline) {
        return Err(Error::Interrupted);
    }

    let mut broken = Broken::new();
    for (form, (old, old_naming)) in pairs {
        for (index, verdict) in now.of(form.hash).enumerate() {
            let name = form.naming.prop_name(index);
            let old_index = (0..program.props(old).len())
                .find(|index| old_naming.prop_name(*index) == name)
                .unwrap_or(index);
            let was = before.of(old).nth(old_index);
            if let Some(detail) =
                [Some(verdict), was].into_iter().flatten().find_map(solver_failure)
            {
                return Err(Error::Refused(format!("the solver failed on {name}: {detail}")));
            }
            let tested = |hash, index: usize| {
                tests.get(&hash).map(|tests: &Vec<Tested>| &tests[index].outcome)
            };
            let verdict = match tested(form.hash, index) {
                Some(Outcome::Falsified(values)) => &scratch.refuted(form.hash, index, values),
                _ => verdict,
            };
            let (kind, how, inputs) = match verdict {
                RowVerdict::Proven { .. } => continue,
                RowVerdict::Refuted { inputs, .. } => {
                    ("property-false", "is false".to_owned(), Some(inputs))
                }
                RowVerdict::NoVerdict { detail, inputs, .. } => {
                    let inputs = Some(inputs).filter(|inputs| !inputs.is_empty());
                    let passes = |hash, index| tested(hash, index) == Some(&Outcome::Passed);
                    if matches!(was, Some(RowVerdict::Proven { .. })) {
                        (
                            "proof-lost",
                            format!("was proven, and now has no verdict: {detail}"),
                            inputs,
                        )
                    } else if passes(old, old_index) && !passes(form.hash, index) {
                        (
                            "property-indeterminate",
                            "passed its tests, and now a case gives no value".to_owned(),
                            inputs,
                        )
                    } else {
                        continue;
                    }
                }
            };
            let failure = Failure::new(kind, Some(&name), format!("property {name} {how}"));
            let failures = broken.entry((form.hash, &form.naming.name)).or_default();
            failures.push(Failure { counterexample: inputs.cloned(), ..failure });
        }
    }
    Ok(broken)
}

fn solver_failure(verdict: &RowVerdict) -> Option<&String> {
    if let RowVerdict::NoVerdict { reason: "aborted", detail, .. } = verdict {
        Some(detail)
    } else {
        None
    }
}

impl Kept {
    fn rows(&self) -> impl Iterator<Item = (&put::Row, &[Failure])> {
        let failures = self.failures.iter().map(Vec::as_slice).chain(std::iter::repeat(&[][..]));
        self.put.rows.iter().zip(failures)
    }

    pub fn blocked(&self) -> impl Iterator<Item = (&put::Row, &[Failure])> {
        self.rows().filter(|(row, _)| row.status == "blocked")
    }
}

impl Serialize for Kept {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Row<'a> {
            #[serde(flatten)]
            row: &'a put::Row,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            failures: &'a [Failure],
        }
        serializer.collect_seq(self.rows().map(|(row, failures)| Row { row, failures }))
    }
}
