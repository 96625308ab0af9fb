//! Numbers the statements of one explanation, and describes goals and proofs in their terms.

use oath_kernel::lang::Term;
use oath_kernel::logic::{Expr, Fun, FunKind, Op, SelfCall};
use oath_kernel::proof::{Claim, Source};
use oath_lemmas::terms::{callee, distinct, is_ctor, var_index, variables};
use rustc_hash::FxHashMap;

use super::{Attempt, Derivation, Function, Statement, Symbol, Wording};
use crate::present::Presenter;
use crate::proven::Proven;
use crate::search::Asked;
use crate::solver::Solver;
use crate::{Origin, PropertyId, StuckCase};

pub struct Catalogue<'a> {
    pub presenter: Presenter<'a>,
    pub statements: Vec<Statement>,
    authors: FxHashMap<Claim, PropertyId>,
    numbers: FxHashMap<Claim, usize>,
}

impl<'a> Catalogue<'a> {
    /// Where several of `authored` say the same, the first is named.
    pub fn new(
        presenter: Presenter<'a>,
        (id, claim): (PropertyId, Option<Claim>),
        authored: &[(PropertyId, Claim, bool)],
    ) -> Self {
        Self {
            presenter,
            statements: vec![Statement { origin: Origin::Property(id), proof: None }],
            authors: authored.iter().rev().map(|(id, claim, _)| (claim.clone(), *id)).collect(),
            numbers: claim.map(|claim| (claim, 0)).into_iter().collect(),
        }
    }

    pub fn number(&mut self, claim: &Claim) -> usize {
        if let Some(known) = self.numbers.get(claim) {
            return *known;
        }
        let total =
            callee(claim.body()).and_then(|safe| match (safe.kind(), self.function(safe)) {
                (FunKind::Safe(fun), Function::Safety(hash)) if *claim == Claim::total(*fun) => {
                    Some(hash)
                }
                _ => None,
            });
        let authored = self.authors.get(claim).copied().map(Origin::Property);
        let origin = total.map(Origin::Total).or(authored);
        let number =
            self.add(origin.unwrap_or_else(|| Origin::Discovered(self.presenter.prop(claim))));
        self.numbers.insert(claim.clone(), number);
        number
    }

    pub fn add(&mut self, origin: Origin) -> usize {
        self.statements.push(Statement { origin, proof: None });
        self.statements.len() - 1
    }

    pub fn numbers(&mut self, claims: &[Claim]) -> Vec<usize> {
        claims.iter().map(|claim| self.number(claim)).collect()
    }

    /// Enters the proof of `proven` and of its lemmas; of other properties, only if `whole`.
    pub fn derive(&mut self, proven: &Proven, whole: bool) {
        let mut pending = vec![proven];
        while let Some(next) = pending.pop() {
            let number = self.number(&next.claim);
            let Statement { origin, proof } = &self.statements[number];
            if proof.is_none() && (whole || number == 0 || !matches!(origin, Origin::Property(_))) {
                let uses = next.lemmas.iter().map(|lemma| self.number(&lemma.claim)).collect();
                let method = self.presenter.method(&next.tactic.scheme.order);
                self.statements[number].proof = Some(Derivation { method, cost: next.cost, uses });
                pending.extend(next.lemmas.iter().rev().map(|lemma| &**lemma));
            }
        }
    }

