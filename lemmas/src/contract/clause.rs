//! Finds, for each conclusion, the plainest premises under which no row denies it.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};

use super::bits::Bits;
use crate::terms::{callee, contains, distinct, guards, implication, negation, operands};
use crate::tuning::TUNING;

/// A formula that the failing model makes true, or is silent on.
#[derive(Clone)]
pub struct Literal {
    pub formula: Expr,
    /// Where it is true.
    pub rows: Bits,
    pub weight: i32,
}

/// A formula about the subject that the failing model makes false, or is silent on.
pub struct Conclusion {
    pub formula: Expr,
    /// Where it is true, and where it is false.
    pub good: Bits,
    pub bad: Bits,
    pub weight: i32,
}

pub struct Clause {
    pub premises: Vec<Expr>,
    pub conclusion: Expr,
    pub weight: i32,
    /// Rows from which a counterexample might be bred: some that it is about, and some near misses.
    pub seeds: [Bits; 2],
    /// Where its conclusion is true.
    holds: Bits,
}

impl Clause {
    /// What it says, under the tests that make its fields exist.
    pub fn formula(&self) -> Expr {
        let parts = self.premises.iter().chain([&self.conclusion]);
        // A conditional term has its own tests.
        let unguarded = |part: &Expr| {
            part.replace(&mut |term| {
                let is_guarded = *term.op() == Op::Ite && term.sort() == Sort::int();
                is_guarded.then(|| Expr::var(0, Sort::int()))
            })
        };
        let premises = distinct(
            parts.flat_map(|part| guards(&unguarded(part))).chain(self.premises.iter().cloned()),
        );
        positively(premises, &self.conclusion)
    }

    /// Whether its conclusion is an equation for `term` that does without `call`.
    pub fn is_definition(&self, term: &Expr, call: &Expr) -> bool {
        let sides = operands(&self.conclusion, Prim::Eq);
        sides.is_some_and(|(left, right)| left == term && !contains(right, call))
    }

    /// Whether it is about all the rows that `other` is about.
    pub fn is_as_wide_as(&self, other: &Self) -> bool {
        other.seeds[0].is_within(self.seeds[0])
    }

    /// Whether, as far as the rows show, it says all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        self.conclusion == other.conclusion
            || (other.seeds[0].is_within(self.seeds[0])
                && self.holds.is_within(other.holds)
                && !other.seeds[1].is_empty()
                && other.seeds[1].is_within(self.seeds[1]))
    }
}

/// Some premises, and the rows that meet them.
#[derive(Clone)]
struct Choice {
    chosen: Vec<usize>,
    good: Bits,
    bad: Bits,
    weight: i32,
}

/// The clauses that hold on every row, plainest first.
pub fn mine(literals: &[Literal], conclusions: &[Conclusion], work: &mut u64) -> Vec<Clause> {
    let mut clauses: Vec<Clause> = Vec::new();
    for conclusion in conclusions {
        let plainest = clauses.iter().map(|clause| clause.weight).min();
        if clauses.len() > 12
            && plainest.is_some_and(|weight| conclusion.weight > weight + TUNING.contract_slack)
        {
            break;
        }
        for choice in premises(literals, conclusion, work) {
            // A fact that is about more of the rows says more.
            let rarity = (super::bits::ROWS as f32 / choice.good.len() as f32).log2();
            clauses.push(Clause {
                premises: choice.chosen.iter().map(|at| literals[*at].formula.clone()).collect(),
                conclusion: conclusion.formula.clone(),
                weight: conclusion.weight + choice.weight + (TUNING.rarity_weight * rarity) as i32,
                seeds: [choice.good, conclusion.bad],
                holds: conclusion.good,
            });
        }
    }
    clauses.sort_by_key(|clause| clause.weight);
    clauses
}

