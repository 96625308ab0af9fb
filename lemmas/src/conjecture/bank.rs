//! All small terms over some variables, told apart by their values on a few tests.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Op, Shape, Sort};
use rustc_hash::FxHashMap;

use crate::terms::{distinct, is_nonlinear, reachable, var_index};
use crate::testing::{Machine, Val};
use crate::tuning::TUNING;

pub(crate) const ROWS: usize = 24;
pub(crate) type Column = [Val; ROWS];

/// How many terms of each cost are tried, for each operator.
const QUOTA: usize = 1_500;
const SEARCH_QUOTA: usize = 30_000;
/// The steps that those may take. A dear function gets fewer terms.
const OPERATOR_STEPS: u64 = 300_000;

struct Operator {
    op: Op,
    params: Vec<Sort>,
    result: Sort,
}

pub(crate) struct Entry {
    op: Op,
    args: Vec<usize>,
    pub sort: Sort,
    /// The number of operators in it; variables and constants are free.
    pub cost: usize,
    pub column: Column,
    /// Whether no earlier term has its values. Only such terms are built upon.
    pub is_first: bool,
}

pub(crate) struct Bank {
    leaves: Vec<Expr>,
    operators: Vec<Operator>,
    pub entries: Vec<Entry>,
    by_cost: FxHashMap<(Sort, usize), Vec<usize>>,
    classes: FxHashMap<(Sort, Column), Vec<usize>>,
}

impl Bank {
    /// The terms of cost two at most over `given`, whose variables take their values from `rows`.
    pub fn new(
        machine: &mut Machine,
        signature: &[Fun],
        given: &[Expr],
        rows: &[Vec<Val>],
    ) -> Self {
        let sorts: Vec<Sort> = given.iter().map(Expr::sort).collect();
        let mentioned =
            signature.iter().flat_map(|fun| fun.params().iter().copied().chain([fun.result()]));
        let all_sorts = distinct(sorts.iter().copied().chain(mentioned));
        let (mut leaves, mut operators) = (given.to_vec(), Vec::new());
        for fun in signature {
            operators.push(Operator {
                op: Op::Call(*fun),
                params: fun.params().to_vec(),
                result: fun.result(),
            });
        }
        for &sort in &all_sorts {
            for (ctor, fields) in sort.ctors().iter().enumerate() {
                let op = Op::Ctor(sort, ctor);
                match fields.len() {
                    0 => leaves.push(Expr::new(op, Vec::new())),
                    _ => operators.push(Operator { op, params: fields.clone(), result: sort }),
                }
            }
            if let Shape::Arrow(from, result) = *sort.shape() {
                operators.push(Operator { op: Op::Apply, params: vec![sort, from], result });
            }
        }
        leaves.extend([Expr::int(0), Expr::int(1), Expr::bool(true), Expr::bool(false)]);
        if sorts.contains(&Sort::int()) {
            let sum = |prim| Operator {
                op: Op::Prim(prim),
                params: vec![Sort::int(); 2],
                result: Sort::int(),
            };
            operators.extend([sum(Prim::Add), sum(Prim::Sub)]);
            let reached = reachable(signature.iter().copied(), TUNING.horizon);
            let mut parts =
                reached.iter().flat_map(|fun| &fun.definition().body).flat_map(Expr::subterms);
            let multiplies =
                parts.any(|part| *part.op() == Op::Prim(Prim::Mul) && is_nonlinear(part));
            operators.extend(multiplies.then(|| sum(Prim::Mul)));
        }
        let (by_cost, classes) = Default::default();
        let mut bank =
            Self { leaves: distinct(leaves), operators, entries: Vec::new(), by_cost, classes };
        for leaf in bank.leaves.clone() {
            let program = machine.compile(&leaf);
            let column = std::array::from_fn(|row| machine.run(&program, &rows[row]));
            let (op, sort) = (leaf.op().clone(), leaf.sort());
            bank.insert(Entry { op, args: Vec::new(), sort, cost: 0, column, is_first: true });
        }
        (1..=2).for_each(|cost| bank.grow(machine, cost));
        bank
    }

    fn grow(&mut self, machine: &mut Machine, cost: usize) {
        for at in 0..self.operators.len() {
            let Operator { op, params, result } = &self.operators[at];
            let (mut made, end) = (Vec::new(), machine.work + OPERATOR_STEPS);
            self.combinations(params, cost - 1, QUOTA, &mut |args| {
                if machine.work > end {
                    return;
                }
                let mut column = [Val::UNDEFINED; ROWS];
                let mut failures = 0;
                for (row, value) in column.iter_mut().enumerate() {
                    *value = self.value(machine, op, args, row);
                    failures += usize::from(*value == Val::UNDEFINED);
                    if failures > 2 {
                        return;
                    }
                }
                made.push(Entry {
                    op: op.clone(),
                    args: args.to_vec(),
                    sort: *result,
                    cost,
                    column,
                    is_first: false,
                });
            });
            made.into_iter().for_each(|entry| self.insert(entry));
        }
    }

