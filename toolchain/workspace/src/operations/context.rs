//! What an author needs to build on some definitions, without any body.

use std::collections::{BTreeSet, VecDeque};

use oath_kernel::lang::{Def, Func, Hash, Ty};
use oath_syntax::Naming;
use serde::Serialize;

use super::{ls::Mutants, put::describe_confinement};
use crate::{codebase::Codebase, error::Result, job::Job};

#[derive(Debug, Serialize)]
pub struct Context {
    format: &'static str,
    pub definitions: Vec<Section>,
    /// The names that the budget left out.
    pub omitted: Vec<String>,
    pub tokens: usize,
    pub context_hash: String,
}

#[derive(Debug, Serialize)]
pub struct Section {
    pub name: String,
    pub hash: String,
    pub text: String,
}

pub fn context(job: &Job, names: &[String], budget: Option<usize>) -> Result<Context> {
    let codebase = &Codebase::current(job)?;

    let program = &codebase.program;
    let (mut seen, mut queue) = (BTreeSet::new(), VecDeque::new());
    for name in names {
        let (hash, naming) = codebase.lookup(name)?;
        queue.extend(seen.insert(hash).then(|| (hash, naming.clone())));
    }
    codebase.derive_standings(program.closure(seen.iter().copied()));
    let (mut definitions, mut omitted, mut tokens) = (Vec::<Section>::new(), Vec::new(), 0);
    while let Some((hash, naming)) = queue.pop_front() {
        let def = program.env.get(&hash).expect("an object is loaded with its dependencies");
        let unseen = def.dependencies().into_iter().filter(|hash| seen.insert(*hash));
        queue.extend(unseen.map(|hash| (hash, program.naming(hash))));
        let text = section(codebase, hash, def, &naming);
        let cost = text.len() / 4 + 1;
        if budget.is_some_and(|budget| tokens + cost > budget) {
            omitted.push(naming.name);
        } else {
            tokens += cost;
            definitions.push(Section { name: naming.name, hash: hash.to_string(), text });
        }
    }
    let mut served: Vec<_> = definitions.iter().map(|section| &*section.hash).collect();
    served.sort_unstable();
    let context_hash = Hash::of(served.join("\n").as_bytes()).to_string();
    Ok(Context { format: "oath-context/1", definitions, omitted, tokens, context_hash })
}

fn section(codebase: &Codebase, hash: Hash, def: &Def, naming: &Naming) -> String {
    let program = &codebase.program;
    let mut facts = vec![hash.short()];
    if program.names.hash(&naming.name) != Some(hash) {
        facts.push("superseded: its name now means something else".to_owned());
    }
    let (Def::Func(func), meta) = (def, codebase.metas.get(&hash)) else {
        return format!("; {}\n{}\n", facts.join("; "), program.printer().def(def, naming));
    };
    let standing = codebase.standing(hash);
    if let Some(meta) = meta {
        facts.push(standing.describe(naming));
        facts.push(format!("termination: {}", standing.termination()));
        facts.push(describe_confinement(&naming.param_names, standing.confinement()));
        facts.extend(Mutants::of(meta).map(|mutants| mutants.to_string()));
    }
    facts.retain(|fact| !fact.is_empty());
    let mut text = format!("; {}\n{}\n", facts.join("; "), signature(codebase, func, naming));
    let printer = program.printer().inside(&hash).named(naming);
    for (index, prop) in func.props.iter().enumerate() {
        let binders = naming.binder_names.get(index).map_or(&[][..], Vec::as_slice);
        let status = standing.status(index).name();
        let vacuous = if standing.is_vacuous(index) { ", but vacuous" } else { "" };
        let says = printer.prop(&naming.prop_name(index), prop, binders);
        text += &format!("  {says}  ; {status}{vacuous}\n");
    }
    text
}

/// The head of the `defn`, with an ellipsis for the body.
fn signature(codebase: &Codebase, func: &Func, naming: &Naming) -> String {
    let printer = codebase.program.printer().named(naming);
    let type_params: Vec<_> =
        (0..func.type_params).map(|index| printer.ty(&Ty::Var(index))).collect();
    let (mut params, mut result) = (Vec::new(), &func.ty);
    while let (Some(name), Ty::Fun(from, to)) = (naming.param_names.get(params.len()), result) {
        params.push(format!("({name} {})", printer.ty(from)));
        result = to;
    }
    let (name, result) = (&naming.name, printer.ty(result));
    format!("(defn {name} [{}] [{}] {result} …)", type_params.join(" "), params.join(" "))
}
