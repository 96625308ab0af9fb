//! Applies the steps of a script to its claim, which gives a certificate with its leaves left open.

use oath_kernel::logic::{Expr, Fun, Op};
use oath_kernel::proof::{Case, Claim, Order};
use oath_lemmas::terms::{callee, var_index};
use oath_steps::{Action, Arm, Phrase, Place, Step};

use super::StepFault;
use super::lower::{Cited, Lowering, by_measure, by_recursion};

/// Splits multiply, and each case takes a search.
const MOST_CASES: usize = 2_000;

pub struct Outline<'s> {
    pub order: Option<Order>,
    /// The call whose recursion the author follows.
    pub call: Option<Expr>,
    /// Every lemma that a step names, with that step.
    pub cited: Vec<(&'s Place, Cited)>,
    pub tree: Tree<'s>,
}

pub enum Tree<'s> {
    Split(Expr, Vec<Tree<'s>>),
    /// The proof of a `have`, and the rest.
    Cut(&'s Place, Expr, Box<[Tree<'s>; 2]>),
    Open(Box<Situation<'s>>),
    /// A step that cannot be taken here.
    Fault(&'s Place, StepFault, Box<Situation<'s>>),
}

/// A case, and what the steps on the way to it have brought in.
#[derive(Clone)]
pub struct Situation<'s> {
    /// Its assumptions are those of the splits alone.
    pub case: Case,
    pub facts: Vec<Fact<'s>>,
    /// The innermost `case`, `have` or proof.
    pub within: &'s Place,
    /// Whether the conclusion is the claim's, and not that of a `have`.
    pub is_main: bool,
    /// The author's name for each of the case's variables.
    pub names: Vec<String>,
    /// The value of each variable that a step can mention.
    scope: Vec<Expr>,
}

#[derive(Clone)]
pub struct Fact<'s> {
    pub step: &'s Place,
    pub ground: Ground,
    pub args: Vec<Expr>,
}

#[derive(Clone)]
pub enum Ground {
    /// The one argument, which a cut has proven.
    Have,
    Lemma(Claim),
    Hypothesis,
    Equation(Fun),
}

