//! Laws that say what a parser returns on what a writer wrote, whatever follows it.
//!
//! A parser's other arguments, such as how many items to read, are found among the writer's own
//! and their lengths. Its result must then be made of the writer's arguments and the rest.

use oath_kernel::lang::Prim;
use oath_kernel::logic::{Expr, Fun, Sort};

use super::parts::{describe, rebuilt};
use crate::conjecture::bank::{Bank, ROWS};
use crate::conjecture::{Explorer, Law};
use crate::terms::{
    claim_of, contains, functions, is_join, is_recursive, is_stored, list_shape, reachable,
    renumbered_like, simplest,
};
use crate::testing::Val;
use crate::tuning::TUNING;

const MOST_PAIRS: usize = 12;
const MOST_FILLINGS: usize = 9;

impl Explorer {
    /// The laws for the parsers and writers that the goal reaches.
    pub(super) fn inverses(&mut self) -> Vec<Law> {
        let mut reached = reachable(functions(&self.statements[0]), TUNING.horizon);
        reached.retain(|fun| is_stored(*fun) && fun.definition().recursive);
        let mut laws = Vec::new();
        for join in reached.iter().copied().filter(|fun| is_join(*fun)) {
            let input = join.result();
            let parsers = reached.iter().filter(|fun| is_parser(**fun, input));
            let writers = || reached.iter().filter(|fun| fun.result() == input && **fun != join);
            let pairs = parsers.flat_map(|parser| writers().map(|writer| (*parser, *writer)));
            for (parser, writer) in pairs.take(MOST_PAIRS) {
                laws.extend(self.inverse(parser, writer, join).into_iter().flatten());
            }
        }
        laws
    }

    fn inverse(&mut self, parser: Fun, writer: Fun, join: Fun) -> Option<[Law; 2]> {
        let (input, own) = (join.result(), Expr::vars(0, writer.params()));
        let (written, rest) = (writer.call(own.clone()), Expr::var(own.len(), input));
        let followed = |rest: Expr| join.call(vec![written.clone(), rest]);
        let lengths: Vec<Expr> = own.iter().filter_map(|list| self.length(list)).collect();
        let mut fillings = vec![Vec::new()];
        for sort in parser.params() {
            let fitting = own.iter().chain(&lengths).filter(|it| it.sort() == *sort).cloned();
            let fitting: Vec<Expr> =
                if *sort == input { vec![followed(rest.clone())] } else { fitting.collect() };
            let longer = fillings.iter().flat_map(|args: &Vec<Expr>| {
                let new = fitting.iter().filter(|arg| !args.contains(arg));
                new.map(move |arg| [&args[..], std::slice::from_ref(arg)].concat())
            });
            fillings = longer.take(MOST_FILLINGS).collect();
        }
        let naturals = own.iter().filter(|it| it.sort() == Sort::int());
        let mut premises = self.premises_of(writer);
        premises.extend(naturals.map(|number| Expr::int(0).binary(Prim::Le, number)));
        let given = [own, vec![rest]].concat();
        let law = fillings.into_iter().find_map(|args| {
            let call = parser.call(args);
            let result = self.result(&call, &given, &Expr::all(premises.clone()))?;
            self.under_fewest(&premises, &call.equals(&result))
        })?;
        // The law has nothing to match where nothing follows, so that gets a word too.
        let alone = written.equals(&followed(simplest(input)));
        Some([(claim_of(&law), renumbered_like(&written, &law)), (claim_of(&alone), None)])
    }

    /// What `call` equals where `premise` holds, if that is made of `given` and has the last of them.
    fn result(&mut self, call: &Expr, given: &[Expr], premise: &Expr) -> Option<Expr> {
        let sorts: Vec<Sort> = given.iter().map(Expr::sort).collect();
        let (all, machine) = (self.tester.rows(&sorts, 8 * ROWS), &mut self.tester.machine);
        let (premise, program) = (machine.compile(premise), machine.compile(call));
        let rows = all.iter().filter(|row| machine.run(&premise, row) == Val::TRUE).take(ROWS);
        let rows: Vec<Vec<Val>> = rows.cloned().collect();
        (rows.len() == ROWS).then_some(())?;
        let results: Vec<Vec<Val>> =
            rows.iter().map(|row| vec![machine.run(&program, row)]).collect();
        let ctor = |row: &Vec<Val>| machine.data(row[0]).map(|(ctor, _)| ctor);
        results.iter().all(|row| ctor(row) == ctor(&results[0])).then_some(())?;
        let (whole, mut found) = (Expr::var(0, call.sort()), Vec::new());
        let bank = Bank::new(machine, &[], given, &rows);
        describe(machine, &bank, &results, (whole.clone(), 0), &mut found);
        rebuilt(&whole, &found).filter(|result| given.last().is_some_and(|it| contains(result, it)))
    }
}

/// Whether `fun` takes one `input` and returns something that holds what is left of it.
fn is_parser(fun: Fun, input: Sort) -> bool {
    list_shape(input).is_some()
        && fun.params().iter().filter(|param| **param == input).count() == 1
        && !is_recursive(fun.result())
        && fun.result().reachable().contains(&input)
}
