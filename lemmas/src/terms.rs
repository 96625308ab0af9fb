//! Questions about expressions that every part of the search asks.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, FunKind, Op, Shape, Sort};
use oath_kernel::proof::Claim;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::testing::small_int;
use crate::tuning::TUNING;

/// Variables from here on stand for anything in a pattern; lower ones are constants.
pub const PATTERN: usize = 10_000;
/// Above any variable of a conjecture, so that a lambda's parameter is the highest.
pub const BOUND: usize = 500;
const MOST_PARTS: usize = 12;

/// The index of `expr`, if it is a variable.
pub fn var_index(expr: &Expr) -> Option<usize> {
    if let Op::Var(index, _) = expr.op() { Some(*index as usize) } else { None }
}

/// The function that `expr` calls, if it is a call.
pub fn callee(expr: &Expr) -> Option<Fun> {
    if let Op::Call(fun) = expr.op() { Some(*fun) } else { None }
}

/// The operands of `expr`, if it is this binary primitive.
pub fn operands(expr: &Expr, prim: Prim) -> Option<(&Expr, &Expr)> {
    (*expr.op() == Op::Prim(prim)).then(|| (&expr.args()[0], &expr.args()[1]))
}

/// What `expr` negates, if it is a negation.
pub fn negation(expr: &Expr) -> Option<&Expr> {
    (*expr.op() == Op::Prim(Prim::Not)).then(|| &expr.args()[0])
}

/// Whether `expr` is a number or a truth value.
pub fn is_literal(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Int(_) | Op::Bool(_) | Op::Rat(_) | Op::Float(_))
}

/// Whether `expr` is built by a constructor.
pub fn is_ctor(expr: &Expr) -> bool {
    matches!(expr.op(), Op::Ctor(..))
}

/// Whether `expr` spells out a value of a sort that has one constructor.
pub fn is_record(expr: &Expr) -> bool {
    is_ctor(expr) && expr.sort().ctors().len() == 1
}

/// Whether values of `sort` can hold others of it.
pub fn is_recursive(sort: Sort) -> bool {
    sort.parts().iter().any(|part| part.reachable().contains(&sort))
}

/// Whether `sort` is recursive, and is not shaped like a list.
pub fn is_tree(sort: Sort) -> bool {
    is_recursive(sort) && list_shape(sort).is_none()
}

/// Whether a value of `sort` is one of a few kinds.
pub fn is_choice(sort: Sort) -> bool {
    sort == Sort::bool() || (sort.ctors().len() > 1 && !is_recursive(sort))
}

/// Whether `sort` has one empty constructor, and others that hold just another value of it.
pub fn is_numeral(sort: Sort) -> bool {
    let digits = sort.ctors().iter().filter(|fields| **fields == [sort]).count();
    digits > 0 && digits + 1 == sort.ctors().len() && sort.ctors().iter().any(Vec::is_empty)
}

/// The sorts of what a recursive datatype holds.
pub fn items(container: Sort) -> Vec<Sort> {
    let mut items = distinct(container.parts());
    items.retain(|item| is_recursive(container) && !item.reachable().contains(&container));
    items
}

/// `value`, and the fields of it that are always there.
pub fn parts(value: &Expr) -> Vec<Expr> {
    let (mut found, mut next) = (vec![value.clone()], 0);
    while let Some(part) = found.get(next).filter(|_| found.len() < MOST_PARTS).cloned() {
        if part.sort().ctors().len() == 1 && !is_recursive(part.sort()) {
            found.extend(part.fields(0));
        }
        next += 1;
    }
    found
}

/// The variables of `expr`, in order of first occurrence.
pub fn variables(expr: &Expr) -> Vec<Expr> {
    expr.subterms().into_iter().filter(|term| var_index(term).is_some()).cloned().collect()
}

/// Whether `part` occurs in `whole`.
pub fn contains(whole: &Expr, part: &Expr) -> bool {
    match whole.size() {
        size if size <= part.size() && size < u32::MAX => whole == part,
        // Walking a small term as a tree is cheaper than remembering what was seen.
        ..400 => whole.args().iter().any(|arg| contains(arg, part)),
        _ => whole.subterms().contains(&part),
    }
}

