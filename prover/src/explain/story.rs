//! Reads the open part of the goal graph: what was tried, where it fails, and what would help.

use oath_kernel::logic::Expr;
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{distinct, functions};

use super::branch::Finding;
use super::catalogue::stating;
use super::{Case, Effect, Ending, Goal, Remedy, Step};
use crate::Origin;
use crate::run::Task;
use crate::state::{Induction, Pursuit, Report, Stuck};

/// How many of a statement's open cases are looked into for values.
const MOST_CASES: usize = 2;
/// How often the values that break a case are ruled out and sought again.
const ROUNDS: usize = 5;
/// More lemmas than this are no help to read, and take long to test.
const MOST_LEMMAS: usize = 4;
/// The same for lemmas that are not known to be enough.
const MOST_PARTIAL: usize = 3;

impl Case<'_> {
    /// Fills in the goals, the failing branch and the facts that were proven. Unless `remedy` is
    /// one already, it seeks lemmas to suggest, and returns those that the property follows from.
    pub(super) fn tell(
        &mut self,
        task: &Task,
        report: &Report,
        mut remedy: Option<Remedy>,
    ) -> Option<Remedy> {
        let proven = report.proven.iter().map(stating);
        let mut known = distinct(proven.chain(task.library.iter().map(|it| it.claim.clone())));
        self.list_goals(task.claim, report);
        self.list_contracts(&known);

        let guesses = remedy.is_none().then(|| self.best_guesses(task.claim, report)).flatten();
        if let Some(guesses) = &guesses {
            remedy = Some(self.suggest_closing(guesses));
            self.closest(guesses, report, &known);
        }
        // A lemma that is stated and still open is not to be suggested again.
        let own = self.result.outcome.property.definition;
        let stated = self.review.neighbours.iter().filter(|_| remedy.is_none());
        let stated = stated.filter(|(id, _, is_open)| *is_open && id.definition != own);
        known.extend(stated.map(|(_, claim, _)| claim.clone()));
        let rounds = if remedy.is_some() { 1 } else { ROUNDS };
        let Some((step, finding)) = self.failing(task.claim, report.goals.first(), &known, rounds)
        else {
            return remedy;
        };
        let mut lemmas = finding.lemmas();
        let enough = Some(finding.enough()).filter(|_| remedy.is_none()).unwrap_or_default();
        if let Some(needed) = self.closing(task, &enough)
            && self.are_fit(&needed, task.claim)
        {
            remedy = Some(self.suggest_closing(&needed));
            lemmas = needed;
        }
        // The last values were the hardest to rule out, so they are the most like real ones.
        lemmas.reverse();
        if remedy.is_none() {
            lemmas.retain(|it| self.is_worth_stating(it, task.claim) && !self.is_evident(it));
            lemmas.truncate(MOST_PARTIAL);
            lemmas = self.plausible(&distinct(lemmas));
            self.suggest(&lemmas, Effect::RulesOut);
        }
        self.result.branch = self.branch(&finding, lemmas.first());
        self.result.goals[0].steps[step].is_shown = self.result.branch.is_some();
        remedy
    }

    /// The first open case of `goal` that some values break, or else the first, with its position.
    fn failing(
        &self,
        claim: &Claim,
        goal: Option<&Pursuit>,
        known: &[Claim],
        rounds: usize,
    ) -> Option<(usize, Finding)> {
        let steps = goal?.steps.iter().enumerate();
        let cases = steps.filter_map(|(at, step)| Some((at, &step.induction, step.open.as_ref()?)));
        let mut first = None;
        for (at, induction, case) in cases.take(MOST_CASES) {
            // That the whole does not follow without an induction is no news beside a case of one.
            if first.is_some() && *induction == Induction::None {
                break;
            }
            let finding = self.look_into((claim, induction, case), known, rounds);
            if finding.has_values() || !finding.enough().is_empty() {
                return Some((at, finding));
            }
            first.get_or_insert((at, finding));
        }
        first
    }

    fn are_fit(&mut self, lemmas: &[Claim], claim: &Claim) -> bool {
        lemmas.len() <= MOST_LEMMAS
            && lemmas.iter().all(|it| self.author(it).is_some() || self.is_worth_stating(it, claim))
            && self.plausible(lemmas).len() == lemmas.len()
    }

    /// The fewest guesses of the search that the property follows from, and that are fit to show.
    fn best_guesses(&mut self, claim: &Claim, report: &Report) -> Option<Vec<Claim>> {
        let own = |set: &Vec<Expr>| {
            Vec::from_iter(set.iter().map(stating).filter(|lemma| !self.is_plumbing(lemma)))
        };
        let sets = Vec::from_iter(report.sufficient.iter().map(own));
        sets.into_iter().find(|set| !set.is_empty() && self.are_fit(set, claim))
    }

    /// Whether it only serves to take a list apart from its end. The prover states those itself.
    fn is_plumbing(&self, lemma: &Claim) -> bool {
        let names = functions(lemma.body()).into_iter();
        let mut names = names.filter_map(|fun| self.catalogue.presenter.invented_name(fun));
        names.any(|name| matches!(name, "append" | "last-first"))
    }

    /// Shows where the proof of the first of `guesses` that was tried breaks.
    fn closest(&mut self, guesses: &[Claim], report: &Report, known: &[Claim]) -> Option<()> {
        let (goal, (step, finding)) = guesses.iter().find_map(|guess| {
            let at = report.goals.iter().position(|goal| goal.formula == *guess.body())?;
            Some((at, self.failing(guess, report.goals.get(at), known, 1)?))
        })?;
        self.result.closest = Some(self.branch(&finding, finding.lemmas().first())?);
        self.result.goals[goal].steps[step].is_shown = true;
        Some(())
    }

    fn list_contracts(&mut self, known: &[Claim]) {
        let is_contract = |it: &&Claim| !functions(it.body()).is_empty() && !self.is_plumbing(it);
        let contracts: Vec<Claim> = known.iter().filter(is_contract).cloned().collect();
        let mut numbers = self.catalogue.numbers(&contracts);
        let statements = &self.catalogue.statements;
        numbers.retain(|at| matches!(statements[*at].origin, Origin::Discovered(Some(_))));
        self.result.contracts = numbers;
    }

    fn list_goals(&mut self, claim: &Claim, report: &Report) {
        let formulas = report.goals.iter().map(|goal| &goal.formula);
        let numbers: Vec<usize> = formulas.map(|it| self.catalogue.number_of(it)).collect();
        let presenter = &self.catalogue.presenter;
        for (goal, &statement) in report.goals.iter().zip(&numbers) {
            let claim = if statement == 0 { claim.clone() } else { stating(&goal.formula) };
            let steps = goal.steps.iter().map(|step| {
                let shapes = step.open.as_ref().and_then(|case| {
                    let need = Expr::bool(true);
                    let stuck = Stuck { instance: case.instance.clone(), know: Vec::new(), need };
                    presenter.case(claim.variables(), &stuck)
                });
                Step {
                    method: presenter.method(&step.induction),
                    case: shapes,
                    ending: match &step.open {
                        _ if !step.needs.is_empty() => Ending::Reduced,
                        Some(case) if case.is_spent => Ending::Spent,
                        _ => Ending::Stuck,
                    },
                    needs: step.needs.iter().filter_map(|at| numbers.get(*at).copied()).collect(),
                    is_shown: false,
                }
            });
            self.result.goals.push(Goal {
                statement,
                is_proven: goal.is_proven,
                steps: steps.collect(),
            });
        }
    }
}