/// A beam search that adds the premises which best tell the good rows from the bad.
fn premises(literals: &[Literal], conclusion: &Conclusion, work: &mut u64) -> Vec<Choice> {
    let start =
        Choice { chosen: Vec::new(), good: conclusion.good, bad: conclusion.bad, weight: 0 };
    if start.good.len() < TUNING.least_support {
        return Vec::new();
    } else if start.bad.is_empty() {
        return vec![start];
    }
    let precision = |good: u32, bad: u32| (good as f32 / (good + bad) as f32).ln();
    let (mut beam, mut found): (_, Vec<Choice>) = (vec![start], Vec::new());
    for _ in 0..TUNING.most_premises {
        let mut ranked: Vec<(f32, usize, usize)> = Vec::new();
        *work += (beam.len() * literals.len()) as u64 / 2;
        for (from, choice) in beam.iter().enumerate() {
            let before = choice.bad.len();
            let start = precision(choice.good.len(), before);
            for (at, literal) in literals.iter().enumerate() {
                let bad = choice.bad.and(literal.rows).len();
                let good =
                    if bad * 8 > before * 7 { 0 } else { choice.good.and(literal.rows).len() };
                if good < TUNING.least_support {
                    continue;
                } else if bad == 0 {
                    found.push(pruned(literals, conclusion, [&choice.chosen[..], &[at]].concat()));
                } else {
                    let gain = good as f32 * (precision(good, bad) - start);
                    ranked.push((gain / (literal.weight + 20) as f32, from, at));
                }
            }
        }
        let by_gain = |a: &(f32, usize, usize), b: &(f32, usize, usize)| {
            b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)))
        };
        if ranked.len() > 4 * TUNING.beam {
            ranked.select_nth_unstable_by(4 * TUNING.beam, by_gain);
            ranked.truncate(4 * TUNING.beam);
        }
        ranked.sort_by(by_gain);
        let extend = |&(_, from, at): &(f32, usize, usize)| Choice {
            chosen: [&beam[from].chosen[..], &[at]].concat(),
            good: beam[from].good.and(literals[at].rows),
            bad: beam[from].bad.and(literals[at].rows),
            weight: beam[from].weight + literals[at].weight,
        };
        let mut next: Vec<Choice> = Vec::new();
        for choice in ranked.iter().map(extend) {
            let can_win = found.iter().all(|done| {
                choice.good.len() > done.good.len() || choice.weight + 10 < done.weight
            });
            if can_win
                && next.len() < TUNING.beam
                && next.iter().all(|known| known.bad != choice.bad)
            {
                next.push(choice);
            }
        }
        beam = next;
    }
    let score = |choice: &Choice| {
        choice.weight - (TUNING.rarity_weight * (choice.good.len() as f32).log2()) as i32
    };
    found.sort_by_cached_key(score);
    found.dedup_by_key(|choice| choice.good);
    // The weakest premises are the likeliest to hold again where the function recurs.
    let widest = found.iter().rev().max_by_key(|choice| choice.good.len()).cloned();
    found.truncate(2);
    found.extend(widest.filter(|widest| found.iter().all(|known| known.good != widest.good)));
    found
}

/// The choice without the premises that later ones made idle.
fn pruned(literals: &[Literal], conclusion: &Conclusion, mut chosen: Vec<usize>) -> Choice {
    let within = |rows: Bits, chosen: &[usize]| {
        chosen.iter().fold(rows, |rows, at| rows.and(literals[*at].rows))
    };
    for at in (0..chosen.len() - 1).rev() {
        let others = [&chosen[..at], &chosen[at + 1..]].concat();
        if within(conclusion.bad, &others).is_empty() {
            chosen = others;
        }
    }
    chosen.sort_unstable();
    let weight = chosen.iter().map(|at| literals[*at].weight).sum();
    Choice { good: within(conclusion.good, &chosen), bad: Bits::default(), chosen, weight }
}

/// The implication, turned round if it would conclude that one predicate fails from another's failing.
fn positively(mut premises: Vec<Expr>, conclusion: &Expr) -> Expr {
    let denied =
        |formula: &Expr| negation(formula).filter(|inner| callee(inner).is_some()).cloned();
    let last = premises.iter().rposition(|premise| denied(premise).is_some());
    let (Some(assumed), Some(at)) = (denied(conclusion), last) else {
        return implication(&premises, conclusion);
    };
    let conclusion = premises.remove(at).negated();
    premises.push(assumed);
    implication(&premises, &conclusion)
}
