//! Lowers a well-typed term to its value and the condition under which evaluating it is safe.

use std::ops::Range;

use super::descent::descent;
use super::sort::is_too_large;
use super::visits::{Visit, spine};
use super::{Definition, Expr, Fun, FunKind, Op, SelfCall, Shape, Sort};
use crate::lang::{Env, Hash, MAX_NESTING, Prim, Prop, Term, Ty};

/// Applying a lambda copies its body, so lambdas that apply each other can double at each `let`.
const MAX_LAMBDA_NODES: usize = 50_000;
/// Each self-call keeps the conditions that lead to it, so their total can grow as a square.
const MAX_PATH_TESTS: usize = 25_000_000;

/// Something that the logic cannot express.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsupported {
    /// The construct, in words.
    pub construct: &'static str,
    /// The code hashes of the calls that lead to it, outermost first.
    pub path: Vec<Hash>,
}

impl From<&'static str> for Unsupported {
    fn from(construct: &'static str) -> Self {
        Self { construct, path: Vec::new() }
    }
}

const ILL_TYPED: &str = "a term that is not well typed";

type Lowering<T> = Result<T, Unsupported>;

struct Lowered {
    value: Expr,
    ok: Expr,
}

/// The binders' sorts, and the formula that says: `prop` is safe and true.
pub(crate) fn lower_property(env: &Env, this: Hash, prop: &Prop) -> Lowering<(Vec<Sort>, Expr)> {
    let sorts: Vec<Sort> =
        prop.binders.iter().map(|ty| Sort::of(env, ty)).collect::<Result<_, _>>()?;
    let Lowered { value, ok } = Scope::new(env, this, &[], &sorts).term(&prop.body)?;
    Ok((sorts, build(Op::Prim(Prim::And), vec![ok, value])?))
}

/// The symbol for the stored function `hash` at closed type arguments.
pub fn lower_function(env: &Env, hash: Hash, type_args: &[Ty]) -> Lowering<Fun> {
    let (func, code) = env.func(&hash).zip(env.code_hash(&hash)).ok_or(ILL_TYPED)?;
    let called_from_here = |mut inner: Unsupported| {
        inner.path.insert(0, code);
        inner
    };
    if type_args.len() != func.type_params as usize {
        return Err(ILL_TYPED.into());
    }
    if type_args.iter().any(is_too_large) {
        return Err(called_from_here("a very large type".into()));
    }
    let whole = Sort::of(env, &func.ty.substitute(type_args));
    let (mut result, mut body) = (whole.map_err(|why| called_from_here(why.into()))?, &func.body);
    let mut params = Vec::new();
    while let (Term::Lam(_, inner), &Shape::Arrow(from, to)) = (body, result.shape()) {
        params.push(from);
        (result, body) = (to, inner);
    }
    let identity = Ty::Data(code, type_args.to_vec()).encode();
    let fun = Fun::intern(FunKind::Stored(code, type_args.to_vec()), &identity, params, result);
    let definition = fun.slot().get_or_init(|| define(env, hash, type_args, fun, body));
    definition.as_ref().map(|_| fun).map_err(|inner| called_from_here(inner.clone()))
}

fn define(env: &Env, hash: Hash, type_args: &[Ty], fun: Fun, body: &Term) -> Lowering<Definition> {
    // Callees go first, or the depth of each would add to its caller's on the stack. Each keeps its
    // result, so an error comes again where the body meets it.
    for callee in body.subterms().filter(|term| matches!(term, Term::Ref(..))) {
        _ = Scope::new(env, hash, type_args, &[]).callee(callee);
    }
    let lower = |safe: Option<Fun>| {
        let mut scope = Scope::new(env, hash, type_args, fun.params());
        scope.defining = Some((fun, safe));
        scope.term(body).map(|lowered| (lowered, scope.calls))
    };
    // Self-calls are first taken to be safe, which induction justifies if they descend.
    let (Lowered { value, ok }, calls) = lower(None)?;
    let (params, recursive) = (Expr::vars(0, fun.params()), !calls.is_empty());
    let plain = descent(&params, &calls, false);
    let is_plain = plain.is_some();
    let descent = plain.or_else(|| descent(&params, &calls, true));
    let (structural, descent) = (descent.is_some(), descent.unwrap_or_default());
    let mut definition =
        Definition { calls, descent, ..Definition::equation(Some(value), recursive) };
    if !is_plain || ok.as_bool() != Some(true) {
        let safe =
            Fun::intern(FunKind::Safe(fun), &fun.digest().0, fun.params().to_vec(), Sort::bool());
        let mut owed = if recursive { lower(Some(safe))?.0.ok } else { ok.clone() };
        if structural && !is_plain {
            // The visitor is safe only if every call is, so induction must show all at once.
            let sorts = fun.params().iter().enumerate().rev();
            owed = owed.or(&sorts.fold(ok, |ok, (index, sort)| always(ok, index, *sort)));
        }
        let recursive = recursive && (is_plain || owed.as_bool() != Some(true));
        safe.slot().get_or_init(|| Ok(Definition::equation(Some(owed), recursive)));
        definition.safe = Some(safe);
        if !structural {
            definition.guard = safe.call(params);
        }
    }
    Ok(definition)
}