/// `expr` with every occurrence of `from` replaced.
pub fn replaced(expr: &Expr, from: &Expr, to: &Expr) -> Expr {
    expr.replace(&mut |term| {
        if term == from {
            Some(to.clone())
        } else {
            (term.size() < from.size()).then(|| term.clone())
        }
    })
}

/// `expr` with each of its variables turned into a pattern variable.
pub fn as_pattern(expr: &Expr) -> Expr {
    expr.replace(&mut |term| var_index(term).map(|index| Expr::var(PATTERN + index, term.sort())))
}

/// The functions and closures that `expr` mentions, in order of first occurrence.
pub fn functions(expr: &Expr) -> Vec<Fun> {
    let mentioned = expr.subterms().into_iter().filter_map(|term| match term.op() {
        Op::Call(fun) | Op::Lambda(fun) => Some(*fun),
        _ => None,
    });
    distinct(mentioned)
}

/// The first of each value, in order.
pub fn distinct<T: Clone + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|item| seen.insert(item.clone())).collect()
}

/// At most `limit` of `roots` and the functions that their definitions reach, nearest first.
pub fn reachable(roots: impl IntoIterator<Item = Fun>, limit: usize) -> Vec<Fun> {
    let mut found = distinct(roots);
    let mut next = 0;
    while next < found.len() && found.len() < limit {
        let definition = found[next].definition();
        for formula in definition.body.iter().chain(&definition.fact) {
            for fun in functions(formula) {
                if !found.contains(&fun) {
                    found.push(fun);
                }
            }
        }
        next += 1;
    }
    found
}

/// Whether a program declares `fun`.
pub fn is_stored(fun: Fun) -> bool {
    matches!(fun.kind(), FunKind::Stored(..))
}

/// The claim that `formula` holds, with its variables numbered in order of occurrence.
pub fn claim_of(formula: &Expr) -> Claim {
    let old = variables(formula);
    let body = formula.replace(&mut |term| {
        var_index(term)?;
        Some(Expr::var(old.iter().position(|known| known == term)?, term.sort()))
    });
    Claim::new(old.iter().map(Expr::sort).collect(), body).expect("a formula, renumbered")
}

/// [`claim_of`], with the values for that claim's variables which put `values` in `formula`.
pub fn claim_at(formula: &Expr, values: &[Expr]) -> (Claim, Vec<Expr>) {
    let own = variables(formula);
    (claim_of(formula), own.iter().map(|variable| variable.substitute(values)).collect())
}

/// `term` with its variables numbered as [`claim_of`] numbers them in `formula`, if that has them all.
pub fn renumbered_like(term: &Expr, formula: &Expr) -> Option<Expr> {
    let order = variables(formula);
    variables(term).iter().all(|variable| order.contains(variable)).then(|| {
        term.replace(&mut |part| {
            Some(Expr::var(order.iter().position(|known| known == part)?, part.sort()))
        })
    })
}

/// The formula that `conclusion` holds under all of `conditions`.
pub fn implication(conditions: &[Expr], conclusion: &Expr) -> Expr {
    conditions.iter().rfold(conclusion.clone(), |rest, condition| condition.implies(&rest))
}

/// The conditions of a formula and what they imply.
pub fn horn(formula: &Expr) -> (Vec<Expr>, Expr) {
    let (mut conditions, mut rest) = (Vec::new(), formula);
    // A whole formula may say `(or (not p) q)`. After an `if`, the choice is what is concluded.
    while let Some((unless, next)) = operands(rest, Prim::Or) {
        conditions.extend(conjuncts(&unless.negated()));
        rest = next;
    }
    while let (Op::Ite, [test, yes, no]) = (rest.op(), rest.args()) {
        let (condition, next) = match (yes.as_bool(), no.as_bool()) {
            (_, Some(true)) => (test.clone(), yes),
            (Some(true), _) => (test.negated(), no),
            _ => break,
        };
        conditions.extend(conjuncts(&condition));
        rest = next;
    }
    (conditions, rest.clone())
}

/// The formulas that `formula` joins with `and`.
pub fn conjuncts(formula: &Expr) -> Vec<Expr> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![formula], FxHashSet::default());
    while let Some(next) = pending.pop() {
        match operands(next, Prim::And) {
            _ if !seen.insert(next) => {}
            Some((left, right)) => pending.extend([right, left]),
            None => found.push(next.clone()),
        }
    }
    found
}

