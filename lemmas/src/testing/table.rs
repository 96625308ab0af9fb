//! A fixed table of test inputs for each list of sorts, shared by all conjectures over them.

use std::rc::Rc;

use oath_kernel::logic::{Expr, Sort};
use oath_kernel::proof::Claim;
use rustc_hash::FxHashMap;

use super::{Machine, Rng, Sampler, Val};
use crate::terms::horn;

/// Test inputs: in each row, a value for every variable.
pub type Rows = Rc<Vec<Vec<Val>>>;

/// Tests conjectures.
#[derive(Default)]
pub struct Tester {
    /// The evaluator.
    pub machine: Machine,
    constants: Vec<Expr>,
    tables: FxHashMap<Vec<Sort>, Rows>,
    verdicts: FxHashMap<(Claim, usize), bool>,
}

impl Tester {
    /// A tester whose inputs use these literals among others.
    pub fn new(constants: Vec<Expr>) -> Self {
        Self { constants, ..Self::default() }
    }

    /// At least `count` rows for these sorts. Asking for more keeps the earlier ones.
    pub fn rows(&mut self, sorts: &[Sort], count: usize) -> Rows {
        let table = self.tables.entry(sorts.to_vec()).or_default();
        for row in table.len()..count {
            let mut rng = Rng::new(Rng::new(row as u64).draw());
            let size = [3, 2, 4, 1, 3, 2, 5, 2, 3, 1, 4, 7][row % 12];
            let mut sampler = Sampler::varied(&mut rng, &self.constants);
            Rc::make_mut(table).push(sampler.values(&mut self.machine, sorts, size));
        }
        table.clone()
    }

    /// Whether `claim` is false on none of `count` tests, and its conditions hold on a few.
    pub fn passes(&mut self, claim: &Claim, count: usize) -> bool {
        if let Some(known) = self.verdicts.get(&(claim.clone(), count)) {
            return *known;
        }
        let (conditions, conclusion) = horn(claim.body());
        let condition = self.machine.compile(&Expr::all(conditions));
        let conclusion = self.machine.compile(&conclusion);
        let (mut support, mut undefined, mut done, mut passes) = (0, 0, 0, true);
        // Most conjectures fail early, so the table grows only as far as it is needed.
        while passes && done < count && undefined < 30 + done / 4 {
            let end = count.min(32 + done * 4);
            for row in &self.rows(claim.variables(), end)[done..end] {
                let value = match self.machine.run(&condition, row) {
                    Val::TRUE => self.machine.run(&conclusion, row),
                    Val::FALSE => continue,
                    undefined => undefined,
                };
                support += usize::from(value == Val::TRUE);
                undefined += usize::from(value == Val::UNDEFINED);
                if value == Val::FALSE {
                    passes = false;
                    break;
                }
            }
            done = end;
        }
        let passes = passes && support >= 2;
        self.verdicts.insert((claim.clone(), count), passes);
        passes
    }
}
