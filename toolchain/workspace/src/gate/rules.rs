//! Holds today's rules to those of the lock and of the base.

use std::collections::BTreeMap;

use oath_check::{Breach, Gate, Ruling, Standing, lock::Acceptances};
use oath_law::{Law, Loosened, config};

/// A broken ruling for each rule that is gone or may mean less, and is not accepted.
pub fn loosened(
    law: &Law,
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
                file: Some(config::FILE.to_owned()),
                line: None,
            });
        }
    }
    rulings
}
