//! Numbers the statements of one explanation, and enters their proofs.

use oath_kernel::lang::Term;
use oath_kernel::logic::{Expr, Fun, FunKind, Op, SelfCall};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{callee, claim_of, distinct, functions, replaced, var_index, variables};
use rustc_hash::FxHashMap;

use super::{Derivation, Function, Statement};
use crate::certificate::Certified;
use crate::present::Presenter;
use crate::{Origin, PropertyId, StuckCase};

pub struct Catalogue<'a> {
    pub presenter: Presenter<'a>,
    pub statements: Vec<Statement>,
    authors: FxHashMap<Expr, PropertyId>,
    /// By formula, which is all that a report keeps of a statement.
    numbers: FxHashMap<Expr, usize>,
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
            statements: vec![Origin::Property(id).into()],
            authors: authored
                .iter()
                .rev()
                .map(|(id, claim, _)| (claim.body().clone(), *id))
                .collect(),
            numbers: claim.map(|claim| (claim.body().clone(), 0)).into_iter().collect(),
        }
    }

    pub fn number(&mut self, claim: &Claim) -> usize {
        if let Some(known) = self.numbers.get(claim.body()) {
            return *known;
        }
        let total =
            callee(claim.body()).and_then(|safe| match (safe.kind(), self.function(safe)) {
                (FunKind::Safe(fun), Function::Safety(hash)) if *claim == Claim::total(*fun) => {
                    Some(hash)
                }
                _ => None,
            });
        let authored = self.authors.get(claim.body()).copied().map(Origin::Property);
        let origin = total.map(Origin::Total).or(authored);
        let origin = origin.unwrap_or_else(|| Origin::Discovered(self.presenter.prop(claim)));
        let is_unspelled = matches!(origin, Origin::Discovered(None));
        let mut about: Vec<Function> = Vec::new();
        for fun in functions(claim.body()).into_iter().filter(|_| is_unspelled) {
            about.extend(Some(self.function(fun)).filter(|function| !about.contains(function)));
        }
        self.numbers.insert(claim.body().clone(), self.statements.len());
        self.add(Statement { about, ..origin.into() })
    }

    /// The number of the statement with this formula.
    pub fn number_of(&mut self, formula: &Expr) -> usize {
        self.numbers.get(formula).copied().unwrap_or_else(|| self.number(&stating(formula)))
    }

    pub fn add(&mut self, statement: Statement) -> usize {
        self.statements.push(statement);
        self.statements.len() - 1
    }

    pub fn numbers(&mut self, claims: &[Claim]) -> Vec<usize> {
        claims.iter().map(|claim| self.number(claim)).collect()
    }

    /// Enters the proof of `proven` and of its lemmas; of other properties, only if `whole`.
    pub fn derive(&mut self, proven: &Certified, whole: bool) {
        let mut pending = vec![proven];
        while let Some(next) = pending.pop() {
            let number = self.number(&next.claim);
            let Statement { origin, proof, .. } = &self.statements[number];
            if proof.is_none() && (whole || number == 0 || !matches!(origin, Origin::Property(_))) {
                let uses = next.lemmas.iter().map(|lemma| self.number(&lemma.claim)).collect();
                let method = self.presenter.method(&next.induction());
                let cost = next.checked().map_or(0, |(_, cost)| *cost);
                self.statements[number].proof = Some(Derivation { method, cost, uses });
                pending.extend(next.lemmas.iter().rev().map(|lemma| &**lemma));
            }
        }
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
            parts.iter_mut().for_each(|part| *part = replaced(part, &value, &shape));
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

    /// A case over the variables of `scope` that knows and needs nothing.
    pub fn case(&self, scope: &[Expr], instance: &[Expr]) -> StuckCase {
        let split = instance.iter().enumerate().filter(|(_, value)| var_index(value).is_none());
        let shape = |(at, value)| Some((at, self.presenter.term(value, scope)?));
        let case: Vec<_> = split.filter_map(shape).collect();
        StuckCase {
            variables: scope.iter().map(|variable| variable.sort().ty().clone()).collect(),
            helpers: self.presenter.helpers_of(case.iter().map(|(_, shape)| shape)),
            case,
            know: Vec::new(),
            need: Term::Bool(true),
            step: None,
        }
    }

    pub fn function(&self, fun: Fun) -> Function {
        match fun.kind() {
            FunKind::Stored(code, _) => match self.presenter.invented_name(fun) {
                Some(name) => Function::Invented(name),
                None => Function::Stored(self.presenter.definition(*code)),
            },
            FunKind::Safe(owner) => match self.function(*owner) {
                Function::Stored(hash) => Function::Safety(hash),
                other => other,
            },
            FunKind::Closure => Function::BuiltIn("a lambda"),
            FunKind::Size { .. } => Function::BuiltIn("the size of a value"),
            FunKind::Bytes => Function::BuiltIn("the test for a list of bytes"),
            FunKind::Hmac => Function::BuiltIn("hmac-sha256"),
            FunKind::Exception => Function::BuiltIn("an argument on which a function is unsafe"),
        }
    }
}

/// The claim with this formula. Its variables keep their positions, unless one of them is unused.
pub fn stating(formula: &Expr) -> Claim {
    let mut used = variables(formula);
    used.sort_by_key(var_index);
    let claim = Claim::new(used.iter().map(Expr::sort).collect(), formula.clone());
    claim.unwrap_or_else(|| claim_of(formula))
}

impl From<Origin> for Statement {
    fn from(origin: Origin) -> Self {
        Self { origin, about: Vec::new(), proof: None }
    }
}
