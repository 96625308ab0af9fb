//! Everything that one entry point rests on.

use std::collections::BTreeSet;

use oath_check::{Row, Ruling, Standing};
use oath_kernel::lang::Hash;
use serde::Serialize;

use crate::{Facts, Law, Result, Zone, assumptions::Assumed, groups::Members, rows_of};

/// What a caller of one function trusts.
#[derive(Debug, Serialize)]
pub struct Ledger {
    /// The entry point, and then the others by name.
    pub functions: Vec<Account>,
    /// The capabilities that it may use.
    pub capabilities: Vec<String>,
    /// What the project assumes of any of those capabilities.
    pub assumptions: Vec<Assumed>,
    /// The nearest call that could go anywhere.
    pub unresolved: Option<String>,
    /// The exceptions and waivers that cover any of the functions.
    pub waivers: Vec<Ruling>,
}

/// One function's obligations.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Account {
    pub name: String,
    pub hash: String,
    pub zone: Zone,
    /// Whether it may be called. If not, a proof uses one of its properties.
    pub called: bool,
    pub terminates: bool,
    pub properties: Vec<Row>,
}

impl Law<'_> {
    /// `entry` and the nodes that it reaches, by calls alone or also by lemmas.
    fn beneath(&self, entry: usize, rows: &[Row]) -> Members {
        let (mut reached, mut pending) = (Members::new(), vec![entry]);
        while let Some(node) = pending.pop() {
            if reached.insert(node) {
                pending.extend(&self.graph.edges[node]);
                let name = self.graph.name(node);
                let lemmas = rows_of(rows, &name).flat_map(|row| &row.lemmas);
                pending.extend(lemmas.filter_map(|(owner, _)| self.graph.function(owner)));
            }
        }
        reached
    }

    /// The functions of which [`Self::ledger`] wants to know whether they terminate.
    pub fn ledger_needs(&self, entry: &str, rows: &[Row]) -> Result<BTreeSet<Hash>> {
        let nodes = self.beneath(self.function(entry)?, rows).into_iter();
        Ok(nodes.filter_map(|node| Some(self.graph.functions.get(node)?.1.hash)).collect())
    }

    /// The ledger of the function `entry`, given the rows of a whole check.
    pub fn ledger(&self, entry: &str, rows: &[Row], facts: &Facts) -> Result<Ledger> {
        let (graph, entry) = (&self.graph, self.function(entry)?);
        let (called, mut all) = (self.beneath(entry, &[]), self.beneath(entry, rows));
        let account = |node: &usize| {
            let (name, def) = *graph.functions.get(*node)?;
            Some(Account {
                name: name.to_owned(),
                hash: def.hash.to_string(),
                zone: self.zones[*node],
                called: called.contains(node),
                terminates: facts.get(&def.hash).is_some_and(|fact| fact.terminates),
                properties: rows_of(rows, name).cloned().collect(),
            })
        };
        let order = [&entry].into_iter().chain(all.iter().filter(|node| **node != entry));
        let functions: Vec<_> = order.filter_map(account).collect();
        let exceptions =
            functions.iter().flat_map(|account| self.judge_footing(&account.name, rows));
        let exceptions = exceptions.filter(|ruling| ruling.status == Standing::Waived);
        let capabilities = called.range(graph.functions.len()..);
        let capabilities = Vec::from_iter(
            capabilities.map(|node| graph.capabilities[node - graph.functions.len()].to_owned()),
        );
        let assumptions = self.assumptions.iter();
        let assumptions = Vec::from_iter(
            assumptions.filter(|it| capabilities.iter().any(|used| it.capabilities.contains(used))),
        );
        all.extend(assumptions.iter().map(|assumption| assumption.node));
        Ok(Ledger {
            waivers: exceptions.chain(self.waivers_on(&all, rows, facts)).collect(),
            capabilities,
            assumptions: assumptions.iter().map(|it| self.standing(it)).collect(),
            unresolved: self.unresolved_from(entry),
            functions,
        })
    }
}
