//! Finds what a reply changes that only a person may.

use oath_check::{Definition, Property, promise, skeleton};
use oath_kernel::lang::Hash;
use oath_syntax::{Form, FormKind, Source, forms_of, library};

use super::{
    home::Loaded,
    report::Reason,
    scope::{Scope, subject},
    splice::BODY,
};
use crate::{program::Program, project::Project};

/// Each promise of `old` that `new` changes. `known` has every name that was taken at the start.
pub fn changed(old: &Loaded, new: &Loaded, scope: &Scope, known: &Program) -> Vec<Reason> {
    let (before, after) = (&old.project, &new.project);
    let mut found = in_words(&old.sources, &new.sources, |form| form.kind() == FormKind::Alias);
    let own = before.survey.definitions.iter().filter(|(_, definition)| !definition.library);
    for (name, was) in own.clone() {
        match after.survey.definitions.get(name) {
            Some(now) => found.extend(definition(name, [(before, was), (after, now)], scope)),
            None => found.push(Reason::new("signature", format!("{name} would be gone"))),
        }
    }
    for form in &new.definitions {
        let name = &form.naming.name;
        let is_new = before.survey.definitions.get(name).is_none_or(|was| was.library);
        if is_new && name.starts_with(library::PREFIX) {
            found.push(Reason::new("outside", format!("{name} is the standard library's name")));
        } else if is_new && known.names.hash(name).is_some_and(|hash| hash != form.hash) {
            found.push(forbidden_body(name, scope));
        }
    }
    if found.is_empty() {
        // The rest went by names, to say what changed. This goes by what the prover is given.
        let properties = own.filter(|(_, it)| !it.lemma).flat_map(|(_, it)| &it.properties);
        let moved = properties.filter(|property| !means_the_same(property, before, after));
        found.extend(moved.map(|it| {
            Reason::new("specification", format!("a function that {} mentions changes", it.id))
        }));
    }
    found.extend(new_exemptions(before, after));
    found
}

/// The promises whose words differ, among the forms that are `wanted`. It needs no text to load.
pub fn in_words(old: &[Source], new: &[Source], wanted: fn(&Form) -> bool) -> Vec<Reason> {
    let new = forms_of(new);
    let changed = |was: &Form| {
        let now = new.iter().find(|now| {
            (now.name(), now.source().name()) == (was.name(), was.source().name())
                && now.kind() != FormKind::Proof
        })?;
        let (name, [a, b]) = (was.name(), [was, now].map(Form::words));
        let (kind, what) = match was.kind() {
            FormKind::Data | FormKind::Alias if a != b => ("datatype", "the type"),
            FormKind::Func if a.get(..BODY) != b.get(..BODY) => ("signature", "the signature of"),
            FormKind::Func if a.get(BODY + 1..) != b.get(BODY + 1..) && b.len() > BODY => {
                ("property-changed", "a property of")
            }
            _ => return None,
        };
        Some(Reason::new(kind, format!("{what} {name} changes")))
    };
    forms_of(old).iter().filter(|form| wanted(form)).filter_map(changed).collect()
}

fn definition(name: &str, versions: [(&Project, &Definition); 2], scope: &Scope) -> Vec<Reason> {
    let [(before, was), (after, now)] = versions;
    if was.signature.is_none() {
        let [a, b] = [before, after].map(|project| project.program.names.reference(name));
        let changed = || Reason::new("datatype", format!("the type {name} changes"));
        return Vec::from_iter((a != b).then(changed));
    }
    let [a, b] = versions.map(|(project, it)| heading(&project.program, name, it));
    if a != b {
        let changed = Reason::new("signature", format!("the signature of {name} changes"));
        return vec![changed.with(&[format!("was: {a}"), format!("now: {b}")])];
    }
    let mut found = Vec::new();
    for old in &was.properties {
        let about = |kind, how: &str| Reason::new(kind, format!("{} {how}", old.id));
        match after.survey.property(&old.id) {
            None => found.push(about("property-dropped", "is dropped")),
            Some(new) if old.says != new.says || shape(before, old) != shape(after, new) => {
                let says = [format!("was: {}", old.says), format!("now: {}", new.says)];
                found.push(about("property-changed", "says something else").with(&says));
            }
            Some(_) => {}
        }
    }
    let added = now.properties.iter().filter(|new| before.survey.property(&new.id).is_none());
    found.extend(added.map(|new| Reason::new("property-added", format!("{} is new", new.id))));
    // Any other function may follow its callees, as long as its own text names the same ones.
    let is_edited = was.body != now.body && was.code != now.code;
    if is_edited && !was.lemma && !scope.changeable.contains(name) {
        found.push(forbidden_body(name, scope));
    }
    found
}

/// All that a caller relies on. A call in JSON goes by the parameters' names.
fn heading(program: &Program, name: &str, definition: &Definition) -> String {
    let Some(ty) = &definition.signature else { return "a datatype".to_owned() };
    if definition.lemma {
        return format!("a lemma, {ty}");
    }
    let parameters = program.names.get(name).map(|(_, naming)| naming.param_names.join(" "));
    let generic = program.env.func(&definition.hash).map_or(0, |func| func.type_params);
    let generic = if generic > 0 { format!(", generic in {generic}") } else { String::new() };
    format!("[{}] {ty}{generic}", parameters.unwrap_or_default())
}

fn forbidden_body(name: &str, scope: &Scope) -> Reason {
    match scope.specifications.get(name) {
        Some(property) => Reason::new(
            "specification",
            format!("{name} changes, and {property} is stated with it"),
        ),
        None => Reason::new("outside", format!("{name} changes, and is not this loop's to change")),
    }
}

fn shape(project: &Project, property: &Property) -> Hash {
    skeleton(&project.program.env, project.prop(property))
}

fn means_the_same(old: &Property, before: &Project, after: &Project) -> bool {
    let (env, prop) = (&before.program.env, before.prop(old));
    subject(env, prop).is_some()
        || after
            .survey
            .property(&old.id)
            .is_some_and(|new| promise(env, prop) == promise(&after.program.env, after.prop(new)))
}

/// A new function whose name fits a group's pattern can stand in for a gate that a claim requires.
fn new_exemptions(before: &Project, after: &Project) -> Vec<Reason> {
    let (Ok(old), Ok(new)) = (before.law(), after.law()) else { return Vec::new() };
    let (old, new) = (old.trusted(), new.trusted());
    let joins = |(claim, name): &(&str, String)| {
        Reason::new("rule", format!("by its name, {name} would satisfy the claim {claim}"))
    };
    new.difference(&old).map(joins).collect()
}
