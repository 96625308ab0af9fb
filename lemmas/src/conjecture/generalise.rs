//! Turns a stuck clause into lemmas: uses the hypothesis, hides detail, and drops what is idle.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::Claim;

use super::{Explorer, FEW_TESTS};
use crate::stuck::{Clause, Role, Rule, stuck_clauses};
use crate::terms::{
    callee, claim_of, contains, distinct, functions, horn, implication, is_ctor, negation,
    operands, replaced, var_index, variables,
};
use crate::testing::Val;

const LARGEST_CLAUSE: u32 = 160;
const MOST_FORMULAS: usize = 10;

impl Explorer {
    /// The clause, and what it becomes when an equation among its hypotheses rewrites its goal.
    pub fn fertilised(&mut self, clause: &Clause, rules: &[Rule]) -> Vec<Clause> {
        let mut found = Vec::new();
        for backwards in [false, true] {
            let mut next = clause.clone();
            for (role, formula) in &clause.0 {
                let Some((left, right)) =
                    operands(formula, Prim::Eq).filter(|_| *role != Role::Denial)
                else {
                    continue;
                };
                let (from, to) = if backwards { (right, left) } else { (left, right) };
                let Some(goal) = next.0.iter_mut().find(|(role, _)| *role == Role::Denial) else {
                    continue;
                };
                goal.1 = rewrite_one_side(&goal.1, from, to, backwards);
            }
            if next != *clause {
                let (clauses, work) = stuck_clauses(next, rules, &crate::Silent);
                self.charge(work);
                found.extend(clauses.into_iter().take(3));
            }
        }
        found.push(clause.clone());
        distinct(found)
    }

    /// Statements that pass testing and imply `clause`, the most general first.
    pub fn generalisations(&mut self, clause: &Clause) -> Vec<Claim> {
        if clause.0.iter().map(|(_, formula)| formula.size()).fold(0, u32::saturating_add)
            > LARGEST_CLAUSE
        {
            return Vec::new();
        }
        let mut found = Vec::new();
        for start in distinct([self.without_context(clause), clause.clone()]) {
            let lean = self.without_idle_formulas(start.clone());
            for (start, largest_first) in [(&start, true), (&lean, true), (&lean, false)] {
                let hidden = self.with_terms_hidden(start.clone(), largest_first);
                let general = self.without_idle_formulas(hidden);
                let apart = self.with_occurrences_apart(general.clone());
                found.extend([apart, general].iter().map(claim));
            }
        }
        // With a variable fixed by a condition, a claim is only a clumsy form of another.
        let fixes_variable = |test: &Expr| {
            operands(test, Prim::Eq).is_some_and(|(a, b)| var_index(a).or(var_index(b)).is_some())
        };
        found.retain(|claim| !horn(claim.body()).0.iter().any(fixes_variable));
        // The solver needs no lemma for plain arithmetic.
        found.retain(|claim| !functions(claim.body()).is_empty());
        found.retain(|claim| self.tester.passes(claim, FEW_TESTS * 3));
        let mut found = distinct(found);
        found.sort_by_key(|claim| claim.body().size());
        found
    }

    fn holds(&mut self, clause: &Clause) -> bool {
        self.charge(20);
        !clause.0.is_empty()
            && self.tester.passes(&claim(clause), FEW_TESTS * clause.0.len().min(3))
    }

    /// To show `f a x = f a y`, show `x = y`.
    fn without_context(&mut self, clause: &Clause) -> Clause {
        let narrowed = clause.0.iter().enumerate().find_map(|(at, (role, formula))| {
            let (left, right) =
                operands(negation(formula).filter(|_| *role == Role::Denial)?, Prim::Eq)?;
            let mut differing = left.args().iter().zip(right.args()).filter(|(a, b)| a != b);
            let (inner, other) = differing.next().filter(|_| left.op() == right.op())?;
            let mut narrowed = clause.clone();
            narrowed.0[at].1 =
                Expr::checked(Op::Prim(Prim::Eq), vec![inner.clone(), other.clone()])?.negated();
            differing.next().is_none().then_some(narrowed)
        });
        match narrowed {
            Some(narrowed) if self.holds(&narrowed) => self.without_context(&narrowed),
            _ => clause.clone(),
        }
    }

