//! Closes a case with summaries, taking the plainest kind that still has something to add.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Claim, Instance, Source};
use oath_lemmas::Oracle;
use oath_lemmas::contract::{Contract, Sighting, Wording};
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{
    callee, claim_of, distinct, functions, horn, is_recursive, list_shape, looks_two_deep,
    operands, simplest, unfolded, variables, without_safety,
};
use oath_lemmas::tuning::{Manner, TUNING};

use super::Search;
use super::close::Attempt;
use super::guess::Subjects;
use super::restating::restates;
use crate::instantiate::{Ending, Interest, Kind};
use crate::state::{NodeId, Status};

/// What to do for a case that is stuck.
#[derive(Clone, Copy, Debug)]
enum Move {
    /// Says that numerals differ only where their numbers do.
    Numerals,
    /// Offers the laws of functions that join two values, or count down.
    Algebra,
    /// Says where a reader of a list stands after what a writer wrote.
    Fusions,
    Summaries(Kind, Wording),
    /// Says what the tests of a list say of single items, and where those come from.
    Items,
    /// States what is left of an equation between lists or trees, for any values of what both sides share.
    Remainder,
    /// Compares two calls that differ in one number.
    Slopes,
    /// Guesses invariants of the runs from a fixed start.
    Invariants,
    /// Lets instances up to this level in.
    Reach(u8),
}

/// How many of the moves a first step without induction makes. An induction may do with less.
const PLAIN_MOVES: usize = 14;

const MOVES: [Move; 18] = [
    Move::Numerals,
    Move::Fusions,
    Move::Algebra,
    Move::Summaries(Kind::Near, Wording::Own),
    Move::Reach(TUNING.guessing_reach),
    Move::Remainder,
    Move::Summaries(Kind::Kept, Wording::Own),
    Move::Slopes,
    Move::Summaries(Kind::Pairs, Wording::Own),
    Move::Summaries(Kind::Far, Wording::Own),
    Move::Invariants,
    Move::Summaries(Kind::Whole, Wording::Own),
    Move::Reach(TUNING.plain_reach),
    Move::Summaries(Kind::Near, Wording::Invented),
    Move::Summaries(Kind::Far, Wording::Invented),
    Move::Summaries(Kind::Pairs, Wording::Invented),
    Move::Summaries(Kind::Whole, Wording::Invented),
    Move::Reach(TUNING.usual_reach),
];

const ITEMWISE_MOVES: [Move; 9] = [
    Move::Items,
    Move::Algebra,
    Move::Reach(TUNING.guessing_reach),
    Move::Summaries(Kind::Near, Wording::Own),
    Move::Summaries(Kind::Kept, Wording::Own),
    Move::Invariants,
    Move::Summaries(Kind::Whole, Wording::Own),
    Move::Reach(TUNING.plain_reach),
    Move::Summaries(Kind::Near, Wording::Invented),
];

impl Search<'_, '_> {
    pub(super) fn summarise(&mut self, attempt: &mut Attempt) -> Ending {
        let (mut reach, mut asked) = (TUNING.lemma_level, 0);
        let moves = match (attempt.step.tries, &attempt.step.scheme.order) {
            _ if self.manner == Manner::Itemwise => &ITEMWISE_MOVES,
            (0, None) => &MOVES[..PLAIN_MOVES],
            _ => &MOVES,
        };
        let cheap = self.work() + attempt.step.work / 4;
        self.fold_neighbours(attempt);
        for _ in 0..TUNING.summary_rounds {
            if let Some(ending) = self.ending(attempt, reach) {
                return ending;
            }
            let before = (attempt.dialogue.facts.len() + attempt.offered.len(), reach);
            let has_moved = moves.iter().any(|&next| {
                match next {
                    _ if self.work() >= self.limit => {}
                    // Deep unfolding is for a case that has been cheap so far.
                    Move::Reach(level) if level > TUNING.plain_reach && self.work() > cheap => {}
                    Move::Reach(level) => reach = reach.max(level),
                    _ if !self.may_guess => {}
                    Move::Algebra => self.algebra(attempt),
                    // They say more than any summary of the reader will.
                    Move::Fusions if self.fusions(attempt) => {
                        reach = reach.max(TUNING.guessing_reach)
                    }
                    Move::Fusions => {}
                    Move::Items => self.items(attempt),
                    Move::Remainder => self.remainder(attempt),
                    Move::Slopes => self.slopes(attempt),
                    Move::Numerals => self.numerals(attempt),
                    Move::Summaries(kind, wording) => self.summaries(attempt, kind, wording),
                    Move::Invariants => {
                        let heaviest = TUNING.first_weight + TUNING.contract_slack * (asked / 4);
                        self.contracts(attempt, Subjects::Runs, heaviest);
                        asked += 1;
                    }
                }
                before != (attempt.dialogue.facts.len() + attempt.offered.len(), reach)
            });
            if !has_moved {
                break;
            }
        }
        self.ending(attempt, reach).unwrap_or(Ending::Stuck)
    }