/// That `formula` holds for every value of variable `index`, its highest.
fn always(formula: Expr, index: usize, sort: Sort) -> Expr {
    if formula.scope() as usize <= index {
        return formula;
    }
    Expr::new(Op::Always, vec![formula.abstracted(index, sort)])
}

struct Scope<'a> {
    env: &'a Env,
    /// What `SelfRef` means.
    this: Hash,
    type_args: &'a [Ty],
    /// The function whose body this is, and the predicate that its self-calls owe.
    defining: Option<(Fun, Option<Fun>)>,
    /// The value of each bound variable, innermost last.
    locals: Vec<Expr>,
    /// How many of the logic's variables are in use: parameters, then those of open lambdas.
    variables: usize,
    path: Vec<Expr>,
    calls: Vec<SelfCall>,
    depth: usize,
}

impl<'a> Scope<'a> {
    fn new(env: &'a Env, this: Hash, type_args: &'a [Ty], params: &[Sort]) -> Self {
        let (locals, variables) = (Expr::vars(0, params), params.len());
        let (path, calls) = (Vec::new(), Vec::new());
        Self { env, this, type_args, defining: None, locals, variables, path, calls, depth: 0 }
    }

    fn sort(&self, ty: &Ty) -> Lowering<Sort> {
        Ok(Sort::of(self.env, &ty.substitute(self.type_args))?)
    }

    fn term(&mut self, term: &Term) -> Lowering<Lowered> {
        // Every later pass recurs over expressions.
        if self.depth == MAX_NESTING {
            return Err("a term nested more than 250,000 deep".into());
        }
        self.depth += 1;
        let lowered = self.node(term);
        self.depth -= 1;
        lowered
    }

    fn node(&mut self, term: &Term) -> Lowering<Lowered> {
        let safe = |value: Expr| Ok(Lowered { value, ok: Expr::bool(true) });
        match term {
            Term::Var(index) => {
                safe(self.locals.iter().rev().nth(*index as usize).ok_or(ILL_TYPED)?.clone())
            }
            Term::Int(n) => safe(Expr::int(n.clone())),
            Term::Bool(truth) => safe(Expr::bool(*truth)),
            Term::Rat(q) => safe(build(Op::Rat(q.clone()), Vec::new())?),
            Term::Float(x) => safe(Expr::new(Op::Float(*x), Vec::new())),
            Term::Lam(ty, body) => {
                self.lambda(self.sort(ty)?, |scope, param| scope.under(vec![param], None, body))
            }
            Term::App(..) | Term::Ref(..) | Term::SelfRef(_) => self.application(term),
            Term::Let(_, bound, body) => {
                let bound = self.term(bound)?;
                let body = self.under(vec![bound.value], None, body)?;
                Ok(Lowered { value: body.value, ok: bound.ok.and(&body.ok) })
            }
            Term::If(test, yes, no) => {
                let test = self.term(test)?;
                let otherwise = build(Op::Prim(Prim::Not), vec![test.value.clone()])?;
                let yes = self.under(Vec::new(), Some(test.value.clone()), yes)?;
                let no = self.under(Vec::new(), Some(otherwise), no)?;
                let ok = test.ok.and(&test.value.ite(&yes.ok, &no.ok));
                Ok(Lowered { value: build(Op::Ite, vec![test.value, yes.value, no.value])?, ok })
            }
            Term::Match(_, scrutinee, arms) => self.matching(scrutinee, arms),
            Term::Prim(prim, operands) => {
                let (operands, ok) = self.terms(operands.iter())?;
                let Lowered { value, ok: defined } = primitive(*prim, operands)?;
                Ok(Lowered { value, ok: ok.and(&defined) })
            }
            Term::Ctor(hash, ctor, type_args, fields) => {
                let sort = self.sort(&Ty::Data(*hash, type_args.clone()))?;
                let (fields, ok) = self.terms(fields.iter())?;
                Ok(Lowered { value: build(Op::Ctor(sort, *ctor as usize), fields)?, ok })
            }
            Term::Record(fields) => {
                let (values, ok) = self.terms(fields.iter().map(|(_, field)| field))?;
                let names = fields.iter().map(|(name, _)| name.clone());
                let sorts: Vec<_> = names.zip(values.iter().map(Expr::sort)).collect();
                let sort = Sort::record(sorts);
                if is_too_large(sort.ty()) {
                    return Err("a very large type".into());
                }
                Ok(Lowered { value: build(Op::Ctor(sort, 0), values)?, ok })
            }
            Term::Field(record, name) => {
                let Lowered { value, ok } = self.term(record)?;
                let Ty::Record(fields) = value.sort().ty() else { return Err(ILL_TYPED.into()) };
                let field = fields.iter().position(|(known, _)| known == name).ok_or(ILL_TYPED)?;
                Ok(Lowered { value: build(Op::Sel(0, field), vec![value])?, ok })
            }
        }
    }

