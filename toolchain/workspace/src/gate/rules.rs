//! Holds today's rules to those of the lock and of the base.

use std::{collections::BTreeMap, path::Path};

use oath_check::{Breach, Gate, Ruling, Standing, lock::Acceptances};
use oath_law::{Law, Loosened};

use crate::paths::portable;

/// A broken ruling for each rule of `file` that is gone or may mean less, and is not accepted.
pub fn loosened(
    law: &Law,
    file: &Path,
    recorded: &BTreeMap<String, String>,
    gate: &Gate,
    accepted: &mut Acceptances,
) -> Vec<Ruling> {
    accepted.retain(|(key, breach), known| {
        *breach != Breach::Rule || known.state == Law::state(recorded, key)
    });
    let earlier = [gate.lock].into_iter().chain(gate.base.filter(|it| it.rules != gate.lock.rules));
    let found = earlier.flat_map(|lock| law.loosened(lock, gate.survey));
    let found = BTreeMap::from_iter(found.map(|rule| (rule.key.clone(), rule)));
    let mut rulings = Vec::new();
    for Loosened { key, message, was } in found.into_values() {
        let state = Law::state(recorded, &key);
        if !gate.excuses(accepted, (key.clone(), Breach::Rule), state, was.clone()) {
            rulings.push(Ruling {
                kind: "rule".to_owned(),
                rule: key,
                status: Standing::Violated,
                message: message + &was.map(|was| format!("; was: {was}")).unwrap_or_default(),
                path: Vec::new(),
                file: Some(portable(&file.to_string_lossy()).trim_start_matches("./").to_owned()),
                line: None,
            });
        }
    }
    rulings
}
