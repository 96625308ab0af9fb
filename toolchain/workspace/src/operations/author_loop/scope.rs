//! Which functions an author may give a new body.

use std::collections::{BTreeMap, BTreeSet};

use oath_kernel::lang::{Env, Hash, Prop, Term, Ty};
use oath_syntax::Naming;

use crate::{codebase::Codebase, program::Program, target::Target};

pub struct Scope {
    /// What the targets are about and all that it calls, but for specifications.
    pub changeable: BTreeSet<String>,
    /// Each function that gives a property its meaning, and one such property.
    pub specifications: BTreeMap<String, String>,
}

impl Scope {
    pub fn new(codebase: &Codebase, targets: &[Target]) -> Self {
        let (program, own) = (&codebase.program, targets[0].naming);
        let mut specifications = BTreeMap::new();
        // Nobody relies on a lemma, unless it is what is to be proven.
        let promising = program.names.iter().filter(|(_, it)| !it.lemma || it.name == own.name);
        for (hash, naming) in promising {
            for (index, prop) in program.props(hash).iter().enumerate() {
                if naming.lemma || subject(&program.env, prop).is_none() {
                    let is_new = |name: &String| !specifications.contains_key(name);
                    let found = called(program, named_in(program, naming, &prop.body), is_new);
                    let by = format!("{}.{}", naming.name, naming.prop_name(index));
                    specifications.extend(found.into_iter().map(|name| (name, by.clone())));
                }
            }
        }
        let mentioned =
            targets.iter().flat_map(|it| named_in(program, own, &it.prop(program).body));
        let roots = mentioned.chain((!own.lemma).then(|| own.name.clone())).collect();
        let mut changeable = called(program, roots, |name| !specifications.contains_key(name));
        // One loop changes either the project's sources or the store, and the library is neither.
        let is_in_sources = |name: &str| codebase.source_of(name).is_some();
        changeable.retain(|name| {
            codebase.bindings.contains_key(name) && is_in_sources(name) == is_in_sources(&own.name)
        });
        if let Some(overlay) = codebase.overlay.as_ref().filter(|_| !is_in_sources(&own.name)) {
            let used = program.closure(overlay.hashes.iter().copied());
            changeable.retain(|name| program.names.hash(name).is_none_or(|it| !used.contains(&it)));
        }
        Self { changeable, specifications }
    }
}

/// The function that a property is about, if that is not its own. As for `oath check`, it is the
/// only one that the property mentions, and no predicate.
pub fn subject(env: &Env, prop: &Prop) -> Option<Hash> {
    let mut mentioned = prop.body.subterms().filter_map(|term| match term {
        Term::Ref(hash, _) => Some(Some(*hash)),
        Term::SelfRef(_) => Some(None),
        _ => None,
    });
    let first = mentioned.next()??;
    let is_only = mentioned.all(|other| other == Some(first));
    (is_only && signature(&env.func(&first)?.ty).1 != Ty::Bool).then_some(first)
}

/// The types of a function's arguments, and that of its result.
pub fn signature(mut ty: &Ty) -> (Vec<Ty>, Ty) {
    let mut arguments = Vec::new();
    while let Ty::Fun(from, to) = ty {
        arguments.push(Ty::clone(from));
        ty = to;
    }
    (arguments, ty.clone())
}

/// What the definition with `naming` may call `hash`.
pub fn names_of(program: &Program, naming: &Naming, hash: &Hash) -> Vec<String> {
    match naming.references.to(hash) {
        [] => program.names.aliases(hash).map(|alias| alias.name.clone()).collect(),
        written => written.iter().map(|reference| reference.name.clone()).collect(),
    }
}

fn named_in(program: &Program, naming: &Naming, term: &Term) -> Vec<String> {
    let names = |term: &Term| match term {
        Term::Ref(hash, _) => names_of(program, naming, hash),
        _ => Vec::new(),
    };
    term.subterms().flat_map(names).collect()
}

/// `roots` and all that their bodies call, as far as `is_open` lets the search go.
fn called(
    program: &Program,
    mut roots: Vec<String>,
    is_open: impl Fn(&String) -> bool,
) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    while let Some(name) = roots.pop() {
        if is_open(&name)
            && let Some((hash, naming)) = program.names.get(&name)
            && let Some(func) = program.env.func(&hash)
            && found.insert(name)
        {
            roots.extend(named_in(program, naming, &func.body));
        }
    }
    found
}