/// Values for pattern variables.
#[derive(Clone, Debug, Default)]
pub struct Bindings(Vec<(Expr, Expr)>);

impl Bindings {
    /// Extends the bindings so that `pattern` becomes `term`; they are spoilt if it cannot.
    pub fn unify(&mut self, pattern: &Expr, term: &Expr) -> bool {
        if pattern.scope() as usize <= PATTERN || pattern.sort() != term.sort() {
            return pattern == term;
        }
        if var_index(pattern).is_some() {
            if let Some(bound) = self.get(pattern) {
                return bound == term;
            }
            self.0.push((pattern.clone(), term.clone()));
            return true;
        }
        pattern.op() == term.op()
            && pattern.size() <= term.size()
            && pattern.size() < 1_000
            && pattern.args().iter().zip(term.args()).all(|(inner, arg)| self.unify(inner, arg))
    }

    /// The bindings under which `pattern` is `term`.
    pub fn matching(pattern: &Expr, term: &Expr) -> Option<Self> {
        let mut bindings = Self::default();
        bindings.unify(pattern, term).then_some(bindings)
    }

    /// The value of a pattern variable.
    pub fn get(&self, variable: &Expr) -> Option<&Expr> {
        self.0.iter().find(|(known, _)| known == variable).map(|(_, value)| value)
    }

    /// `pattern` with its bound variables replaced.
    pub fn apply(&self, pattern: &Expr) -> Expr {
        pattern.replace(&mut |term| match term.scope() as usize {
            ..=PATTERN => Some(term.clone()),
            _ => self.get(term).cloned(),
        })
    }
}

/// Whether `special` follows from `general` by substitution alone.
pub fn is_instance(special: &Expr, general: &Expr) -> bool {
    Bindings::matching(&as_pattern(general), special).is_some()
}

/// `formula` with every call taken to be safe.
pub fn without_safety(formula: &Expr) -> Expr {
    formula.replace(&mut |term| {
        matches!(callee(term)?.kind(), FunKind::Safe(_) | FunKind::Bytes).then(|| Expr::bool(true))
    })
}

/// The pattern variables of `expr`.
pub fn unknowns(expr: &Expr) -> Vec<Expr> {
    let mut all = variables(expr);
    all.retain(|variable| var_index(variable) >= Some(PATTERN));
    all
}

/// Whether `term` divides by, or multiplies two, integers that are not literals.
pub fn is_nonlinear(term: &Expr) -> bool {
    term.sort() == Sort::int()
        && match term.op() {
            Op::Prim(Prim::Div | Prim::Rem) => !is_literal(&term.args()[1]),
            Op::Prim(Prim::Mul) => !term.args().iter().any(is_literal),
            _ => false,
        }
}

/// `formula` and the bodies of the functions that it reaches.
pub fn code(formula: &Expr) -> Vec<&Expr> {
    let reached = reachable(functions(formula), TUNING.horizon).into_iter();
    [formula].into_iter().chain(reached.filter_map(|fun| fun.definition().body.as_ref())).collect()
}

/// The numbers that `formula` and its functions mention.
pub fn constants(formula: &Expr) -> Vec<Expr> {
    let parts = code(formula).into_iter().flat_map(Expr::subterms);
    let numbers = parts.filter(|term| is_literal(term) && term.as_bool().is_none());
    distinct(numbers.cloned()).into_iter().take(64).collect()
}

/// The function whose safety `fun` is, or else `fun`.
pub fn owner(fun: Fun) -> Fun {
    if let FunKind::Safe(owner) = fun.kind() { *owner } else { fun }
}

/// Whether `fun` is only a short name for its body, so that nothing is gained by keeping the call.
/// One that matches on data is more: it is a way to look at that data.
pub fn is_transparent(fun: Fun) -> bool {
    let definition = fun.definition();
    let is_short = |body: &Expr| {
        let has = |test: fn(&Op) -> bool| body.subterms().iter().any(|term| test(term.op()));
        // Applying a lambda copies its body, so applying a parameter twice could double at each call.
        let applications = || body.subterms().iter().filter(|term| *term.op() == Op::Apply).count();
        body.size() <= 400
            && applications() < 2
            && !has(|op| matches!(op, Op::Is(_)))
            && (body.size() <= TUNING.transparent_size || !has(|op| *op == Op::Ite))
    };
    // Applying a lambda copies its body, so one that composes lambdas could double at each call.
    let composes = matches!(fun.result().shape(), Shape::Arrow(..));
    !definition.recursive
        && !composes
        && !matches!(fun.kind(), FunKind::Closure)
        && definition.body.as_ref().is_some_and(is_short)
}

