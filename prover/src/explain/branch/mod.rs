//! The one branch of an open case that fails, with values on which it does.
//!
//! An induction knows a recursive call only by its hypothesis and by lemmas. So each such call
//! becomes an *unknown*, and values are sought that meet all that is known and still break the goal.
//! If the statement is true, no call really gives such a value, and how it differs from those that
//! the call does give is the lemma that is missing.

mod oddity;
mod path;
mod step;
mod values;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Op, Sort};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{
    claim_of, contains, distinct, implication, is_ctor, negation, var_index, variables,
};
use oath_lemmas::testing::Tester;

use super::{Branch, Case, Unreached};
use crate::state::{Induction, OpenCase, Stuck};
use oddity::Oddity;
use path::Path;
use step::{Doubt, Step};

/// The largest step that is worth stating as a lemma of its own.
const LARGEST_LEMMA: u32 = 80;
/// A case with its facts is far larger than the conjectures that a tester usually runs.
const FUEL: u32 = 5_000;

/// What looking into one open case has found.
pub(super) struct Finding {
    claim: Claim,
    induction: Induction,
    step: Step,
    /// Branches that fail. Each has values that the lemmas of those before it allow.
    failures: Vec<(Path, Option<Oddity>)>,
    /// Whether no values were found that all those lemmas allow.
    is_exhausted: bool,
}

impl Finding {
    pub fn has_values(&self) -> bool {
        !self.failures.is_empty()
    }

    /// The lemmas that rule out the values found, in order.
    pub fn lemmas(&self) -> Vec<Claim> {
        self.failures.iter().flat_map(|(_, oddity)| oddity).map(|it| it.lemma.clone()).collect()
    }

    /// Lemmas from which the case may follow. With no values against it, it is a lemma itself.
    pub fn enough(&self) -> Vec<Claim> {
        let Step { unknowns, premises, goal, .. } = &self.step;
        // With no unknown, only what the hypotheses leave of the goal says anything new.
        let rest = || Some(Path::whole(&self.step).need).filter(|need| need != goal);
        let whole = match unknowns.is_empty() {
            true => rest().map(|need| implication(premises, &need)),
            false => Some(self.step.formula()),
        };
        let whole = whole.filter(|whole| whole.size() <= LARGEST_LEMMA);
        match (self.is_exhausted, self.has_values()) {
            (true, true) => self.lemmas(),
            (true, false) => whole.iter().map(claim_of).collect(),
            (false, _) => Vec::new(),
        }
    }
}

