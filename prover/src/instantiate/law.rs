//! Lemmas and hypotheses as laws: a formula, and the terms that call for its instances.

use std::rc::Rc;

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::Source;
use oath_lemmas::run::Run;
use oath_lemmas::terms::{
    PATTERN, callee, conjuncts, contains, distinct, functions, horn, implication, is_nonlinear,
    is_recursive, is_stored, operands, owner, unknowns, var_index,
};
use oath_lemmas::tuning::TUNING;

/// One conjunct of something known. Its variables are numbered from [`PATTERN`].
#[derive(Clone, Debug)]
pub struct Law {
    pub source: Source,
    /// The values of the source's variables.
    pub args: Vec<Expr>,
    pub formula: Expr,
    pub triggers: Vec<Trigger>,
}

/// Terms that must all be relevant, and the level that an instance for them adds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trigger {
    pub terms: Vec<Expr>,
    pub level: u8,
    /// The variables that the terms leave open.
    pub open: Vec<Expr>,
}

impl Law {
    /// The laws of `formula`, which is what `source` says at `args`. A variable that a conjunct
    /// lacks takes its value from `defaults`.
    pub fn all(source: Source, args: &[Expr], defaults: &[Expr], formula: &Expr) -> Vec<Self> {
        let law = |formula: Expr| {
            let own = unknowns(&formula);
            let is_idle = |arg: &Expr| var_index(arg) >= Some(PATTERN) && !own.contains(arg);
            let args = args
                .iter()
                .zip(defaults)
                .map(|(arg, default)| if is_idle(arg) { default } else { arg });
            let triggers = triggers(&formula, source == Source::Hypothesis);
            Self { source, args: args.cloned().collect(), formula, triggers }
        };
        let mut laws: Vec<Self> =
            parts(formula).into_iter().filter(|part| part.as_bool().is_none()).map(law).collect();
        // A conjunct that is a bare call of everything is the author's cue for all the others.
        let is_cue = |part: &&Self| {
            callee(&part.formula).is_some()
                && unknowns(&part.formula).len() == unknowns(formula).len()
        };
        if let Some(cue) = laws.iter().find(is_cue).filter(|_| laws.len() > 1) {
            laws.push(Self { formula: formula.clone(), ..cue.clone() });
        }
        laws
    }

    /// The law as it fires for a goal that reaches these functions: it brings in no other observer
    /// unasked, but of a run, whose invariants are worth having in any words.
    pub fn confined_to(self: &Rc<Self>, reached: &[Fun]) -> Rc<Self> {
        let (_, conclusion) = horn(&self.formula);
        let is_own = |fun: &Fun| reached.contains(&owner(*fun)) || !is_stored(*fun);
        let is_harmless = |fun: &Fun| is_own(fun) || fun.result().ctors().is_empty();
        if functions(&conclusion).iter().all(is_own)
            && functions(&self.formula).iter().all(is_harmless)
        {
            return self.clone();
        }
        let is_relation = operands(&conclusion, Prim::Eq).is_some_and(|(left, right)| {
            [(left, right), (right, left)].iter().any(|(own, other)| {
                callee(own).is_some()
                    && functions(own).iter().all(is_own)
                    && callee(other).is_some_and(|fun| !is_own(&fun))
            })
        });
        let confined = |trigger: &Trigger| {
            let is_run = |term| Run::of(term).is_some_and(|run| run.is_from_constant());
            let is_asked = !trigger.terms.iter().flat_map(functions).all(|fun| is_own(&fun));
            let is_kept = is_asked || trigger.terms.iter().any(is_run);
            // It leads from the goal's words to others, and so cannot feed itself.
            let level =
                if is_relation { trigger.level.min(TUNING.wide_level) } else { trigger.level };
            (is_kept || is_relation).then(|| Trigger { level, ..trigger.clone() })
        };
        let triggers = self.triggers.iter().filter_map(confined).collect();
        Rc::new(Self { triggers, ..Self::clone(self) })
    }
}

/// Formulas whose conjunction is `formula`, each with the conditions above it.
fn parts(formula: &Expr) -> Vec<Expr> {
    let (conditions, conclusion) = horn(formula);
    match conjuncts(&conclusion).as_slice() {
        several @ [_, _, ..] if several.len() <= 24 => {
            several.iter().flat_map(parts).map(|part| implication(&conditions, &part)).collect()
        }
        _ => vec![formula.clone()],
    }
}

fn triggers(formula: &Expr, is_hypothesis: bool) -> Vec<Trigger> {
    let wanted = unknowns(formula);
    let mut all = select(formula, &wanted, is_hypothesis);
    let fewest = all.iter().map(|trigger| trigger.open.len()).min();
    all.retain(|trigger| Some(trigger.open.len()) == fewest);
    if all.is_empty() {
        let level = if wanted.is_empty() { 0 } else { TUNING.wide_level };
        all.push(Trigger { terms: Vec::new(), level, open: wanted });
    }
    distinct(all)
}