/// Whether `fun` has no recursion, and divides so often or has so many pieces that a lemma about it
/// serves the solver better than its body does.
pub fn is_dear_to_unfold(fun: Fun) -> bool {
    let body = fun.definition().body.as_ref().filter(|_| !fun.definition().recursive).map(inlined);
    let divides = |term: &&&Expr| matches!(term.op(), Op::Prim(Prim::Div | Prim::Rem));
    let is_table = fun.params() == [Sort::int()] && fun.result() == Sort::int();
    let is_piece = |term: &&&Expr| is_table && *term.op() == Op::Ite;
    body.is_some_and(|body| {
        body.subterms().iter().filter(|it| divides(it) || is_piece(it)).count() > 3
    })
}

/// Whether `fun` takes apart a part of its argument too, as one that compares neighbours does.
pub fn looks_two_deep(fun: Fun) -> bool {
    let is_second = |test: &Expr| match (test.op(), test.args()) {
        (Op::Is(_), [part]) if matches!(part.op(), Op::Sel(..)) => {
            var_index(&part.args()[0]).is_some() && part.args()[0].sort() == part.sort()
        }
        _ => false,
    };
    fun.definition().body.iter().flat_map(Expr::subterms).any(is_second)
}

/// Whether `fun` makes a tree or a list from others by looking into them, with no recursion.
pub fn is_builder(fun: Fun) -> bool {
    let definition = fun.definition();
    let takes_apart =
        |term: &&Expr| matches!(term.op(), Op::Sel(..)) && term.sort() == fun.result();
    let rearranges = |inner: &Fun| {
        let body = inner.definition().body.iter().filter(|_| !inner.definition().recursive);
        body.flat_map(Expr::subterms).filter(takes_apart).count()
    };
    is_stored(fun)
        && !definition.recursive
        && definition.safe.is_none()
        && is_recursive(fun.result())
        && fun.params().contains(&fun.result())
        && reachable([fun], TUNING.signature).iter().map(rearranges).sum::<usize>() > 2
}

/// The transparent functions that `formulas` reach, but for those that would grow too large.
pub fn to_inline<'a>(formulas: impl Iterator<Item = &'a Expr>) -> Vec<Fun> {
    fn size(fun: Fun, known: &mut FxHashMap<Fun, Option<usize>>) -> Option<usize> {
        if let Some(known) = known.get(&fun) {
            return *known;
        }
        let parts =
            fun.definition().body.iter().filter(|_| is_transparent(fun)).flat_map(Expr::subterms);
        let total: usize =
            parts.map(|part| callee(part).and_then(|inner| size(inner, known)).unwrap_or(1)).sum();
        *known.entry(fun).or_insert(Some(total).filter(|total| (1..=300).contains(total)))
    }
    let (mut found, mut known) =
        (reachable(formulas.flat_map(functions), 2 * TUNING.horizon), FxHashMap::default());
    found.retain(|fun| size(*fun, &mut known).is_some());
    found
}

/// `expr` with the calls that `unfolds` accepts replaced by their bodies, within a size limit.
pub fn unfolded(expr: &Expr, unfolds: &dyn Fn(Fun) -> bool) -> Expr {
    let mut current = expr.clone();
    for _ in 0..12 {
        let next = current.replace(&mut |term| {
            let body = callee(term).filter(|fun| unfolds(*fun))?.definition().body.as_ref()?;
            Some(body.substitute(term.args()))
        });
        if next == current || next.size() > 20_000 {
            break;
        }
        current = next;
    }
    current
}

/// `expr` with the functions unfolded that do not recur, but lead to one that does.
pub fn without_wrappers(expr: &Expr) -> Expr {
    let recurs = |fun: &Fun| fun.definition().recursive;
    unfolded(expr, &|fun| !recurs(&fun) && reachable([fun], TUNING.horizon).iter().any(recurs))
}

/// `expr` with its transparent calls unfolded.
pub fn inlined(expr: &Expr) -> Expr {
    unfolded(expr, &is_transparent)
}