    fn insert(&mut self, mut entry: Entry) {
        let class = self.classes.entry((entry.sort, entry.column)).or_default();
        // Leaves keep their positions, which is how their terms are found again.
        if class.len() < 6 || entry.cost == 0 {
            entry.is_first = class.is_empty();
            class.push(self.entries.len());
            if entry.is_first {
                self.by_cost.entry((entry.sort, entry.cost)).or_default().push(self.entries.len());
            }
            self.entries.push(entry);
        }
    }

    fn value(&self, machine: &mut Machine, op: &Op, args: &[usize], row: usize) -> Val {
        let values: smallvec::SmallVec<[Val; 6]> =
            args.iter().map(|arg| self.entries[*arg].column[row]).collect();
        machine.operate(op, &values)
    }

    /// Visits at most `quota` lists of arguments whose costs add up to `cost`.
    fn combinations(
        &self,
        params: &[Sort],
        cost: usize,
        quota: usize,
        visit: &mut dyn FnMut(&[usize]),
    ) {
        type Visit<'a> = dyn FnMut(&[usize]) + 'a;
        fn extend(
            bank: &Bank,
            params: &[Sort],
            cost: usize,
            args: &mut Vec<usize>,
            left: &mut usize,
            visit: &mut Visit,
        ) {
            let Some((first, rest)) = params.split_first() else {
                if cost == 0 {
                    *left -= 1;
                    visit(args);
                }
                return;
            };
            for share in if rest.is_empty() { cost..=cost } else { 0..=cost } {
                for &entry in bank.by_cost.get(&(*first, share)).into_iter().flatten() {
                    if *left == 0 {
                        return;
                    }
                    args.push(entry);
                    extend(bank, rest, cost - share, args, left, visit);
                    args.pop();
                }
            }
        }
        extend(self, params, cost, &mut Vec::new(), &mut quota.clone(), visit);
    }

    pub fn term(&self, at: usize) -> Expr {
        let entry = &self.entries[at];
        let built =
            || Expr::new(entry.op.clone(), entry.args.iter().map(|arg| self.term(*arg)).collect());
        self.leaves.get(at).cloned().unwrap_or_else(built)
    }

    /// Whether the term at `at` is a call, or a variable.
    pub fn is_atom(&self, at: usize) -> bool {
        matches!(self.entries[at].op, Op::Call(_) | Op::Apply)
            || self.leaves.get(at).and_then(var_index).is_some()
    }

    /// The stored terms that agree with `column` wherever both are defined, cheapest first.
    pub fn stored_matches(&self, sort: Sort, column: &Column) -> Vec<Expr> {
        let agrees = |entry: &Entry| {
            entry.sort == sort && entry.column.iter().zip(column).all(|(a, b)| agree(*a, *b))
        };
        (0..self.entries.len())
            .filter(|at| agrees(&self.entries[*at]))
            .take(8)
            .map(|at| self.term(at))
            .collect()
    }

    /// Terms of cost three that agree with `column`. Nearly all fail on the first row tried.
    pub fn searched_matches(
        &self,
        machine: &mut Machine,
        sort: Sort,
        column: &Column,
    ) -> Vec<Expr> {
        let mut rows: Vec<usize> = (0..ROWS).filter(|row| column[*row] != Val::UNDEFINED).collect();
        rows.sort_by_key(|row| column.iter().filter(|value| **value == column[*row]).count());
        let mut found = Vec::new();
        for Operator { op, params, .. } in
            self.operators.iter().filter(|operator| operator.result == sort)
        {
            let end = machine.work + 2 * OPERATOR_STEPS;
            self.combinations(params, 2, SEARCH_QUOTA, &mut |args| {
                if found.len() < 12
                    && machine.work <= end
                    && rows.iter().all(|&row| self.value(machine, op, args, row) == column[row])
                {
                    found.push(Expr::new(
                        op.clone(),
                        args.iter().map(|arg| self.term(*arg)).collect(),
                    ));
                }
            });
        }
        found
    }
}

pub(crate) fn agree(left: Val, right: Val) -> bool {
    left == right || left == Val::UNDEFINED || right == Val::UNDEFINED
}
