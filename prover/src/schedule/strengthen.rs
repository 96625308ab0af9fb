//! Strengthens a goal about a state machine until one event keeps it.
//!
//! Of the goal and the candidates, each model drops those that an event breaks, until the rest are
//! inductive together. Unsat cores then pick the ones that the goal rests on.

use std::fmt::Write;
use std::rc::Rc;

use oath_kernel::logic::{Expr, Sort};
use oath_kernel::proof::Arithmetic;
use oath_kernel::smt::Printer;
use oath_lemmas::contract::System;
use oath_lemmas::terms::{claim_at, implication, is_nonlinear, renumbered_like};
use oath_lemmas::tuning::TUNING;
use oath_scheduler::{Answer, Round};

use super::Search;
use crate::solver::{Solver, Theory};
use crate::strategy::{Closing, Scheme, Step};

impl Search<'_, '_> {
    /// Puts first a step that draws the root from an inductive invariant, if one is found in `work`.
    pub fn strengthen(&mut self, work: u64) -> Option<()> {
        let (claim, tester) =
            (self.graph.nodes[self.root].claim.clone(), &mut self.explorer.tester);
        let system = System::of(&claim, tester, self.world.inventions)?;
        let facts = [vec![system.goal.clone()], system.candidates(tester)].concat();
        let needed = Sieve::new(self.solver, &system, &facts, work).needed()?;
        // A goal that is inductive as it stands needs no help.
        needed.get(1)?;
        let kept = Expr::all(needed.iter().map(|at| facts[*at].clone()));
        let formula = implication(&system.premises, &kept).substitute(&system.meaning);
        let (invariant, values) = claim_at(&formula, &Expr::vars(0, claim.variables()));
        let id = self.graph.node(&invariant, renumbered_like(&system.run, &formula));
        let mut steps = self.propose(id);
        steps.retain(|step| step.strategy == "reverse");
        steps.iter_mut().for_each(|step| (step.cost, step.work) = (0, 2 * TUNING.guessing_work));
        self.graph.nodes[id].agenda = Some(steps);

        let mut scheme = Scheme::whole(&claim);
        scheme.branches[0].given.push((invariant, values));
        let step =
            Step::new("invariant", 0, &Rc::new(scheme), Closing::Instances(TUNING.plain_reach));
        let others = self.propose(self.root);
        self.graph.nodes[self.root].agenda = Some([vec![step], others].concat());
        Some(())
    }
}

/// A dialogue in which `k{n}` assumes the nth fact before an event, and `after[n]` is that fact after it.
struct Sieve<'s, 'a> {
    solver: &'s mut Solver<'a>,
    unsent: String,
    after: Vec<String>,
    checks: usize,
    limit: u64,
}

impl<'s, 'a> Sieve<'s, 'a> {
    fn new(solver: &'s mut Solver<'a>, system: &System, facts: &[Expr], work: u64) -> Self {
        let steps =
            Expr::all(system.next.iter().map(|next| next.equals(&Expr::var(1 << 16, next.sort()))));
        let whole = steps.and(&system.goal);
        let is_exact = whole.subterms().into_iter().any(is_nonlinear);
        let arithmetic = if is_exact { Arithmetic::Exact } else { Arithmetic::Opaque };
        solver.begin(Theory::around(&whole, arithmetic), work * TUNING.units_per_work);
        // The first state is one more way to come to a state, from nothing known.
        let (mut printer, is_first) = (Printer::new(arithmetic), Expr::var(1 << 17, Sort::bool()));
        let reached =
            system.first.iter().zip(&system.next).map(|(first, next)| is_first.ite(first, next));
        let reached: Vec<Expr> = reached.collect();
        let shared = reached.iter().flat_map(Expr::subterms).filter(|term| term.size() > 12);
        shared.chain(&reached).for_each(|term| _ = printer.name(term));
        system.premises.iter().for_each(|premise| printer.assert(premise));
        let mut after = Vec::new();
        for (number, fact) in facts.iter().enumerate() {
            after.push(printer.name(&fact.substitute(&reached)).to_owned());
            let before = printer.name(&is_first.or(fact)).to_owned();
            _ = writeln!(
                printer.script.text,
                "(declare-const k{number} Bool)(assert (=> k{number} {before}))"
            );
        }
        let limit = solver.work + work;
        Self { solver, unsent: printer.script.text, after, checks: 0, limit }
    }

    /// Whether an event can break one of `shown`, from a state in which `assumed` hold.
    fn check(&mut self, assumed: &[usize], shown: &[usize]) -> Option<Round> {
        self.checks += 1;
        let (name, mut text) = (format!("b{}", self.checks), std::mem::take(&mut self.unsent));
        let shown = shown.iter().map(|at| self.after[*at].as_str()).collect::<Vec<_>>().join(" ");
        _ = writeln!(
            text,
            "(declare-const {name} Bool)(assert (=> {name} (not (and true {shown}))))"
        );
        let assumed = assumed.iter().fold(name, |all, at| format!("{all} k{at}"));
        (self.solver.work < self.limit).then(|| self.solver.exchange(&text, &assumed, &shown))
    }

    /// The facts that the first rests on, itself first, if it is among those that are inductive.
    fn needed(mut self) -> Option<Vec<usize>> {
        let mut kept: Vec<usize> = (0..self.after.len()).collect();
        loop {
            let round = self.check(&kept, &kept)?;
            let mut values = round.values.iter();
            match round.answer {
                Answer::Unsat { .. } => break,
                Answer::Sat => kept.retain(|_| values.next() == Some(&Some(1))),
                _ => return None,
            }
            kept.first().filter(|first| **first == 0)?;
        }
        let (mut needed, mut shown) = (vec![0], 0);
        while shown < needed.len() {
            let Answer::Unsat { core } = self.check(&kept, &needed[shown..])?.answer else {
                return None;
            };
            shown = needed.len();
            let used = core.iter().filter_map(|name| name.strip_prefix('k')?.parse().ok());
            let new: Vec<usize> =
                used.filter(|at| kept.contains(at) && !needed.contains(at)).collect();
            needed.extend(new);
        }
        needed.sort_unstable();
        Some(needed)
    }
}
