//! Cases, and the two rules that divide one: split and cut.

use super::{Claim, Refusal};
use crate::logic::{Expr, Meter, Op, Sort};

/// That the assumptions entail the conclusion, for all values of the variables.
#[derive(Clone, Debug)]
pub struct Case {
    /// The claim's variables, then the fields of each split above this case.
    pub variables: Vec<Sort>,
    /// The value of each of the claim's variables here. Hypotheses are for values below these.
    pub instance: Vec<Expr>,
    /// The tests of the splits above it, and the formulas of the cuts.
    pub assumptions: Vec<Expr>,
    /// What is to be shown.
    pub conclusion: Expr,
}

impl Case {
    /// The whole of `claim`.
    pub fn of(claim: &Claim) -> Self {
        Self {
            variables: claim.variables().to_vec(),
            instance: Expr::vars(0, claim.variables()),
            assumptions: Vec::new(),
            conclusion: claim.body().clone(),
        }
    }

    /// A case for each value of a condition, or for each constructor of a term.
    pub fn split(&self, term: &Expr) -> Result<Vec<Self>, Refusal> {
        self.check_split(term)?;
        Ok(Meter::unlimited(|meter| self.arms(term, meter)))
    }

    pub(super) fn check_split(&self, term: &Expr) -> Result<(), Refusal> {
        let has_cases = term.sort() == Sort::bool() || !term.sort().ctors().is_empty();
        (has_cases && term.is_within(&self.variables)).then_some(()).ok_or(Refusal::BadSplit)
    }

    /// The cases of a split that has been checked.
    pub(super) fn arms(&self, term: &Expr, meter: &mut Meter) -> Option<Vec<Self>> {
        let sort = term.sort();
        if sort == Sort::bool() {
            return Some(vec![self.assuming(term.clone()), self.assuming(term.negated())]);
        }
        let case = |(ctor, fields): (usize, &Vec<Sort>)| {
            meter.spend(self.width() + fields.len(), Meter::NODE)?;
            let shape = Expr::new(Op::Ctor(sort, ctor), Expr::vars(self.variables.len(), fields));
            let mut case = match *term.op() {
                Op::Var(index, _) => self.replacing(index as usize, shape, meter)?,
                _ => self.assuming(term.equals(&shape)),
            };
            case.variables.extend(fields);
            Some(case)
        };
        sort.ctors().iter().enumerate().map(case).collect()
    }

    /// About how much there is to copy for each case below it.
    pub(super) fn width(&self) -> usize {
        self.variables.len() + self.assumptions.len() / 8
    }

    /// The case that shows `formula`, and the case that assumes it.
    pub fn cut(&self, formula: &Expr) -> Result<[Self; 2], Refusal> {
        if formula.sort() != Sort::bool() || !formula.is_within(&self.variables) {
            return Err(Refusal::BadCut);
        }
        Ok([Self { conclusion: formula.clone(), ..self.clone() }, self.assuming(formula.clone())])
    }

    fn assuming(&self, formula: Expr) -> Self {
        let mut case = self.clone();
        case.assumptions.push(formula);
        case
    }

    fn replacing(&self, variable: usize, shape: Expr, meter: &mut Meter) -> Option<Self> {
        let mut values = Expr::vars(0, &self.variables);
        values[variable] = shape;
        Some(Self {
            variables: self.variables.clone(),
            instance: meter.substitute_all(&self.instance, &values)?,
            assumptions: meter.substitute_all(&self.assumptions, &values)?,
            conclusion: meter.substitute(&self.conclusion, &values)?,
        })
    }
}