    /// The fewest of the clause's formulas that no test satisfies together.
    fn without_idle_formulas(&mut self, clause: Clause) -> Clause {
        let mut formulas = clause.0.clone();
        formulas.sort_by_key(|(role, formula)| {
            (*role != Role::Denial, *role == Role::Hypothesis, formula.size())
        });
        formulas.truncate(MOST_FORMULAS);
        if formulas.len() < 2 {
            return clause;
        }
        let mut old = distinct(formulas.iter().flat_map(|(_, formula)| variables(formula)));
        old.sort_by_key(|variable| variable.sort().digest());
        let rows = self.tester.rows(&old.iter().map(Expr::sort).collect::<Vec<_>>(), 2 * FEW_TESTS);
        let mut satisfied = vec![0u32; 2 * FEW_TESTS];
        for (at, (_, formula)) in formulas.iter().enumerate() {
            let renumbered = formula.replace(&mut |term| {
                old.iter()
                    .position(|known| known == term)
                    .map(|index| Expr::var(index, term.sort()))
            });
            let program = self.tester.machine.compile(&renumbered);
            for (row, mask) in rows.iter().zip(&mut satisfied) {
                *mask |= u32::from(self.tester.machine.run(&program, row) == Val::TRUE) << at;
            }
        }
        let satisfied = distinct(satisfied);
        let mut subsets: Vec<u32> = (1..1u32 << formulas.len())
            .filter(|set| satisfied.iter().all(|mask| mask & set != *set))
            .collect();
        // Fewest first, and of those, the ones that keep the goal.
        subsets.sort_by_key(|set| (set.count_ones() + u32::from(set & 1 == 0), *set));
        let pick = |set: u32| {
            let chosen = |entry: &&(Role, Expr)| {
                formulas
                    .iter()
                    .position(|known| known == *entry)
                    .is_some_and(|at| set >> at & 1 == 1)
            };
            Clause(clause.0.iter().filter(chosen).cloned().collect())
        };
        subsets
            .into_iter()
            .take(8)
            .map(pick)
            .find(|smaller| self.holds(smaller))
            .unwrap_or(clause.clone())
    }

    fn with_terms_hidden(&mut self, mut clause: Clause, largest_first: bool) -> Clause {
        let is_detail = |term: &&Expr| {
            var_index(term).is_none() && (term.sort() != Sort::bool() || callee(term).is_some())
        };
        let inner =
            clause.0.iter().flat_map(|(_, formula)| negation(formula).unwrap_or(formula).args());
        let mut terms: Vec<Expr> =
            distinct(inner.flat_map(Expr::subterms).filter(is_detail).cloned());
        terms.sort_by_key(|term| {
            if largest_first {
                u32::MAX - term.size()
            } else {
                term.size() + 100 * u32::from(callee(term).is_none())
            }
        });
        for at in 0..terms.len().min(24) {
            let (term, variable) =
                (terms[at].clone(), Expr::var(clause.unused_variable(), terms[at].sort()));
            let hidden = clause.map(|formula| replaced(formula, &term, &variable));
            if hidden != clause && self.holds(&hidden) {
                clause = hidden;
                terms.iter_mut().for_each(|other| *other = replaced(other, &term, &variable));
            }
        }
        clause
    }

    /// Renames some occurrences of a variable or constant, as from `x + S x` to `x + S y`.
    fn with_occurrences_apart(&mut self, clause: Clause) -> Clause {
        let leaves = clause
            .0
            .iter()
            .flat_map(|(_, formula)| formula.subterms())
            .filter(|term| term.args().is_empty());
        for leaf in distinct(leaves.cloned()) {
            let count =
                clause.0.iter().map(|(_, formula)| occurrences(formula, &leaf)).sum::<u32>();
            let variable = Expr::var(clause.unused_variable(), leaf.sort());
            let least = if var_index(&leaf).is_some() { 4 } else { 2 };
            if !(least..=6).contains(&count)
                || (var_index(&leaf).is_none() && !is_ctor(&leaf) && leaf.sort() != Sort::int())
            {
                continue;
            }
            for mask in (1u32..(1 << count) - 1)
                .filter(|mask| mask.count_ones() > 1 && (least == 2 || mask & 1 == 0))
            {
                let mut rest = mask;
                let apart = clause.map(|formula| rename_some(formula, &leaf, &variable, &mut rest));
                if self.holds(&apart) {
                    return self.with_occurrences_apart(apart);
                }
            }
        }
        clause
    }
}

fn claim(clause: &Clause) -> Claim {
    let (conditions, goal) = clause.sequent();
    claim_of(&implication(&conditions, &goal))
}

/// Rewrites the side of a denied equation that corresponds to `from`, or else the whole formula.
fn rewrite_one_side(denial: &Expr, from: &Expr, to: &Expr, right_side: bool) -> Expr {
    match negation(denial).and_then(|goal| operands(goal, Prim::Eq)) {
        Some((left, right)) if right_side && contains(right, from) => {
            left.equals(&replaced(right, from, to)).negated()
        }
        Some((left, right)) if !right_side && contains(left, from) => {
            replaced(left, from, to).equals(right).negated()
        }
        _ if from.args().is_empty() => denial.clone(),
        _ => replaced(denial, from, to),
    }
}

fn occurrences(expr: &Expr, leaf: &Expr) -> u32 {
    u32::from(expr == leaf) + expr.args().iter().map(|arg| occurrences(arg, leaf)).sum::<u32>()
}

/// Replaces the occurrences of `leaf` whose bits are set in `mask`, consuming one bit for each.
fn rename_some(expr: &Expr, leaf: &Expr, variable: &Expr, mask: &mut u32) -> Expr {
    if expr != leaf {
        return expr.with_args(
            expr.args().iter().map(|arg| rename_some(arg, leaf, variable, mask)).collect(),
        );
    }
    let chosen = *mask & 1 == 1;
    *mask >>= 1;
    if chosen { variable } else { leaf }.clone()
}
