//! The start of a written proof: the induction that the search got furthest with, and its cases.

use oath_kernel::lang::Ty;
use oath_prover::PropertyId;
use oath_syntax::{Constructor, Naming};

use crate::{
    explaining::{Kind, Why},
    program::{Program, binder_names},
    proving::RowVerdict,
};

/// A `proof` form for an open property, if it has a variable to take apart.
pub fn of(program: &Program, naming: &Naming, id: PropertyId, why: &Why) -> Option<String> {
    let RowVerdict::NoVerdict { stuck, .. } = &why.row.verdict else { return None };
    if naming.lemma
        || !matches!(why.diagnosis.kind, Kind::MissingLemma | Kind::OpenDependency | Kind::Budget)
    {
        return None;
    }
    let prop = &program.props(id.definition)[id.index];
    let mut taken = binder_names(naming, id.index, prop);
    let is_split = |name: &String| stuck.iter().flat_map(|it| &it.case).any(|it| it.name == *name);
    let data = taken.iter().zip(&prop.binders).filter_map(|(name, ty)| match ty {
        Ty::Data(hash, _) => Some((name.clone(), *hash)),
        _ => None,
    });
    let (binder, hash) = data.min_by_key(|(name, _)| !is_split(name))?;
    let own = taken.len();
    let mut form = format!("(proof {}\n  (induct {binder})", why.row.name());
    for (index, fields) in (0..).zip(&program.env.data(&hash)?.ctors) {
        let mut pattern = program.names.constructor_name(Constructor { hash, index });
        let mut namings = std::iter::once(naming).chain(program.names.iter().map(|(_, it)| it));
        let usual = namings.find_map(|naming| naming.field_names.get(&pattern));
        taken.truncate(own);
        for at in 0..fields.len() {
            let stem =
                usual.and_then(|names| names.get(at)).filter(|it| *it != "_").map_or("v", |it| it);
            let mut names =
                std::iter::once(stem.to_owned()).chain((2..).map(|it| format!("{stem}{it}")));
            taken.push(names.find(|name| !taken.contains(name))?);
        }
        taken[own..].iter().for_each(|field| pattern.extend([" ", field]));
        form += &format!("\n  (case ({pattern}))");
    }
    Some(form + ")")
}