/// The constructor tests under which the fields in `expr` exist.
pub fn guards(expr: &Expr) -> Vec<Expr> {
    let guard = |term: &Expr| match *term.op() {
        Op::Sel(ctor, _) => Some(term.args()[0].is(ctor)).filter(|test| test.as_bool().is_none()),
        _ => None,
    };
    distinct(expr.subterms().into_iter().filter_map(guard))
}

/// The empty constructor, the other one and its recursive field, if `sort` is shaped like a list.
pub fn list_shape(sort: Sort) -> Option<(usize, usize, usize)> {
    let nil = sort.ctors().iter().position(Vec::is_empty).filter(|_| sort.ctors().len() == 2)?;
    let fields = &sort.ctors()[1 - nil];
    let mut own = (0..fields.len()).filter(|at| fields[*at] == sort);
    own.next().filter(|_| own.next().is_none()).map(|tail| (nil, 1 - nil, tail))
}

/// Whether `fun` makes one value of two others of its sort, by recursion on the first.
pub fn is_join(fun: Fun) -> bool {
    fun.params() == [fun.result(); 2] && fun.definition().descent == [0]
}

/// Whether the recursion of `fun` passes something else for this parameter.
pub fn changes(fun: Fun, parameter: usize) -> bool {
    let calls = &owner(fun).definition().calls;
    calls.iter().any(|call| var_index(&call.args[parameter]) != Some(parameter))
}

/// Whether each call that `fun` makes of itself lowers this parameter by one.
pub fn counts_down(fun: Fun, at: usize) -> bool {
    let calls = &fun.definition().calls;
    !calls.is_empty() && calls.iter().all(|call| is_one_less(&call.args[at], at))
}

/// Whether `call` counts this argument down from a constant through open data, by several ways at
/// each step, so that unrolling it would make too many cases.
pub fn is_long_count(call: &Expr, at: usize) -> bool {
    let is_open_data = |arg: &Expr| arg.scope() > 0 && is_recursive(arg.sort()) && !is_ctor(arg);
    small_int(&call.args()[at]) > TUNING.longest_unrolling
        && call.args().iter().any(is_open_data)
        && callee(call).is_some_and(|fun| counts_down(fun, at) && fun.definition().calls.len() > 1)
}

/// Whether `arg` is one less than the variable `at`.
pub fn is_one_less(arg: &Expr, at: usize) -> bool {
    operands(arg, Prim::Sub)
        .is_some_and(|(from, by)| var_index(from) == Some(at) && *by == Expr::int(1))
}

/// Whether `arg` is one more than the variable `at`.
pub fn is_one_more(arg: &Expr, at: usize) -> bool {
    let is_step = |from: &Expr, by: &Expr| var_index(from) == Some(at) && *by == Expr::int(1);
    operands(arg, Prim::Add).is_some_and(|(a, b)| is_step(a, b) || is_step(b, a))
}

/// The places of what the recursion of `call` changes and does not take apart.
pub fn state_places(call: &Expr) -> Vec<usize> {
    let Some(fun) = callee(call) else { return Vec::new() };
    let is_state = |at: &usize| changes(fun, *at) && !fun.definition().descent.contains(at);
    (0..call.args().len()).filter(is_state).collect()
}

/// The places where `call` passes a constant that its recursion goes on to change.
pub fn starts(call: &Expr) -> Vec<usize> {
    let recurs = callee(call).is_some_and(|fun| fun.definition().recursive);
    state_places(call).into_iter().filter(|at| recurs && call.args()[*at].scope() == 0).collect()
}

/// The least value of a sort, for a variable whose value does not matter.
pub fn simplest(sort: Sort) -> Expr {
    let mut machine = crate::testing::Machine::default();
    let value = machine.simplest(sort);
    machine.expression(value, sort).expect("a least value is closed")
}

/// The least value of the sort `container` that holds `item` and no other.
pub fn singleton(container: Sort, item: &Expr) -> Option<Expr> {
    let holds_one =
        |fields: &Vec<Sort>| fields.iter().filter(|field| **field == item.sort()).count() == 1;
    let ctor = container.ctors().iter().position(holds_one).filter(|_| item.sort() != container)?;
    let field = |sort: &Sort| if *sort == item.sort() { item.clone() } else { simplest(*sort) };
    Some(Expr::new(Op::Ctor(container, ctor), container.ctors()[ctor].iter().map(field).collect()))
}