    /// A test of each item against the next takes apart whatever follows, and so unrolls the calls
    /// that make the list. Where it is a test against all later items, that law stands in for it.
    fn fold_neighbours(&mut self, attempt: &mut Attempt) {
        for (fun, topic) in
            attempt.reached.clone().into_iter().filter_map(|fun| Some((fun, first_step(fun)?)))
        {
            let laws = self.explorer.summaries(&topic, Wording::Invented, self.world.inventions);
            let Some(law) = laws.into_iter().find(|law| law.is_exact) else { continue };
            let (call, cell) = (&topic.subject, &topic.subject.args()[0]);
            let empty = claim_of(&call.with_args(vec![simplest(cell.sort())]));
            let ids = [&law.claim, &empty].map(|claim| self.graph.node(claim, None));
            let is_usable = |id: &NodeId| {
                !attempt.banned.contains(id)
                    && !matches!(self.graph.nodes[*id].status, Status::False)
            };
            if ids.iter().all(is_usable) && self.explorer.tester.survives(&empty) && self.may_guess
            {
                attempt.dialogue.folded.push(fun);
                // The law's words are the goal's from here on, so it is offered anew, unconfined.
                attempt.reached =
                    distinct([&attempt.reached[..], &functions(law.claim.body())].concat());
                attempt.offered.retain(|id| *id != ids[0]);
                ids.into_iter().for_each(|id| self.offer(attempt, id));
            }
        }
    }

    fn summaries(&mut self, attempt: &mut Attempt, kind: Kind, wording: Wording) {
        let subject = attempt.step.scheme.subject.as_ref();
        let own = subject.map(|call| call.substitute(&attempt.case.instance));
        let restated = claim_of(&without_safety(&self.plain(attempt.id)));
        let named = functions(&unfolded(attempt.focus, &|fun| !fun.definition().recursive));
        let named = [named, functions(&self.plain(attempt.id)), attempt.branch.words()].concat();
        let mut invariants = horn(&without_safety(attempt.focus)).0;
        invariants
            .retain(|premise| variables(premise).len() == 1 && !functions(premise).is_empty());
        let interest =
            Interest { own, named, invariants, is_of_run: attempt.branch.size.is_some() };
        // What the statement itself looks at goes before what only the code's tests do.
        let is_aside = |topic: &Sighting| {
            functions(&topic.terms[0]).last().is_some_and(|fun| !interest.named.contains(fun))
        };
        let mut all = attempt.dialogue.topics(kind, &interest);
        all.sort_by_cached_key(|(topic, _)| is_aside(topic));
        let (mut found, mut topics, mut has_main) = (Vec::new(), 0, false);
        for (topic, level) in all {
            let is_enough = topics == TUNING.topics_per_guess || (has_main && is_aside(&topic));
            if is_enough || self.work() >= self.limit {
                break;
            }
            let mut mentioned = topic.terms.iter().chain([&topic.subject]).flat_map(functions);
            let is_put_off = wording == Wording::Own && is_hypothesis(&topic, attempt, &restated);
            if is_put_off || mentioned.any(|fun| self.is_mute(fun, attempt)) {
                continue;
            }
            let (count, mut is_telling) = (found.len(), false);
            // A folded predicate has been put in invented words already.
            let is_folded = functions(&topic.terms[0])
                .iter()
                .any(|fun| attempt.dialogue.folded.contains(fun) && fun.definition().recursive);
            let wording = if is_folded && kind == Kind::Far { Wording::Invented } else { wording };
            for summary in self.explorer.summaries(&topic, wording, self.world.inventions) {
                let formula = summary.claim.body().substitute(&summary.instance);
                if !restates(&claim_of(&self.view.apply(summary.claim.body())), &restated)
                    && self.is_news(attempt, &summary)
                {
                    is_telling |= attempt.dialogue.truth(&formula) != Some(true);
                    found.push((summary, level + 1));
                }
            }
            // The next model is likely to break the other bound, if this one breaks either.
            found.truncate(if is_telling { found.len() } else { count });
            topics += usize::from(is_telling);
            has_main |= is_telling && !is_aside(&topic);
        }
        found.into_iter().for_each(|(summary, level)| self.assume(attempt, summary, level, true));
    }

