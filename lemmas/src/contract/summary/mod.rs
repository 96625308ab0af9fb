//! Summaries: what one observer makes of one call, in terms of observers of that call's arguments.
//!
//! A summary speaks of one function at a time, and of no model. So it is found once for a search,
//! and its proof is one induction that needs only the summaries of what the function calls.

mod formulas;
mod numbers;
mod objects;
mod probes;
mod sheet;
mod words;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Sort};

pub(crate) use probes::{Filler, Probes};

use super::bits::Bits;
use super::clause::{self, Clause, Conclusion};
use super::table::Table;
use super::{Contract, Sighting, is_truism};
use crate::conjecture::Explorer;
use crate::invent::Inventions;
use crate::terms::{
    callee, changes, claim_of, contains, distinct, is_recursive, negation, operands, var_index,
    variables,
};
use crate::tuning::TUNING;
use sheet::Sheet;

/// How hard a summary is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Wording {
    /// In the program's own observers.
    Own,
    /// With invented observers too, and among all small terms.
    Invented,
}

impl Explorer {
    /// The summaries of `topic`. Its first term is what is asked about, and for a formula, what is
    /// to be shown. Any second term is one that each summary must use.
    pub fn summaries(
        &mut self,
        topic: &Sighting,
        wording: Wording,
        inventions: &Inventions,
    ) -> Vec<Contract> {
        let table = (topic.subject.scope() > 0)
            .then(|| self.samples.take(&mut self.tester, &topic.subject));
        let Some(mut table) = table.flatten() else { return Vec::new() };
        let (terms, actuals) = table.adopt(&mut self.tester, topic);
        let key = (terms, wording);
        let refuted = table.summaries.get(&key).into_iter().flatten().find_map(|law| {
            Some((
                law.formula.clone(),
                self.tester.counterexample(&claim_of(&law.formula))?.to_vec(),
            ))
        });
        if let Some((formula, values)) = refuted {
            table.recant(&mut self.tester, &formula, &values);
            table.summaries.retain(|(terms, _), _| *terms != key.0);
        }
        if !table.summaries.contains_key(&key) {
            let plainer = table.summaries.get(&(key.0.clone(), Wording::Own));
            let is_settled = plainer.is_some_and(|found| found.iter().any(|law| law.is_exact));
            let found = match is_settled {
                true => Vec::new(),
                false => self.summarise(&mut table, &key.0, wording, inventions),
            };
            table.summaries.insert(key.clone(), found);
        }
        let found = table.summaries[&key].iter();
        let found = found
            .filter_map(|law| {
                let contract = Contract::new(&law.formula, &topic.subject, &actuals, law.weight)?;
                Some(Contract { is_exact: law.is_exact, ..contract })
            })
            .collect();
        self.samples.put_back(table);
        found
    }

    fn summarise(
        &mut self,
        table: &mut Table,
        terms: &[Expr],
        wording: Wording,
        inventions: &Inventions,
    ) -> Vec<Summary> {
        let target = negation(&terms[0]).unwrap_or(&terms[0]);
        if let Some(premise) = terms.get(1).filter(|term| term.sort() == Sort::bool()) {
            table.meet(&mut self.tester, premise);
        }
        let (subject, mut found): (_, Vec<Summary>) = (table.subject.clone(), Vec::new());
        // A counterexample to one guess joins the table, and improves the next ones.
        for _ in 0..TUNING.contract_rounds {
            let mut sheet = Sheet::new(self, table, terms, wording, inventions);
            match target.sort() {
                sort if sort == Sort::bool() => sheet.formulas(&terms[0]),
                sort if sort == Sort::int() => sheet.numbers(),
                _ => sheet.objects(),
            }
            let clauses = sheet.clauses();
            let (mut refuted, mut kept): (_, Vec<Clause>) = (0, Vec::new());
            for clause in clauses {
                let formula = clause.formula();
                let is_known = found.iter().any(|known| known.formula == formula);
                let is_stronger = |known: &Clause| {
                    let is_same = known.conclusion == clause.conclusion;
                    known.is_as_wide_as(&clause)
                        && (is_same || known.is_definition(target, &subject))
                };
                if found.len() == TUNING.summaries_per_topic || refuted == TUNING.contracts_per_call
                {
                    break;
                } else if is_truism(&clause) || kept.iter().any(is_stronger) {
                    continue;
                } else if !is_known && !table.withstands(&mut self.tester, &formula, &clause) {
                    refuted += 1;
                    continue;
                }
                let is_exact = clause.premises.is_empty() && clause.is_definition(target, &subject);
                found.extend((!is_known).then_some(Summary {
                    formula,
                    weight: clause.weight,
                    is_exact,
                }));
                let is_enough = clause.is_definition(target, &subject)
                    && target.sort() != Sort::bool()
                    && !table.traced.is_empty()
                    && table.traced.is_within(clause.seeds[0])
                    && !target.sort().ctors().is_empty();
                if is_exact || is_enough {
                    return found;
                }
                kept.push(clause);
            }
            if refuted == 0 {
                break;
            }
        }
        found
    }
}

