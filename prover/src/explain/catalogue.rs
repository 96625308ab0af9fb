//! Numbers the statements of one explanation, and enters their proofs.

use std::cell::OnceCell;

use oath_kernel::lang::{Env, Hash, Prop, Term};
use oath_kernel::logic::{Expr, Fun, FunKind, Op, SelfCall, Sort, lower_function};
use oath_kernel::proof::Claim;
use oath_lemmas::terms::{
    callee, claim_of, distinct, functions, is_stored, reachable, replaced, var_index, variables,
    without_safety,
};
use oath_lemmas::tuning::TUNING;
use rustc_hash::FxHashMap;

use super::{Derivation, Function, Statement};
use crate::certificate::Certified;
use crate::present::{Folder, Presenter};
use crate::{Origin, PropertyId, StuckCase};

pub struct Catalogue<'a> {
    pub presenter: Presenter<'a>,
    pub statements: Vec<Statement>,
    authors: FxHashMap<Expr, PropertyId>,
    /// By formula, which is all that a report keeps of a statement.
    numbers: FxHashMap<Expr, usize>,
    /// The property's formula, and the definitions near it.
    around: (&'a Env, Option<Expr>, Vec<Hash>),
    /// The author's functions among those. Most explanations never ask for them.
    vocabulary: OnceCell<(Vec<Fun>, Folder)>,
}

impl<'a> Catalogue<'a> {
    /// Where several of `authored` say the same, the first is named.
    pub fn new(
        presenter: Presenter<'a>,
        (id, claim): (PropertyId, Option<Claim>),
        authored: &[(PropertyId, Claim, bool)],
        (env, nearby): (&'a Env, &[Hash]),
    ) -> Self {
        Self {
            presenter,
            around: (env, claim.as_ref().map(|claim| claim.body().clone()), nearby.to_vec()),
            vocabulary: OnceCell::new(),
            statements: vec![Origin::Property(id).into()],
            authors: authored
                .iter()
                .rev()
                .map(|(id, claim, _)| (claim.body().clone(), *id))
                .collect(),
            numbers: claim.map(|claim| (claim.body().clone(), 0)).into_iter().collect(),
        }
    }

    fn vocabulary(&self) -> &(Vec<Fun>, Folder) {
        self.vocabulary.get_or_init(|| {
            let (env, formula, nearby) = &self.around;
            let is_plain = |hash: &&Hash| env.func(hash).is_some_and(|func| func.type_params == 0);
            let plain = nearby.iter().filter(is_plain).take(TUNING.horizon);
            let plain = plain.filter_map(|hash| lower_function(env, *hash, &[]).ok());
            let reached = reachable(formula.iter().flat_map(functions), TUNING.horizon);
            let mut all = distinct(reached.into_iter().chain(plain));
            all.retain(|fun| is_stored(*fun) && !self.is_claim(*fun));
            (all.clone(), Folder::new(all))
        })
    }

    /// Whether `fun` is only the claim of a stated lemma, which no source can call.
    fn is_claim(&self, fun: Fun) -> bool {
        let body = fun.definition().body.as_ref().map(without_safety);
        fun.result() == Sort::bool()
            && self.authors.keys().any(|claim| Some(without_safety(claim)) == body)
    }

    /// The author's functions near the property.
    pub fn functions(&self) -> &[Fun] {
        &self.vocabulary().0
    }

    pub fn folder(&self) -> &Folder {
        &self.vocabulary().1
    }

    /// A guess as its author would have stated it, if Oath can spell it.
    pub fn prop(&self, claim: &Claim) -> Option<Prop> {
        let folded = Claim::new(claim.variables().to_vec(), self.folder().fold(claim.body()));
        self.presenter.prop(folded.as_ref().unwrap_or(claim))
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
        let origin = origin.unwrap_or_else(|| Origin::Discovered(self.prop(claim)));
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