    /// Whether nothing is worth guessing about `fun`: a witness, which stands for any item, or the
    /// predicate that a witness has replaced.
    fn is_mute(&self, fun: Fun, attempt: &Attempt) -> bool {
        let is_witness = |fun: &Fun| self.world.inventions.is_witness(*fun);
        let folded = &attempt.step.scheme.folded;
        is_witness(&fun) || (folded.contains(&fun) && folded.iter().any(is_witness))
    }

    /// Whether the case may assume this instance, and has not yet.
    pub(super) fn is_news(&self, attempt: &Attempt, summary: &Contract) -> bool {
        self.graph.find(&summary.claim).is_none_or(|id| {
            let instance = Instance { source: Source::Lemma(id), args: summary.instance.clone() };
            !attempt.banned.contains(&id)
                && !matches!(self.graph.nodes[id].status, Status::False)
                && !attempt.dialogue.has(&instance)
        })
    }

    fn algebra(&mut self, attempt: &mut Attempt) {
        for fun in attempt.reached.clone() {
            let calls = attempt.dialogue.calls_of(fun);
            let mut laws = if calls > 0 { self.explorer.as_join(fun) } else { Vec::new() };
            laws.extend(self.explorer.fixtures(fun));
            // With fewer calls than this law has, it could only bring in more.
            laws.extend((calls > 2).then(|| self.explorer.over_sums(fun)).flatten());
            laws.extend(
                attempt
                    .dialogue
                    .has_equal_calls(fun)
                    .then(|| self.explorer.one_to_one(fun))
                    .flatten(),
            );
            if calls > 1 && attempt.branch.size.is_none() {
                laws.extend(self.explorer.frames(fun));
            }
            let mut laws: Vec<_> =
                laws.into_iter().map(|(law, subject)| (law, Some(subject))).collect();
            laws.extend(self.explorer.synonyms(fun, self.world.inventions));
            for inner in attempt.dialogue.passed_to(fun) {
                laws.extend(self.explorer.over_joins(fun, inner));
                laws.extend(self.explorer.over_growth(fun, inner));
                let of_order = self.explorer.over_insertions(fun, inner, self.world.inventions);
                let words = of_order.iter().flatten().flat_map(|(law, _)| functions(law.body()));
                attempt.reached = distinct(attempt.reached.iter().copied().chain(words));
                laws.extend(of_order.into_iter().flatten());
            }
            self.offer_laws(attempt, laws);
        }
    }

