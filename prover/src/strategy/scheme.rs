//! An induction, or none, as the cases that it leaves and the hypotheses of each.

use std::iter::successors;

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::{Case, Claim, Instance, Order, Rule};
use oath_kernel::smt::WIDE;
use oath_lemmas::terms::{claim_of, distinct, functions, renumbered_like};

/// With more constructors than this, one dialogue serves for all. Each dialogue
/// declares them all, so splitting would take quadratic time.
const MOST_CASES: usize = 12;

/// Finding each constructor's arm takes a step for each earlier one, and the kernel limits the sum.
const WIDEST: usize = 4_000;

#[derive(Clone)]
pub struct Scheme {
    pub order: Option<Order>,
    /// The call whose recursion it follows, over the claim's variables.
    pub subject: Option<Expr>,
    /// The term that is split into the branches, unless there is just one.
    pub split: Option<Expr>,
    pub branches: Vec<Branch>,
    /// Conjectures that are likely to be needed.
    pub suggested: Vec<Claim>,
    /// Statements that its cases may use wherever they match. No test can judge them.
    pub lemmas: Vec<Lemma>,
    /// Functions that those speak of, and that are unfolded only as a last resort.
    pub folded: Vec<Fun>,
}

/// A statement, and the call whose recursion proves it.
#[derive(Clone)]
pub struct Lemma {
    pub claim: Claim,
    pub subject: Option<Expr>,
}

#[derive(Clone)]
pub struct Branch {
    pub case: Case,
    pub hypotheses: Vec<Hypothesis>,
    /// Conjectures that the scheme itself rests on here, each with its values.
    pub given: Vec<(Claim, Vec<Expr>)>,
    /// The size that the order is on, where the case does not mention it.
    pub size: Option<Expr>,
    /// What the steps of a written proof assume here, each with its justification.
    pub written: Vec<(Instance, Expr)>,
}

/// Values for the claim's variables at which it may be assumed.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Hypothesis {
    pub args: Vec<Expr>,
    /// The positions of the values that make it smaller. The others may be anything.
    pub fixed: Vec<usize>,
    /// The condition under which it is smaller.
    pub guard: Expr,
    /// Whether it comes from a call that the subject makes of itself.
    pub follows_subject: bool,
}

impl Lemma {
    /// `formula`, to be proven along the recursion of `call`.
    pub fn about(formula: &Expr, call: &Expr) -> Self {
        Self { claim: claim_of(formula), subject: renumbered_like(call, formula) }
    }
}

impl Branch {
    pub fn new(case: Case) -> Self {
        Self { case, hypotheses: Vec::new(), given: Vec::new(), size: None, written: Vec::new() }
    }

    /// `case`, with those of `hypotheses` that may be smaller in it. Their guards are worked out here.
    fn inductive<'a>(
        case: Case,
        order: &Order,
        hypotheses: impl IntoIterator<Item = &'a Hypothesis>,
    ) -> Self {
        let here = hypotheses.into_iter().filter_map(|hypothesis| {
            let args: Vec<Expr> =
                hypothesis.args.iter().map(|arg| arg.substitute(&case.instance)).collect();
            let guard = order.below(&args, &case.instance);
            let mut fixed = hypothesis.fixed.clone();
            // In a lexicographic order, what follows the first smaller value may be anything.
            if let (Order::Structural(positions), Some(true)) = (order, guard.as_bool())
                && let Some(first) = positions.iter().position(|at| args[*at] != case.instance[*at])
            {
                fixed.retain(|at| !positions[first + 1..].contains(at));
            }
            (guard.as_bool() != Some(false)).then(|| Hypothesis {
                args,
                fixed,
                guard,
                ..hypothesis.clone()
            })
        });
        Self { hypotheses: distinct(here), ..Self::new(case) }
    }

    /// The functions in which its conjectures restate the goal. Those of an order are beside the point.
    pub fn words(&self) -> Vec<Fun> {
        let given = self.given.iter().filter(|_| self.size.is_none());
        given.flat_map(|(claim, _)| functions(claim.body())).collect()
    }
}

impl Scheme {
    /// No induction.
    pub fn whole(claim: &Claim) -> Self {
        let branches = vec![Branch::new(Case::of(claim))];
        Self {
            order: None,
            subject: None,
            split: None,
            branches,
            suggested: Vec::new(),
            lemmas: Vec::new(),
            folded: Vec::new(),
        }
    }

    /// One case for each constructor of `term`, and no induction.
    pub fn by_cases(claim: &Claim, term: &Expr) -> Option<Self> {
        let branches = Case::of(claim).split(term).ok()?.into_iter().map(Branch::new).collect();
        Some(Self { split: Some(term.clone()), branches, ..Self::whole(claim) })
    }

    /// Induction in `order`. The guards of `hypotheses` are worked out here.
    pub fn inductive(
        claim: &Claim,
        order: Order,
        split: Option<Expr>,
        hypotheses: &[Hypothesis],
    ) -> Self {
        let split = split.filter(|term| (1..=MOST_CASES).contains(&term.sort().ctors().len()));
        let root = Case::of(claim);
        let cases =
            split.as_ref().and_then(|term| root.split(term).ok()).unwrap_or_else(|| vec![root]);
        let branch = |case| Branch::inductive(case, &order, hypotheses);
        let branches = cases.into_iter().map(branch).collect();
        Self {
            order: Some(order),
            subject: None,
            split,
            branches,
            suggested: Vec::new(),
            lemmas: Vec::new(),
            folded: Vec::new(),
        }
    }

    /// This structural induction with a case for each constructor, if its datatype is a wide one.
    pub fn case_by_case(&self) -> Option<Self> {
        let (Some(order @ Order::Structural(positions)), [all]) = (&self.order, &self.branches[..])
        else {
            return None;
        };
        let at = *positions.first()?;
        let whole = Some(&all.case.instance[at])
            .filter(|whole| (WIDE..=WIDEST).contains(&whole.sort().ctors().len()))?;
        let mut by_ctor = vec![Vec::new(); whole.sort().ctors().len()];
        for hypothesis in &all.hypotheses {
            let mut parts = successors(Some(&hypothesis.args[at]), |part| part.args().first());
            let field = parts.find(|part| part.args().first() == Some(whole));
            if let Some(&Op::Sel(ctor, _)) = field.map(Expr::op) {
                by_ctor[ctor].push(hypothesis);
            }
        }
        let cases = all.case.split(whole).ok()?.into_iter().zip(by_ctor);
        let branches = cases.map(|(case, own)| Branch::inductive(case, order, own)).collect();
        Some(Self { split: Some(whole.clone()), branches, ..self.clone() })
    }

    /// The proof of the claim from that of each branch.
    pub fn join(&self, mut rules: Vec<Rule>) -> Rule {
        match &self.split {
            Some(term) => Rule::Split(term.clone(), rules),
            None => rules.remove(0),
        }
    }
}