    /// Evaluation is strict: all of them must be safe.
    fn terms<'t>(&mut self, terms: impl Iterator<Item = &'t Term>) -> Lowering<(Vec<Expr>, Expr)> {
        let lowered: Vec<Lowered> = terms.map(|term| self.term(term)).collect::<Lowering<_>>()?;
        let ok = Expr::all(lowered.iter().map(|each| each.ok.clone()));
        Ok((lowered.into_iter().map(|each| each.value).collect(), ok))
    }

    /// Lowers `term` with more variables bound, where `condition` is known.
    fn under(
        &mut self,
        bound: Vec<Expr>,
        condition: Option<Expr>,
        term: &Term,
    ) -> Lowering<Lowered> {
        let (locals, path) = (self.locals.len(), self.path.len());
        self.locals.extend(bound);
        self.path.extend(condition);
        let lowered = self.term(term);
        self.locals.truncate(locals);
        self.path.truncate(path);
        lowered
    }

    fn matching(&mut self, scrutinee: &Term, arms: &[Term]) -> Lowering<Lowered> {
        let Lowered { value, ok } = self.term(scrutinee)?;
        let (mut values, mut oks) = (Vec::new(), Vec::new());
        if arms.is_empty() || arms.len() != value.sort().ctors().len() {
            return Err(ILL_TYPED.into());
        }
        for (ctor, arm) in arms.iter().enumerate() {
            let arm = self.under(value.fields(ctor), Some(value.is(ctor)), arm)?;
            values.push(arm.value);
            oks.push(arm.ok);
        }
        if values.iter().any(|arm| arm.sort() != values[0].sort()) {
            return Err(ILL_TYPED.into());
        }
        Ok(Lowered { value: value.cases(values), ok: ok.and(&value.cases(oks)) })
    }

    /// A function value is safe only if its body is safe for every argument.
    fn lambda(
        &mut self,
        param: Sort,
        body: impl FnOnce(&mut Self, Expr) -> Lowering<Lowered>,
    ) -> Lowering<Lowered> {
        let index = self.variables;
        self.variables += 1;
        let Lowered { value, ok } = body(self, Expr::var(index, param))?;
        self.variables -= 1;
        if value.subterms().len() > MAX_LAMBDA_NODES {
            return Err("a lambda that is very large once those it applies are expanded".into());
        }
        Ok(Lowered { value: value.abstracted(index, param), ok: always(ok, index, param) })
    }

    fn application(&mut self, term: &Term) -> Lowering<Lowered> {
        let (head, operands) = spine(term);
        let (mut args, mut args_ok, mut calls) = (Vec::new(), Expr::bool(true), Vec::new());
        for operand in &operands {
            let first = self.calls.len();
            let Lowered { value, ok } = self.term(operand)?;
            args_ok = args_ok.and(&ok);
            args.push(value);
            calls.push(first..self.calls.len());
        }
        let Lowered { mut value, ok } = match self.callee(head)? {
            Some(fun) => {
                for (at, calls) in calls.into_iter().enumerate().filter(|(_, it)| !it.is_empty()) {
                    self.note_visits(head, (at, operands[at]), &args, calls);
                }
                let given = args.drain(..args.len().min(fun.params().len())).collect();
                self.call(fun, given)?
            }
            None => self.term(head)?,
        };
        // Applying a safe function value to a safe argument is safe.
        for arg in args {
            value = build(Op::Apply, vec![value, arg])?;
        }
        Ok(Lowered { value, ok: args_ok.and(&ok) })
    }

    /// Notes what `head` feeds to its operand at `visitor`, in the `calls` that this operand makes.
    fn note_visits(
        &mut self,
        head: &Term,
        (visitor, operand): (usize, &Term),
        args: &[Expr],
        mut calls: Range<usize>,
    ) {
        let (&Term::Ref(walker, _), Some((own, _))) = (head, self.defining) else { return };
        let (mut slots, mut body) = (0, operand);
        while let Term::Lam(_, inner) = body {
            (slots, body) = (slots + 1, inner);
        }
        if let (Term::SelfRef(_), given) = spine(operand) {
            // The calls before the last are in its operands, outside the lambda that it stands for.
            (slots, calls.start) = (own.params().len().saturating_sub(given.len()), calls.end - 1);
        }
        let (mut sort, known) = (args[visitor].sort(), &mut Default::default());
        for slot in 0..slots {
            let &Shape::Arrow(from, to) = sort.shape() else { return };
            let is_walked = |data: &usize| {
                !args[*data].sort().ctors().is_empty()
                    && Visit { walker, visitor, slot, data: *data }.holds(self.env, known)
            };
            // One source for each variable keeps the search for a descent linear.
            if let Some(data) = (0..args.len()).find(is_walked) {
                for call in &mut self.calls[calls.clone()] {
                    call.visited.push((Expr::var(self.variables + slot, from), args[data].clone()));
                }
            }
            sort = to;
        }
    }

    fn callee(&self, head: &Term) -> Lowering<Option<Fun>> {
        let (hash, type_args) = match head {
            Term::Ref(hash, type_args) => (*hash, type_args),
            Term::SelfRef(type_args) => (self.this, type_args),
            _ => return Ok(None),
        };
        let type_args: Vec<Ty> = type_args.iter().map(|ty| ty.substitute(self.type_args)).collect();
        match (head, self.defining) {
            (Term::SelfRef(_), Some((fun, _))) if type_args == self.type_args => Ok(Some(fun)),
            (Term::SelfRef(_), Some(_)) => Err("a recursive call at other type arguments".into()),
            _ => lower_function(self.env, hash, &type_args).map(Some),
        }
    }

    /// A partial application is the lambda that takes the remaining arguments.
    fn call(&mut self, fun: Fun, mut args: Vec<Expr>) -> Lowering<Lowered> {
        if let Some(&missing) = fun.params().get(args.len()) {
            return self.lambda(missing, |scope, param| {
                args.push(param);
                scope.call(fun, args)
            });
        }
        let value = build(Op::Call(fun), args.clone())?;
        let ok = match self.defining {
            Some((own, safe)) if own == fun => {
                if self.calls.len() * self.path.len() > MAX_PATH_TESTS {
                    return Err("thousands of recursive calls under as many conditions".into());
                }
                let in_lambda = self.variables > fun.params().len();
                self.calls.push(SelfCall {
                    path: self.path.clone(),
                    args: args.clone(),
                    in_lambda,
                    visited: Vec::new(),
                });
                safe.map_or_else(|| Expr::bool(true), |safe| safe.call(args))
            }
            _ => fun.is_safe_on(&args),
        };
        Ok(Lowered { value, ok })
    }
}