impl Case<'_> {
    /// Seeks values against `case` that `known` allows, and rules them out, up to `rounds` times.
    pub(super) fn look_into(
        &self,
        (claim, induction, case): (&Claim, &Induction, &OpenCase),
        known: &[Claim],
        rounds: usize,
    ) -> Finding {
        let step = |doubt| Step::new(claim, case, doubt, self.catalogue.folder());
        let first = self.refine((claim, induction), step(Doubt::Assumed), known, rounds);
        let wider = (!first.has_values()).then(|| step(Doubt::All));
        let wider = wider.filter(|wider| wider.formula() != first.step.formula());
        let wider = wider.map(|wider| self.refine((claim, induction), wider, known, rounds));
        wider.filter(Finding::has_values).unwrap_or(first)
    }

    fn refine(
        &self,
        (claim, induction): (&Claim, &Induction),
        step: Step,
        known: &[Claim],
        rounds: usize,
    ) -> Finding {
        let (mut tester, mut solver) = (tester(claim), self.review.prover.solver());
        let mut facts = step.further_hypotheses();
        facts.extend(known.iter().flat_map(|lemma| step.consequences(lemma)));
        let (formula, is_of_run) = (step.formula(), matches!(induction, Induction::FromLast(_)));
        let (mut failures, mut is_exhausted) = (Vec::new(), false);
        while failures.len() < rounds && !solver.has_stopped() {
            let Some(values) = values::against(&formula, &facts, &mut tester, &mut solver) else {
                is_exhausted = true;
                break;
            };
            let path = Path::taken(&step, values, is_of_run, &mut tester);
            let shown =
                Expr::all(path.conditions.iter().chain(&path.know).chain([&path.need]).cloned());
            let mut unknowns = step.unknowns.iter().filter(|it| contains(&shown, &it.variable));
            let (functions, withstands) =
                (self.catalogue.functions(), |it: &Claim| self.withstands(it));
            let oddity = unknowns
                .find_map(|it| oddity::find(it, &path, functions, &withstands, &mut tester));
            facts.extend(oddity.iter().flat_map(|oddity| step.consequences(&oddity.lemma)));
            let is_last = oddity.is_none();
            failures.push((path, oddity));
            if is_last {
                break;
            }
        }
        Finding { claim: claim.clone(), induction: induction.clone(), step, failures, is_exhausted }
    }

    /// The branch whose values `lemma` rules out. Without one, the most plausible values are shown.
    pub(super) fn branch(&mut self, finding: &Finding, lemma: Option<&Claim>) -> Option<Branch> {
        let Finding { claim, induction, step, failures, .. } = finding;
        let is_chosen = |oddity: &&Oddity| Some(&oddity.lemma) == lemma;
        let chosen = failures.iter().find_map(|(path, oddity)| {
            Some((path.clone(), Some(oddity.as_ref().filter(is_chosen)?)))
        });
        let last = || failures.last().map_or_else(|| Path::whole(step), |(path, _)| path.clone());
        let (path, oddity) = chosen.unwrap_or_else(|| (last(), None));
        let Path { instance, conditions, know, need, values } = path;

        let formulas = conditions.iter().chain(&know).chain([&need]);
        let shown =
            distinct(formulas.chain(oddity.iter().flat_map(|it| &it.facts)).flat_map(variables));
        let unknowns =
            Vec::from_iter(step.unknowns.iter().filter(|it| shown.contains(&it.variable)));
        let written = instance.iter().chain(unknowns.iter().map(|unknown| &unknown.written));
        let binders = Expr::vars(0, claim.variables()).into_iter();
        let scope = distinct(binders.chain(written.flat_map(variables)).chain(shown.clone()));

        let (statement, mut tester) = (self.catalogue.number(claim), tester(claim));
        let presenter = &self.catalogue.presenter;
        let term = |expr: &Expr| presenter.term(expr, &scope);
        let pair = |(left, right): (Expr, Expr)| Some((term(&left)?, term(&right)?));
        let mut valued = Vec::from_iter(scope.iter().filter(|it| shown.contains(it)).cloned());
        valued.extend(sides(&need).iter().filter(|it| !is_plain(it)).cloned());
        let known = |part: Expr| Some((part.clone(), values.as_ref()?.of(&part, &mut tester)?));
        let valued = valued.into_iter().filter_map(known).filter_map(pair).collect();
        let unreached = oddity.zip(values.as_ref()).and_then(|(oddity, values)| {
            Some(Unreached {
                call: term(&oddity.unknown.written)?,
                facts: oddity.facts.iter().map(term).collect::<Option<_>>()?,
                values: oddity.numbers(values, &mut tester).into_iter().filter_map(pair).collect(),
                tests: oddity.tests as u64,
            })
        });
        Some(Branch {
            statement,
            method: presenter.method(induction),
            case: presenter.case_over(&scope, &Stuck { instance, know, need })?,
            unknowns: Vec::from_iter(
                unknowns.iter().filter_map(|it| pair((it.variable.clone(), it.written.clone()))),
            ),
            conditions: conditions.iter().filter_map(term).collect(),
            values: valued,
            unreached,
        })
    }
}

fn tester(claim: &Claim) -> Tester {
    let mut tester = Tester::new(claim.body());
    tester.machine.fuel_per_run = FUEL;
    tester
}

/// Whether its value is plain from those of its variables.
fn is_plain(term: &Expr) -> bool {
    term.args().iter().all(is_plain)
        && (var_index(term).is_some() || is_ctor(term) || term.scope() == 0)
}

/// What a comparison compares, if that is worth showing beside the values of the variables.
fn sides(formula: &Expr) -> &[Expr] {
    let formula = negation(formula).unwrap_or(formula);
    match formula.op() {
        Op::Prim(Prim::Eq | Prim::Lt | Prim::Le) => formula.args(),
        // The arguments of a predicate, short of a whole state.
        Op::Call(_) if formula.args().iter().all(|arg| !holds_record(arg.sort())) => formula.args(),
        _ => &[],
    }
}

fn holds_record(sort: Sort) -> bool {
    matches!(sort.ty(), oath_kernel::lang::Ty::Record(_))
}