/// A fact over the variables of a table.
pub(super) struct Summary {
    formula: Expr,
    weight: i32,
    /// Whether it leaves nothing more to say of its topic.
    is_exact: bool,
}

impl Sheet<'_> {
    /// The conclusions, each under the plainest premises that make it hold.
    fn clauses(self) -> Vec<Clause> {
        let Sheet {
            explorer, table, mut literals, mut conclusions, target, companion, within, ..
        } = self;
        let machine = &mut explorer.tester.machine;
        literals.sort_by_key(|literal| literal.weight);
        let mut seen = rustc_hash::FxHashSet::default();
        literals.retain(|literal| !literal.rows.is_empty() && seen.insert(literal.rows));
        conclusions.sort_by_key(|conclusion| conclusion.weight);
        let is_premise = companion.as_ref().is_some_and(|term| term.sort() == Sort::bool());
        if let Some(number) = companion.as_ref().filter(|_| !is_premise) {
            conclusions.retain(|conclusion| contains(&conclusion.formula, number));
        }
        let is_data = !target.sort().ctors().is_empty();
        let heaviest = TUNING.heaviest_summary - 8 * i32::from(companion.is_some() || is_data);
        // That an observer finds nothing in one place says little of what it finds in another.
        let is_circular =
            |premise: &Expr| premise.subterms().iter().any(|part| part.op() == target.op());
        literals.retain(|literal| !is_data || !is_circular(&literal.formula));
        let deep = table.deep_rows(machine);
        let own: Vec<usize> = variables(&target).iter().filter_map(var_index).collect();
        let mut clauses = Vec::new();
        for Conclusion { formula, good, bad, weight } in conclusions {
            let narrowed =
                Conclusion { formula, good: good.and(within), bad: bad.and(within), weight };
            for mut clause in clause::mine(&literals, &[narrowed], &mut machine.work) {
                let needed = |premise: &Expr| literals.iter().find(|own| own.formula == *premise);
                let otherwise = clause.premises.iter().filter_map(needed);
                let otherwise = otherwise.fold(bad, |rows, literal| rows.and(literal.rows));
                // What holds only of the smallest arguments is for unfolding to show.
                let is_deep = clause.seeds[0].and(deep).len() >= TUNING.least_support;
                let decides = |premise: &Expr| {
                    contains(&clause.conclusion, negation(premise).unwrap_or(premise))
                };
                let is_varied = |variable: &usize| {
                    let count = |rows: Bits| {
                        distinct(rows.spread(40).map(|row| table.rows[row][*variable])).len()
                    };
                    let sort = table.sorts[*variable];
                    // Adding nothing to each item is a law, where taking none of them is not.
                    let is_unit = is_data
                        && sort == Sort::int()
                        && operands(&clause.conclusion, Prim::Eq)
                            .is_some_and(|it| var_index(it.1).is_some())
                        && clause.premises.len() == 1
                        && callee(&table.subject).is_some_and(|fun| {
                            let own = |at: usize| {
                                contains(&table.subject.args()[at], &Expr::var(*variable, sort))
                            };
                            (0..fun.params().len()).any(|at| own(at) && !changes(fun, at))
                        });
                    count(clause.seeds[0]) > 1
                        || is_unit
                        || (sort != Sort::int() && !is_recursive(sort))
                };
                if is_deep
                    && own.iter().all(is_varied)
                    && !clause.premises.iter().any(decides)
                    && !(is_premise && otherwise.is_empty())
                {
                    clause.premises.extend(companion.clone().filter(|_| is_premise));
                    clauses.push(clause);
                }
            }
        }
        clauses.retain(|clause| clause.weight <= heaviest);
        clauses.sort_by_key(|clause| clause.weight);
        clauses
    }
}