/// The variables that matching `term` binds.
fn bound_by(term: &Expr) -> Vec<Expr> {
    match term.op() {
        _ if term.scope() as usize <= PATTERN => Vec::new(),
        Op::Var(..) => vec![term.clone()],
        Op::Ite
        | Op::Is(_)
        | Op::Prim(Prim::And | Prim::Or | Prim::Not | Prim::Lt | Prim::Le | Prim::Eq) => Vec::new(),
        // A first state may hold a number that is clamped, and is written alike wherever it stands.
        Op::Ctor(..) if !is_recursive(term.sort()) => {
            let field =
                |arg: &Expr| if *arg.op() == Op::Ite { unknowns(arg) } else { bound_by(arg) };
            distinct(term.args().iter().flat_map(field))
        }
        _ => distinct(term.args().iter().flat_map(bound_by)),
    }
}

fn select(formula: &Expr, wanted: &[Expr], is_hypothesis: bool) -> Vec<Trigger> {
    let (_, conclusion) = horn(formula);
    let is_head = |term: &&Expr| {
        matches!(term.op(), Op::Call(_) | Op::Apply | Op::Prim(Prim::ToFloat)) && term.size() < 200
    };
    let mut candidates: Vec<&Expr> = formula.subterms().into_iter().filter(is_head).collect();
    if candidates.is_empty() {
        candidates = formula
            .subterms()
            .into_iter()
            .filter(|term| is_nonlinear(term) && term.size() < 200)
            .collect();
    }
    candidates.retain(|term| !bound_by(term).is_empty());
    let in_conclusion = |term: &Expr| contains(&conclusion, term);
    // The functions that the law is about. An instance should not bring in new calls of them.
    let inner = candidates.iter().filter(|term| in_conclusion(term)).flat_map(|term| term.args());
    let is_subject = |fun: &Fun| !fun.result().ctors().is_empty() && !is_hypothesis;
    let subjects: Vec<Fun> = inner
        .flat_map(Expr::subterms)
        .filter(|term| term.scope() as usize > PATTERN)
        .filter_map(callee)
        .filter(is_subject)
        .collect();
    let has_subjects = |terms: &[&Expr]| {
        subjects.iter().all(|fun| terms.iter().any(|term| functions(term).contains(fun)))
    };
    let trigger = |terms: &[&Expr], level: u8| {
        let bound: Vec<Expr> = terms.iter().flat_map(|term| bound_by(term)).collect();
        Trigger {
            terms: terms.iter().copied().cloned().collect(),
            level: if has_subjects(terms) { level } else { level + TUNING.wide_level },
            open: wanted.iter().filter(|variable| !bound.contains(variable)).cloned().collect(),
        }
    };

    let whole: Vec<&Expr> =
        candidates.iter().copied().filter(|term| bound_by(term).len() == wanted.len()).collect();
    let is_largest = |term: &Expr| {
        !whole.iter().any(|other| *other != term && contains(other, term) && in_conclusion(other))
    };
    let is_smallest = |term: &Expr| {
        !whole.iter().any(|other| *other != term && contains(term, other) && has_subjects(&[other]))
    };
    // Read both ways, an equation feeds itself, so its right side waits.
    let left = operands(&conclusion, Prim::Eq).map(|(left, _)| left);
    let left = left.filter(|left| {
        let is_specified = callee(left).is_some_and(|fun| !fun.definition().recursive);
        whole.iter().any(|term| contains(left, term) && (is_specified || has_subjects(&[term])))
            && !is_hypothesis
    });
    let mut found = Vec::new();
    for &term in &whole {
        if in_conclusion(term) && is_largest(term) {
            let is_forward = left.is_none_or(|left| contains(left, term));
            found.push(trigger(
                &[term],
                if is_forward { TUNING.lemma_level } else { TUNING.backward_level },
            ));
        } else if is_smallest(term) && has_subjects(&[term]) {
            found.push(trigger(
                &[term],
                TUNING.wide_level + u8::from(!in_conclusion(term) && !subjects.is_empty()),
            ));
        }
    }
    if !whole.iter().any(|term| in_conclusion(term)) {
        let mut starts: Vec<&Expr> =
            candidates.iter().copied().filter(|term| in_conclusion(term)).collect();
        starts.sort_by_key(|term| std::cmp::Reverse((bound_by(term).len(), term.size())));
        starts.truncate(2);
        starts.extend(
            candidates.iter().filter(|term| !in_conclusion(term)).max_by_key(|term| term.size()),
        );
        for start in starts {
            let mut set = vec![start];
            loop {
                let open = trigger(&set, 0).open;
                let gain = |term: &Expr| {
                    bound_by(term).iter().filter(|variable| open.contains(variable)).count()
                };
                let useful = candidates.iter().filter(|term| gain(term) > 0);
                let Some(best) = useful.max_by_key(|term| {
                    (gain(term), in_conclusion(term) != in_conclusion(start), term.size())
                }) else {
                    break;
                };
                set.push(best);
            }
            found.push(trigger(&set, TUNING.lemma_level + u8::from(!in_conclusion(start))));
        }
    }
    found.sort_by_key(|trigger| trigger.level);
    found.truncate(5);
    found
}