struct Walk<'a, 's> {
    lowering: Lowering<'a>,
    claim: &'a Claim,
    order: Option<Order>,
    call: Option<Expr>,
    cited: Vec<(&'s Place, Cited)>,
    cases: usize,
}

impl<'s> Outline<'s> {
    pub fn new(lowering: Lowering<'s>, claim: &Claim) -> Self {
        let script = &*lowering.written.script;
        let (case, mut names) = (Case::of(claim), script.variables.clone());
        names.resize(case.variables.len(), String::new());
        let (scope, within) = (case.instance.clone(), &script.place);
        let start = Situation { case, facts: Vec::new(), within, is_main: true, names, scope };
        let mut walk =
            Walk { lowering, claim, order: None, call: None, cited: Vec::new(), cases: 0 };
        let tree = walk.steps(start, &Vec::from_iter(&script.steps));
        Self { order: walk.order, call: walk.call, cited: walk.cited, tree }
    }
}

impl<'s> Walk<'_, 's> {
    fn steps(&mut self, mut here: Situation<'s>, steps: &[&'s Step]) -> Tree<'s> {
        for (at, Step { place, action }) in steps.iter().enumerate() {
            let taken = match action {
                Action::Cases(value, arms) => {
                    return self.cases(here, place, value, arms, &steps[at + 1..]);
                }
                Action::Have(claim, own) => {
                    return self.have(here, place, claim, own, &steps[at + 1..]);
                }
                _ => self.bring_in(&mut here, place, action).unwrap_or(Err(StepFault::Unusable)),
            };
            if let Err(fault) = taken {
                return Tree::Fault(place, fault, Box::new(here));
            }
        }
        // The hypotheses of a structural induction are about fields, so the value is taken apart.
        match &self.order {
            Some(Order::Structural(positions)) if here.is_main => {
                let value = here.case.instance[positions[0]].clone();
                match var_index(&value) {
                    Some(_) => self.split(here, value, &[], &[]),
                    None => Tree::Open(Box::new(here)),
                }
            }
            _ => Tree::Open(Box::new(here)),
        }
    }

    /// Takes a step that leaves one case. `None` if its terms are of no use.
    fn bring_in(
        &mut self,
        here: &mut Situation<'s>,
        step: &'s Place,
        action: &Action,
    ) -> Option<Result<(), StepFault>> {
        let (lowering, scope) = (self.lowering, &here.scope);
        let (ground, args) = match action {
            Action::Measure(terms) => {
                let terms = terms.iter().map(|term| lowering.value(term, scope));
                return self.induct(by_measure(&terms.collect::<Option<Vec<_>>>()?)?);
            }
            Action::Recursion(call) => {
                let order = by_recursion(self.call.insert(lowering.value(call, scope)?))?;
                return self.induct(order);
            }
            Action::Use(lemma, args) => {
                let cited = lowering.cited(lemma)?;
                let claim = cited.claim.clone();
                if self.cited.iter().all(|(known, _)| *known != step) {
                    self.cited.push((step, cited));
                }
                if args.is_empty() && !claim.variables().is_empty() {
                    return Some(Ok(()));
                }
                let args = lowering.arguments(args, claim.variables(), scope)?;
                (Ground::Lemma(claim), args)
            }
            Action::Hypothesis(args) => {
                let args = lowering.arguments(args, self.claim.variables(), scope)?;
                if self.order.as_ref()?.below(&args, &here.case.instance).as_bool() == Some(false) {
                    return Some(Err(StepFault::NotSmaller));
                }
                (Ground::Hypothesis, args)
            }
            Action::Unfold(call) => {
                let call = lowering.value(call, scope)?;
                let fun = callee(&call).filter(|fun| fun.definition().body.is_some())?;
                (Ground::Equation(fun), call.args().to_vec())
            }
            Action::Cases(..) | Action::Have(..) => return None,
        };
        here.facts.push(Fact { step, ground, args });
        Some(Ok(()))
    }

    /// There is one induction, and it comes before any split.
    fn induct(&mut self, order: Order) -> Option<Result<(), StepFault>> {
        order
            .check(self.claim.variables())
            .ok()
            .filter(|()| self.order.is_none() && self.cases == 0)?;
        self.order = Some(order);
        Some(Ok(()))
    }

    fn have(
        &mut self,
        mut here: Situation<'s>,
        step: &'s Place,
        claim: &Phrase,
        own: &'s [Step],
        rest: &[&'s Step],
    ) -> Tree<'s> {
        let Some(formula) = self.lowering.formula(claim, &here.scope) else {
            return Tree::Fault(step, StepFault::Unusable, Box::new(here));
        };
        self.cases += 1;
        if self.cases > MOST_CASES {
            return Tree::Fault(step, StepFault::TooManyCases, Box::new(here));
        }
        let case = Case { conclusion: formula.clone(), ..here.case.clone() };
        let aside = Situation { case, within: step, is_main: false, ..here.clone() };
        let shown = self.steps(aside, &Vec::from_iter(own));
        here.facts.push(Fact { step, ground: Ground::Have, args: vec![formula.clone()] });
        Tree::Cut(step, formula, Box::new([shown, self.steps(here, rest)]))
    }

    fn cases(
        &mut self,
        mut here: Situation<'s>,
        step: &'s Place,
        value: &Phrase,
        arms: &'s [Arm],
        rest: &[&'s Step],
    ) -> Tree<'s> {
        // The fields of an earlier `case` have gone out of scope.
        here.scope.truncate(value.scope.len());
        let value = self.lowering.value(value, &here.scope);
        match value.filter(|value| here.case.split(value).is_ok()) {
            _ if self.cases > MOST_CASES => {
                Tree::Fault(step, StepFault::TooManyCases, Box::new(here))
            }
            Some(value) => self.split(here, value, arms, rest),
            None => Tree::Fault(step, StepFault::Unusable, Box::new(here)),
        }
    }

    fn split(
        &mut self,
        here: Situation<'s>,
        value: Expr,
        arms: &'s [Arm],
        rest: &[&'s Step],
    ) -> Tree<'s> {
        let (cases, known) =
            (here.case.split(&value).unwrap_or_default(), here.case.variables.len());
        self.cases += cases.len();
        let branch = |(index, case): (usize, Case)| {
            let fields = Expr::vars(known, &case.variables[known..]);
            let mut next = Situation { case, ..here.clone() };
            if let Some(at) = var_index(&value).filter(|_| !value.sort().ctors().is_empty()) {
                let mut values = Expr::vars(0, &here.case.variables);
                values[at] = Expr::new(Op::Ctor(value.sort(), index), fields.clone());
                let terms =
                    next.facts.iter_mut().flat_map(|fact| &mut fact.args).chain(&mut next.scope);
                terms.for_each(|term| *term = term.substitute(&values));
            }
            let arm = arms.iter().find(|arm| arm.index == index);
            if let Some(arm) = arm {
                next.within = &arm.place;
                next.names.extend_from_slice(&arm.fields);
                next.scope.extend(fields);
            }
            next.names.resize(next.case.variables.len(), String::new());
            let steps = arm.into_iter().flat_map(|arm| &arm.steps).chain(rest.iter().copied());
            self.steps(next, &Vec::from_iter(steps))
        };
        let branches = cases.into_iter().enumerate().map(branch).collect();
        Tree::Split(value, branches)
    }
}
