//! Conclusions that say exactly when a predicate holds of the result.

use oath_kernel::logic::Expr;

use super::super::bits::Bits;
use super::super::clause::Conclusion;
use super::Study;
use crate::terms::{callee, contains};

const MOST_TARGETS: usize = 6;
const MOST_PARTS: usize = 24;

/// A formula, its weight, and the rows where it is true and false.
type Atom = (Expr, i32, [Bits; 2]);

type Join = fn(&Expr, &Expr) -> Expr;

impl Study<'_> {
    pub(super) fn equivalences(&mut self) {
        let (mut targets, mut parts): (Vec<Atom>, Vec<Atom>) =
            self.atoms.iter().cloned().partition(|(atom, ..)| self.is_about(atom));
        targets.retain(|(atom, _, [yes, no])| {
            callee(atom).is_some() && !yes.is_empty() && !no.is_empty()
        });
        parts.sort_by_key(|(_, weight, _)| *weight);
        parts.truncate(MOST_PARTS);
        for target in targets.iter().take(MOST_TARGETS) {
            self.explorer.tester.machine.work += (parts.len() * parts.len()) as u64;
            // The same question, asked of an argument, is what a result most often agrees with.
            let is_like =
                |part: &Atom| part.0.op() == target.0.op() || !contains(&target.0, &part.0);
            for part in parts.iter().filter(|part| part.0.op() == target.0.op()) {
                self.propose_equivalence(target, part, true);
                self.propose_equivalence(target, &negated(part), true);
            }
            let pairs = parts
                .iter()
                .enumerate()
                .flat_map(|(at, a)| parts[..at].iter().map(move |b| (a, b)));
            let mut exact = pairs
                .filter(|(a, b)| is_like(a) || is_like(b))
                .flat_map(|(a, b)| combinations(a, b, target));
            if let Some(found) = exact.next() {
                self.propose_equivalence(target, &found, false);
            }
        }
    }

    /// With `allows_premises`, it need not hold on every row.
    fn propose_equivalence(&mut self, target: &Atom, other: &Atom, allows_premises: bool) {
        let ([yes, no], [other_yes, other_no]) = (target.2, other.2);
        let good = yes.and(other_yes).or(no.and(other_no));
        let bad = yes.and(other_no).or(no.and(other_yes));
        let formula = target.0.equals(&other.0);
        let is_telling = !yes.and(other_yes).is_empty() && !no.and(other_no).is_empty();
        if is_telling && (allows_premises || bad.is_empty()) && self.truth(&formula) != Some(true) {
            let weight = target.1 + other.1 / 2;
            self.conclusions.push(Conclusion { formula, good, bad, weight });
        }
    }
}

fn negated((formula, weight, [yes, no]): &Atom) -> Atom {
    (formula.negated(), weight + 2, [*no, *yes])
}

/// The ways to join `a` and `b` that agree with `target` on every row, as neither does alone.
fn combinations(a: &Atom, b: &Atom, target: &Atom) -> Vec<Atom> {
    let agrees =
        |[yes, no]: [Bits; 2]| yes.and(target.2[1]).is_empty() && no.and(target.2[0]).is_empty();
    let sense =
        |atom: &Atom, is_negated: bool| if is_negated { [atom.2[1], atom.2[0]] } else { atom.2 };
    let mut found = Vec::new();
    for (not_a, not_b) in [(false, false), (true, false), (false, true), (true, true)] {
        let (left, right) = (sense(a, not_a), sense(b, not_b));
        if agrees(left) || agrees(right) {
            return Vec::new();
        }
        let joined: [(Join, [Bits; 2]); 3] = [
            (Expr::and, [left[0].and(right[0]), left[1].or(right[1])]),
            (Expr::or, [left[0].or(right[0]), left[1].and(right[1])]),
            (
                Expr::equals,
                [
                    left[0].and(right[0]).or(left[1].and(right[1])),
                    left[0].and(right[1]).or(left[1].and(right[0])),
                ],
            ),
        ];
        for (join, rows) in joined.into_iter().filter(|(_, rows)| agrees(*rows)) {
            let side = |atom: &Atom, is_negated| {
                if is_negated { atom.0.negated() } else { atom.0.clone() }
            };
            found.push((join(&side(a, not_a), &side(b, not_b)), a.1 + b.1, rows));
        }
    }
    found
}
