//! Summaries of a predicate: when exactly it holds, or what is enough for it.

use oath_kernel::lang::Prim;
use oath_kernel::logic::Expr;

use super::super::bits::Bits;
use super::super::clause::Conclusion;
use super::sheet::{Fact, Sheet};
use crate::terms::{conjuncts, operands, variables};
use crate::tuning::TUNING;

const MOST_PAIRED: usize = 36;
const HEAVIEST_PAIRED: i32 = 5;
const MOST_PARTS: usize = 4;

impl Sheet<'_> {
    /// Proposes conclusions that give `wanted`, which is the target or its negation.
    pub(super) fn formulas(&mut self, wanted: &Expr) {
        let (target, wanted) = (self.fact(&self.target.clone(), 0), self.fact(wanted, 0));
        // An invariant is kept far more often than it is regained.
        let own = variables(&self.table.subject);
        let is_invariant = self.target != self.table.subject
            && variables(&self.target).iter().all(|variable| own.contains(variable));
        let mut exact = Vec::new();
        for rows in if self.companion.is_none() { self.situations() } else { Vec::new() } {
            let all = self.conjunction(&target, rows);
            let any = self.conjunction(&target.negated(), rows).map(|none| opposite(&none));
            exact.extend(all.into_iter().chain(any).min_by_key(|found| found.weight));
        }
        for other in exact {
            let agreeing = |same: bool| {
                let (yes, no) = if same { (other.yes, other.no) } else { (other.no, other.yes) };
                target.yes.and(yes).or(target.no.and(no))
            };
            let (formula, bad) = match (is_invariant, wanted.formula == target.formula) {
                (false, _) => (target.formula.equals(&other.formula), agreeing(false)),
                (true, true) => (other.formula.implies(&target.formula), other.yes.and(target.no)),
                (true, false) => (target.formula.implies(&other.formula), target.yes.and(other.no)),
            };
            let (good, weight) = (agreeing(true), other.weight / 2);
            self.conclusions.push(Conclusion { formula, good, bad, weight });
        }
        if self.conclusions.iter().all(|found| !found.bad.is_empty()) {
            self.conclusions.push(wanted.conclusion(6));
        }
    }

    /// A few facts, or pairs of which one holds, that all hold on `rows` exactly where `target` does.
    fn conjunction(&mut self, target: &Fact, rows: Bits) -> Option<Fact> {
        let (yes, mut left) = (target.yes.and(rows), target.no.and(rows));
        if yes.len().min(left.len()) < TUNING.least_support {
            return None;
        }
        let mut all: Vec<Fact> =
            self.facts.iter().flat_map(|fact| [fact.clone(), fact.negated()]).collect();
        all.sort_by_key(|fact| fact.weight);
        let (mut needed, mut others): (Vec<Fact>, Vec<Fact>) =
            all.into_iter().partition(|fact| yes.and(fact.no).is_empty());
        others.retain(|fact| fact.weight <= HEAVIEST_PAIRED);
        others.truncate(MOST_PAIRED);
        self.explorer.tester.machine.work += others.len().pow(2) as u64 / 2;
        for (at, a) in others.iter().enumerate() {
            for b in others[..at].iter().filter(|b| yes.and(a.no).and(b.no).is_empty()) {
                let (formula, weight) = (b.formula.or(&a.formula), a.weight + b.weight + 4);
                needed.push(Fact { formula, weight, yes: a.yes.or(b.yes), no: a.no.and(b.no) });
            }
        }
        let mut chosen: Vec<&Fact> = Vec::new();
        while !left.is_empty() && chosen.len() <= MOST_PARTS {
            let gain = |fact: &&Fact| left.and(fact.no).len() as i32 * 1000 / (fact.weight + 8);
            let best = needed.iter().rev().max_by_key(gain).filter(|best| gain(best) > 0)?;
            left = left.without(best.no);
            chosen.push(best);
        }
        for at in (0..chosen.len()).rev() {
            let others = chosen.iter().enumerate().filter(|(other, _)| *other != at);
            let open = others.fold(target.no.and(rows), |open, (_, fact)| open.without(fact.no));
            if open.is_empty() {
                chosen.remove(at);
            }
        }
        let join = |a: Fact, b: Fact| Fact {
            formula: a.formula.and(&b.formula),
            weight: a.weight + b.weight + 2,
            yes: a.yes.and(b.yes),
            no: a.no.or(b.no),
        };
        let is_exact = left.is_empty() && chosen.len() <= MOST_PARTS;
        chosen.into_iter().cloned().reduce(join).filter(|_| is_exact)
    }
}

/// The negation of a conjunction, as a disjunction.
fn opposite(fact: &Fact) -> Fact {
    let denied = |part: &Expr| match operands(part, Prim::Or) {
        Some((a, b)) => a.negated().and(&b.negated()),
        None => part.negated(),
    };
    let parts = conjuncts(&fact.formula);
    let formula = parts.iter().map(denied).fold(Expr::bool(false), |any, part| any.or(&part));
    Fact { formula, ..fact.negated() }
}
