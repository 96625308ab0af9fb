//! Proves a claim about a long literal table one entry at a time.
//!
//! The solver would weigh each entry against every other. So the claim is proven for any table whose
//! entries each satisfy it alone, and that these do is a matter of evaluation.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Fun};
use oath_lemmas::invent::Invention;
use oath_lemmas::terms::{
    BOUND, callee, claim_at, claim_of, code, contains, functions, items, list_shape, parts,
    replaced, singleton, without_safety,
};
use oath_lemmas::tuning::TUNING;

use super::{Closing, Context, Scheme, Statement, Step, Strategy};

/// The size of a closed list from which it is worth a lemma.
const LONG_TABLE: u32 = 200;

pub struct Tables;

impl Strategy for Tables {
    fn propose(&self, goal: &Statement, context: &mut Context) -> Vec<Step> {
        by_entries(goal, context).into_iter().collect()
    }
}

fn by_entries(goal: &Statement, context: &mut Context) -> Option<Step> {
    let is_table = |term: &&Expr| {
        term.size() > LONG_TABLE && term.scope() == 0 && list_shape(term.sort()).is_some()
    };
    let table = code(&goal.plain)
        .into_iter()
        .flat_map(Expr::subterms)
        .filter(is_table)
        .max_by_key(|it| it.size())?;
    let own = Expr::vars(0, goal.claim.variables());
    let any = Expr::var(own.len(), table.sort());
    let general = with_table(&goal.plain, table, &any);
    let (&[item], [key]) = (&items(table.sort())[..], <[Expr; 1]>::try_from(own.clone()).ok()?)
    else {
        return None;
    };
    let (every, entry) = (
        context.inventions.function(Invention::Every(item), table.sort())?,
        Expr::var(BOUND, item),
    );
    let alone = replaced(&general, &any, &singleton(table.sort(), &entry)?);
    let mut tests =
        parts(&entry).into_iter().filter(|part| part.sort() == key.sort()).map(|part| {
            let test = without_safety(&replaced(&alone, &key, &part)).abstracted(BOUND, item);
            every.call(vec![test, any.clone()])
        });
    let test = tests.find(|test| context.explorer.tester.holds(&test.implies(&general)))?;
    let mut scheme = Scheme::whole(goal.claim);
    scheme.branches[0].given = vec![
        claim_at(&test.implies(&general), &[key, table.clone()]),
        (claim_of(&replaced(&test, &any, table)), Vec::new()),
    ];
    // To run through the table would give the solver every entry again.
    scheme.folded = functions(&test.implies(&general));
    scheme.folded.retain(|fun| fun.definition().recursive);
    Some(Step::new("tables", 0, &Rc::new(scheme), Closing::Instances(TUNING.tested_level)))
}

/// `formula` with `any` for the table, and with the functions that hold the table unfolded.
fn with_table(formula: &Expr, table: &Expr, any: &Expr) -> Expr {
    replaced(formula, table, any).replace(&mut |term| {
        let definition = callee(term).map(Fun::definition).filter(|it| !it.recursive);
        let body = definition.and_then(|it| it.body.as_ref());
        let holds_table = |body: &&Expr| code(body).into_iter().any(|it| contains(it, table));
        body.filter(holds_table).map(|body| with_table(&body.substitute(term.args()), table, any))
    })
}
