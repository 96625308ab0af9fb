//! The named definitions that rest on one.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};

use oath_kernel::lang::Hash;
use serde::Serialize;

use crate::{codebase::Codebase, error::Result, job::Job};

#[derive(Debug, Serialize)]
pub struct Dependents {
    format: &'static str,
    pub name: String,
    pub hash: String,
    pub dependents: Vec<Dependent>,
}

#[derive(Debug, Serialize)]
pub struct Dependent {
    pub name: String,
    pub hash: String,
    pub guarantee: String,
    /// For one that does not use it directly, the next definition on a shortest way to it.
    pub through: Option<String>,
    /// Whether what it uses is an earlier definition of the name.
    pub outdated: bool,
}

pub fn dependents(job: &Job, name: &str, transitive: bool) -> Result<Dependents> {
    let codebase = &Codebase::current(job)?;

    codebase.require_whole()?;
    let program = &codebase.program;
    let (target, _) = codebase.lookup(name)?;
    let mut users: BTreeMap<Hash, Vec<Hash>> = BTreeMap::new();
    for user in program.closure(program.names.iter().map(|(hash, _)| hash)) {
        let used = program.env.get(&user).into_iter().flat_map(|def| def.dependencies());
        used.for_each(|used| users.entry(used).or_default().push(user));
    }

    // After an edit nothing uses the new hash yet, and the users of the old ones are what matters.
    let was_named = |hash: &&Hash| {
        **hash != target
            && program.names.aliases(hash).next().is_none()
            && program.names.name(hash) == name
    };
    let roots: HashSet<_> = users.keys().filter(was_named).copied().chain([target]).collect();
    let mut queue: VecDeque<_> = users.keys().filter(was_named).map(|hash| (*hash, true)).collect();
    queue.push_front((target, false));
    let mut found = HashMap::new();
    while let Some((used, outdated)) = queue.pop_front() {
        for &user in users.get(&used).into_iter().flatten() {
            if !roots.contains(&user) && !found.contains_key(&user) {
                found.insert(user, ((!roots.contains(&used)).then_some(used), outdated));
                queue.extend(transitive.then_some((user, outdated)));
            }
        }
    }

    codebase.derive_standings(found.keys().copied());
    let dependents = program.names.iter().filter_map(|(hash, naming)| {
        let (through, outdated) = *found.get(&hash)?;
        let is_data = program.env.data(&hash).is_some();
        Some(Dependent {
            name: naming.name.clone(),
            hash: hash.to_string(),
            guarantee: if is_data {
                "datatype".to_owned()
            } else {
                codebase.guarantee(hash, naming)
            },
            through: through.map(|hash| program.names.name(&hash)),
            outdated,
        })
    });
    Ok(Dependents {
        format: "oath-dependents/1",
        name: name.to_owned(),
        hash: target.to_string(),
        dependents: dependents.collect(),
    })
}