    /// `None` for a goal that was true as it stood, so that no solver saw it.
    pub fn attempt(&mut self, asked: Asked, solver: &Solver) -> Option<Attempt> {
        let Asked { planner, leaf, case, answer, cost } = asked;
        let (obligation, lemmas) = planner.partial(leaf, &case).ok()?;
        let goal =
            obligation.goals().get(leaf).filter(|goal| goal.conclusion.as_bool() != Some(true))?;
        let (script, style, subject) = (goal.script(), case.style, self.number(&planner.claim));

        let mut legend = Vec::new();
        for (at, sort) in script.datatypes.iter().enumerate() {
            legend.push((format!("D{at}"), Symbol::Type(sort.ty().clone())));
        }
        for (at, fun) in script.functions.iter().enumerate() {
            legend.push((format!("f{at}"), Symbol::Function(self.function(*fun))));
        }
        for (at, variable) in script.constants.iter().filter_map(var_index).enumerate() {
            legend.push((format!("x{at}"), Symbol::Variable(variable)));
        }
        for (at, fact) in goal.facts.iter().enumerate() {
            let symbol = match fact.source {
                Source::Lemma(lemma) => Symbol::Lemma(self.number(&lemmas[lemma])),
                Source::Hypothesis => Symbol::Hypothesis,
                Source::Equation(fun) | Source::Fact(fun) => Symbol::Definition(self.function(fun)),
            };
            legend.push((format!("u{at}"), symbol));
        }
        Some(Attempt {
            subject,
            method: self.presenter.method(&planner.scheme.order),
            case: self.case(&Expr::vars(0, &goal.variables), &goal.instance),
            wording: Wording {
                unfolding: style.fuel,
                wide: style.wide,
                patient: style.patient,
                nonlinear: style.nonlinear,
            },
            offered: self.numbers(&case.lemmas),
            assumed: Vec::new(),
            query: solver.query(script.text, style),
            answer,
            cost,
            legend,
        })
    }

    /// A call as a case over the parameters of `fun`, split as the matches that lead to it are.
    pub fn call(&self, fun: Fun, call: &SelfCall) -> Option<StuckCase> {
        let params = Expr::vars(0, fun.params());
        let mut parts =
            [params.clone(), call.path.clone(), vec![fun.call(call.args.clone())]].concat();
        let mut scope = distinct(parts.iter().flat_map(variables));
        for at in params.len()..parts.len() - 1 {
            let (&Op::Is(ctor), [value]) = (parts[at].op(), parts[at].args()) else { continue };
            let (value, unused) = (value.clone(), scope.iter().map(Expr::scope).max().unwrap_or(0));
            let fields = Expr::vars(unused as usize, &value.sort().ctors()[ctor]);
            let shape = Expr::new(Op::Ctor(value.sort(), ctor), fields.clone());
            parts
                .iter_mut()
                .for_each(|part| *part = oath_lemmas::terms::replaced(part, &value, &shape));
            if var_index(&value).is_none() {
                parts[at] = value.equals(&shape);
            }
            scope.extend(fields);
        }
        let (need, path) = parts[params.len()..].split_last()?;
        let conditions = path.iter().filter(|condition| condition.as_bool().is_none());
        Some(StuckCase {
            know: conditions
                .filter_map(|condition| self.presenter.term(condition, &scope))
                .collect(),
            need: self.presenter.term(need, &scope)?,
            ..self.case(&scope, &parts[..params.len()])
        })
    }

    fn case(&self, scope: &[Expr], instance: &[Expr]) -> StuckCase {
        let split = instance.iter().enumerate().filter(|(_, value)| is_ctor(value));
        StuckCase {
            variables: scope.iter().map(|variable| variable.sort().ty().clone()).collect(),
            case: split
                .filter_map(|(at, value)| Some((at, self.presenter.term(value, scope)?)))
                .collect(),
            know: Vec::new(),
            need: Term::Bool(true),
        }
    }

    fn function(&self, fun: Fun) -> Function {
        match fun.kind() {
            FunKind::Stored(code, _) => Function::Stored(self.presenter.definition(*code)),
            FunKind::Safe(owner) => match self.function(*owner) {
                Function::Stored(hash) => Function::Safety(hash),
                other => other,
            },
            FunKind::Closure => Function::BuiltIn("a lambda"),
            FunKind::Size { .. } => Function::BuiltIn("the size of a value"),
            FunKind::Bytes => Function::BuiltIn("the test for a list of bytes"),
            FunKind::Hmac => Function::BuiltIn("hmac-sha256"),
        }
    }
}