/// A primitive's value, and the condition under which it does not raise.
fn primitive(prim: Prim, operands: Vec<Expr>) -> Lowering<Lowered> {
    let sort = operands.first().ok_or(ILL_TYPED)?.sort();
    let op = match prim {
        Prim::HmacSha256 => Op::Call(Fun::hmac(sort)),
        Prim::BytesEqCt => Op::Prim(Prim::Eq),
        _ => Op::Prim(prim),
    };
    let value = build(op, operands.clone())?;
    let differs_from = |zero: Op| operands[1].equals(&Expr::new(zero, Vec::new())).negated();
    let ok = match (prim, sort.ty()) {
        (Prim::Div | Prim::Rem, Ty::Int) => differs_from(Op::Int(0.into())),
        (Prim::Div, Ty::Rat) => differs_from(Op::Rat(Box::default())),
        (Prim::ToRat | Prim::Floor, Ty::Float) => Expr::new(Op::Finite, operands),
        (Prim::Eq, _) => Expr::bool(!sort.holds_function()),
        (Prim::HmacSha256 | Prim::BytesEqCt, _) => {
            Expr::all(operands.into_iter().map(|list| Fun::bytes(sort).call(vec![list])))
        }
        _ => Expr::bool(true),
    };
    Ok(Lowered { value, ok })
}

fn build(op: Op, args: Vec<Expr>) -> Lowering<Expr> {
    Ok(Expr::checked(op, args).ok_or(ILL_TYPED)?)
}
