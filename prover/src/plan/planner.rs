//! Expands a tactic into a plan: which instances, with which triggers, go into each case.

use std::sync::{LazyLock, Mutex, PoisonError};

use oath_kernel::logic::{Expr, Fun, FunKind};
use oath_kernel::proof::{
    Case, Claim, Encoding, Obligation, Order, Plan, Refusal, Source, Use, View,
};
use oath_lemmas::arithmetic;
use oath_lemmas::terms::{Bindings, PATTERN, callee, distinct, functions, reachable};
use oath_lemmas::triggers::{self, Reach};
use rustc_hash::FxHashMap;

use super::hypotheses::hypotheses;
use super::{CaseTactic, HORIZON, Leaf, Scheme, Tactic, Tree, equations};

/// A function is inlined if that adds at most this many nodes for each call.
const LARGEST_INLINED: usize = 3_000;

/// A claim, with the choices that all its cases share.
#[derive(Clone)]
pub struct Planner {
    pub claim: Claim,
    pub scheme: Scheme,
    pub opaque: Vec<Fun>,
    pub totals: Vec<Claim>,
    pub leaves: Vec<Leaf>,
}

impl Planner {
    pub fn new(claim: &Claim, scheme: Scheme, opaque: Vec<Fun>, totals: Vec<Claim>) -> Self {
        let leaves = scheme.tree.leaves(Leaf::root(claim));
        Self { claim: claim.clone(), scheme, opaque, totals, leaves }
    }

    /// The kernel's goals for a whole tactic.
    pub fn obligation(claim: &Claim, tactic: &Tactic) -> Result<Obligation, Refusal> {
        let planner =
            Self::new(claim, tactic.scheme.clone(), tactic.opaque.clone(), tactic.totals.clone());
        let cases: Vec<_> = tactic.cases.iter().map(Some).collect();
        Obligation::new(claim, &planner.plan(tactic.lemmas(), &cases)?)
    }

    /// A plan in which only one case has its facts, and the lemmas that it numbers.
    pub fn partial(
        &self,
        leaf: usize,
        case: &CaseTactic,
    ) -> Result<(Obligation, Vec<Claim>), Refusal> {
        let lemmas = distinct(self.totals.iter().chain(&case.lemmas).cloned());
        let cases: Vec<_> = (0..self.leaves.len()).map(|at| (at == leaf).then_some(case)).collect();
        Ok((Obligation::new(&self.claim, &self.plan(lemmas.clone(), &cases)?)?, lemmas))
    }

    fn plan(&self, lemmas: Vec<Claim>, cases: &[Option<&CaseTactic>]) -> Result<Plan, Refusal> {
        if let Some(order) = &self.scheme.order {
            order.check(self.claim.variables())?;
        }
        let own = reachable(functions(self.claim.body()), HORIZON);
        let brought = lemmas[self.totals.len().min(lemmas.len())..]
            .iter()
            .flat_map(|lemma| functions(lemma.body()));
        let world = distinct(own.into_iter().chain(reachable(brought, HORIZON)));
        let safety = world.iter().filter_map(|fun| fun.definition().safe);
        let mut inline = distinct(world.iter().copied().chain(safety));
        inline.retain(|fun| inlined_size(*fun).is_some() && !self.opaque.contains(fun));
        let mut view = View::new(&inline, &lemmas)?;
        let mut solved = self.leaves.iter().zip(cases).map(|(leaf, case)| match case {
            Some(case) => {
                Case::Solve(case.style.encoding(), self.uses(leaf, case, &lemmas, &mut view))
            }
            None => Case::Solve(Encoding::default(), Vec::new()),
        });
        let root = assemble(&self.scheme.tree, &mut solved).ok_or(Refusal::BadSplit)?;
        Ok(Plan { lemmas, order: self.scheme.order.clone(), inline, root })
    }