    fn remainder(&mut self, attempt: &mut Attempt) {
        let conclusion = horn(&self.plain(attempt.id)).1;
        let is_of_data =
            operands(&conclusion, Prim::Eq).is_some_and(|(left, _)| is_recursive(left.sort()));
        let Some(subject) = attempt.step.scheme.subject.as_ref().and_then(callee) else { return };
        if is_of_data && attempt.branch.size.is_none() {
            let mut laws = self.generalisations(attempt);
            laws.retain(|law| !functions(law.body()).contains(&subject));
            self.offer_laws(attempt, laws.into_iter().map(|law| (law, None)));
        }
    }

    fn slopes(&mut self, attempt: &mut Attempt) {
        for (fun, at) in attempt.dialogue.compared_calls() {
            let laws = self.explorer.slopes(fun, at);
            self.offer_laws(attempt, laws);
        }
    }

    /// Whether there are any.
    fn fusions(&mut self, attempt: &mut Attempt) -> bool {
        // They are found once for the whole search, so the first step to ask does not pay alone.
        let before = self.work();
        let laws = self.explorer.fusions(self.world.inventions);
        self.limit += self.work() - before;
        // With them, a step that has no induction is worth as much work as one that has.
        let is_first = !attempt
            .offered
            .iter()
            .any(|id| laws.iter().any(|(law, _)| self.graph.nodes[*id].claim == *law));
        if is_first && !laws.is_empty() {
            self.limit += TUNING.summarising_work.saturating_sub(attempt.step.work);
        }
        self.offer_laws(attempt, laws.iter().cloned());
        !laws.is_empty()
    }

    /// Offers guesses, each with the call whose recursion proves it.
    pub(super) fn offer_laws(
        &mut self,
        attempt: &mut Attempt,
        laws: impl IntoIterator<Item = (Claim, Option<Expr>)>,
    ) {
        for (claim, subject) in laws {
            let lemma = self.graph.node(&claim, subject);
            if self.graph.is_open(lemma) && !attempt.banned.contains(&lemma) {
                self.offer(attempt, lemma);
            }
        }
    }

    fn numerals(&mut self, attempt: &mut Attempt) {
        for (left, right, level) in attempt.dialogue.denied_equations() {
            let sort = left.sort();
            let number = self.world.inventions.function(Invention::Number, sort);
            let Some(number) = number.filter(|_| level <= TUNING.guessing_reach) else { continue };
            let [a, b] = [0, 1].map(|index| Expr::var(index, sort));
            let subject = number.call(vec![a.clone()]);
            let claim: Claim =
                claim_of(&subject.equals(&number.call(vec![b.clone()])).implies(&a.equals(&b)));
            let lemma = self.graph.node(&claim, Some(subject));
            let args = vec![left.clone(), right];
            let formula = claim.body().substitute(&args);
            if !attempt.banned.contains(&lemma) {
                let (instance, is_guess) =
                    (Instance { source: Source::Lemma(lemma), args }, self.graph.is_open(lemma));
                attempt.dialogue.assume(instance, &formula, (level, is_guess), Some(left));
            }
        }
    }
}

/// Whether `topic` asks of the induction's own function what `claim` concludes of it under premises.
/// It is then those premises that are likely to need a summary.
fn is_hypothesis(topic: &Sighting, attempt: &Attempt, claim: &Claim) -> bool {
    let (premises, conclusion) = horn(claim.body());
    let is_own =
        attempt.step.scheme.subject.as_ref().is_some_and(|own| own.op() == topic.subject.op());
    is_own
        && !premises.is_empty()
        && matches!(&topic.terms[..], [asked] if asked.op() == conclusion.op())
}

/// The topic of `fun` on a list that is not empty, if it is a predicate that looks two items deep.
fn first_step(fun: Fun) -> Option<Sighting> {
    let &[list] = fun.params() else { return None };
    let is_test = fun.result() == Sort::bool() && fun.definition().recursive && looks_two_deep(fun);
    let (_, cons, _) = list_shape(list).filter(|_| is_test)?;
    let actuals = Expr::vars(0, &list.ctors()[cons]);
    let subject = fun.call(vec![Expr::new(Op::Ctor(list, cons), actuals.clone())]);
    Some(Sighting { terms: vec![subject.clone()], subject, actuals })
}
