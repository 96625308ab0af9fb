//! Finds the proofs that a reply loses, and the rules that it breaks.

use std::collections::BTreeSet;

use oath_check::{Property, Ruling};

use super::{
    report::Reason,
    version::{Standing, Version},
};

/// Whatever stands worse in `new` than in `old`.
pub fn between(old: &Version, new: &Version) -> Vec<Reason> {
    let mut found = Vec::from_iter(new.survey().properties().filter_map(|it| worse(it, old, new)));
    let known = BTreeSet::from_iter(broken(old).map(|ruling| identity(ruling, old)));
    let news = broken(new).filter(|ruling| !known.contains(&identity(ruling, new)));
    found.extend(news.map(|Ruling { kind, rule, message, path, .. }| {
        let path = Vec::from_iter((!path.is_empty()).then(|| path.join(" → ")));
        Reason::new("rule", format!("it breaks the {kind} {rule}: {message}")).with(&path)
    }));
    found
}

fn worse(property: &Property, old: &Version, new: &Version) -> Option<Reason> {
    use Standing::*;
    let (id, was) = (&property.id, old.standing_of(property));
    let (kind, how) = match (was, new.standing(id)) {
        (_, Unchecked) => ("unchecked", "makes the solver fail"),
        (Some(Proven), Proven) if has_other_steps(property, old, new) => {
            ("proof-lost", "is proven already, so its steps must stay as they are")
        }
        (was, now) if was == Some(now) => return None,
        (_, Refuted) => ("property-false", "is false"),
        (_, Raises) => ("raises", "raises an error"),
        // It is left out, as any lemma that proves nothing.
        (None, Vacuous) if new.survey().is_lemma(id) => return None,
        (_, Vacuous) => ("vacuous", "is vacuous: no input passes its guard"),
        (Some(Proven), Open) => ("proof-lost", "was proven, and has no verdict"),
        (_, Proven | Open) => return None,
    };
    Some(Reason::new(kind, format!("{id} {how}")).with(&new.evidence(id)))
}

/// A recorded proof replays whatever the steps say, so wrong ones would show only after an edit.
fn has_other_steps(property: &Property, old: &Version, new: &Version) -> bool {
    let id = &property.id;
    let [was, now] = [old, new].map(|version| {
        let steps = version.program().names.scripts().get(&id.definition);
        steps.and_then(|own| own.get(&id.property)).map(|script| script.meaning())
    });
    was != now && old.survey().property(id).is_some_and(|it| it.target == property.target)
}

fn broken(version: &Version) -> impl Iterator<Item = &Ruling> {
    use oath_check::Standing::{Unresolved, Violated};
    version.report.law.iter().filter(|ruling| matches!(ruling.status, Violated | Unresolved))
}

/// What tells one breach from another. One that was there before may change its figures or its
/// verdict, since a reply that mends a part of it is progress.
fn identity<'a>(ruling: &'a Ruling, version: &Version) -> (&'a str, &'a str, String) {
    let Ruling { kind, rule, message, path, .. } = ruling;
    let first = message.split(' ').next().unwrap_or_default();
    let which = match &**kind {
        "contract" => String::new(),
        "zone" if version.survey().properties().any(|it| it.id.to_string() == first) => {
            first.into()
        }
        "zone" => {
            let is_figure = |word: &&str| word.parse::<usize>().is_ok();
            Vec::from_iter(message.split(' ').filter(|word| !is_figure(word))).join(" ")
        }
        _ => format!("{message} {path:?}"),
    };
    (kind, rule, which)
}