    fn uses(&self, leaf: &Leaf, case: &CaseTactic, lemmas: &[Claim], view: &mut View) -> Vec<Use> {
        let (style, encoding) = (case.style, case.style.encoding());
        let reach = if style.wide { Reach::Wide } else { Reach::Narrow };
        let conclusion = view.apply(&self.claim.body().substitute(&leaf.instance));
        let (mut uses, mut formulas) = (Vec::new(), vec![conclusion.clone()]);

        let mut assumed = Vec::new();
        for mut args in hypotheses(&self.scheme, leaf) {
            let order = self.scheme.order.as_ref().expect("hypotheses come from an order");
            let formula =
                |args: &[Expr], view: &mut View| view.apply(&self.claim.body().substitute(args));
            args = triggers::determined(&formula(&args, view), args, encoding);
            let loose = triggers::uncovered(&formula(&args, view), encoding);
            for (arg, own) in
                args.iter_mut().zip(&leaf.instance).filter(|(arg, _)| loose.contains(arg))
            {
                *arg = own.clone();
            }
            let (formula, guard) =
                (formula(&args, view), view.apply(&order.below(&args, &leaf.instance)));
            let triggers = triggers::select(&formula, encoding, reach);
            let unknowns = triggers::unknowns(&guard.implies(&formula)).len();
            let is_bound = unknowns == 0
                || (!triggers.is_empty() && unknowns == triggers::unknowns(&formula).len());
            if is_bound && guard.as_bool() != Some(false) && !assumed.contains(&formula) {
                let fuel = if style.patient {
                    style.fuel.min(2)
                } else {
                    style.fuel.min(u8::from(unknowns == 0))
                };
                uses.push(Use { source: Source::Hypothesis, args, triggers, fuel });
                assumed.push(formula.clone());
                formulas.extend([formula, guard]);
            }
        }

        for lemma in &case.lemmas {
            let source = Source::Lemma(lemmas.iter().take_while(|known| *known != lemma).count());
            let args = Expr::vars(PATTERN, lemma.variables());
            let args = triggers::determined(&lemma.body().substitute(&args), args, encoding);
            let formula = view.apply(&lemma.body().substitute(&args));
            let triggers = match arithmetic::law(lemma) {
                Some(law) => law
                    .triggers
                    .iter()
                    .map(|set| set.iter().map(|t| t.substitute(&args)).collect())
                    .collect(),
                None if style.wide => [Reach::Narrow, Reach::Wide]
                    .iter()
                    .flat_map(|reach| triggers::select(&formula, encoding, *reach))
                    .collect(),
                None => triggers::select(&formula, encoding, Reach::Forward),
            };
            if self.is_descent(lemma) {
                uses.push(Use {
                    source,
                    args: leaf.instance.clone(),
                    triggers: Vec::new(),
                    fuel: 0,
                });
            } else if !triggers.is_empty() || formula.scope() == 0 {
                uses.push(Use { source, args, triggers, fuel: 0 });
            } else {
                uses.extend(instances(&formula, &args, &conclusion).map(|args| Use {
                    source,
                    args,
                    triggers: Vec::new(),
                    fuel: 0,
                }));
            }
            formulas.push(formula);
        }

        uses.extend(equations::counted(&conclusion, view));
        let mut defined = distinct(formulas.iter().flat_map(functions));
        let mut next = 0;
        while let Some(&fun) = defined.get(next).filter(|_| next < HORIZON) {
            let definition = fun.definition();
            for formula in definition.body.iter().chain(&definition.fact).chain([&definition.guard])
            {
                for mentioned in functions(&view.apply(formula)) {
                    if !defined.contains(&mentioned) {
                        defined.push(mentioned);
                    }
                }
            }
            uses.extend(equations::defining(fun, style.fuel));
            next += 1;
        }
        uses
    }

    /// Whether this is a totality proof, and `lemma` says that one of the function's calls descends.
    fn is_descent(&self, lemma: &Claim) -> bool {
        let is_totality =
            callee(self.claim.body()).is_some_and(|fun| matches!(fun.kind(), FunKind::Safe(_)));
        is_totality
            && matches!(self.scheme.order, Some(Order::Measure(_)))
            && lemma.variables() == self.claim.variables()
            && arithmetic::law(lemma).is_none()
    }
}

/// Arguments at which a lemma with no trigger shares a term with the conclusion.
fn instances(formula: &Expr, args: &[Expr], conclusion: &Expr) -> impl Iterator<Item = Vec<Expr>> {
    let is_pattern = |term: &&Expr| term.size() > 2 && triggers::unknowns(term).len() == args.len();
    let (patterns, terms) = (formula.subterms(), conclusion.subterms());
    let pairs = patterns
        .into_iter()
        .filter(is_pattern)
        .take(40)
        .flat_map(|p| terms.iter().map(move |t| (p, *t)));
    let matches = pairs.filter_map(|(pattern, term)| Bindings::matching(pattern, term));
    distinct(matches.map(|bindings| args.iter().map(|arg| bindings.apply(arg)).collect()))
        .into_iter()
        .take(8)
}

fn assemble(tree: &Tree, solved: &mut dyn Iterator<Item = Case>) -> Option<Case> {
    match tree {
        Tree::Leaf => solved.next(),
        Tree::Split(variable, arms) => Some(Case::Split(
            *variable,
            arms.iter().map(|arm| assemble(arm, solved)).collect::<Option<_>>()?,
        )),
    }
}

/// How many nodes a call of `fun` becomes, if it is one to inline.
pub fn inlined_size(fun: Fun) -> Option<usize> {
    static SIZES: LazyLock<Mutex<FxHashMap<Fun, Option<usize>>>> = LazyLock::new(Mutex::default);
    let sizes = || SIZES.lock().unwrap_or_else(PoisonError::into_inner);
    let definition = fun.definition();
    let body = definition
        .body
        .as_ref()
        .filter(|_| !definition.recursive && !matches!(fun.kind(), FunKind::Closure))?;
    if let Some(known) = sizes().get(&fun) {
        return *known;
    }
    let size = body
        .subterms()
        .into_iter()
        .map(|term| callee(term).and_then(inlined_size).unwrap_or(1))
        .sum();
    let size = (size <= LARGEST_INLINED).then_some(size);
    sizes().insert(fun, size);
    size
}
