//! What the search chooses and a record keeps.

use oath_kernel::logic::{Expr, Fun, Op, Sort};
use oath_kernel::proof::{Claim, Encoding, Order};
use serde::{Deserialize, Serialize};

/// A whole proof, apart from what can be worked out again.
#[derive(Clone, Debug)]
pub struct Tactic {
    pub scheme: Scheme,
    /// Functions that stay calls, since lemmas speak of them, though they could be inlined.
    pub opaque: Vec<Fun>,
    /// The totality of functions that the claim reaches.
    pub totals: Vec<Claim>,
    pub cases: Vec<CaseTactic>,
}

/// How one case is closed.
#[derive(Clone, Debug)]
pub struct CaseTactic {
    pub style: Style,
    pub lemmas: Vec<Claim>,
}

/// An induction, or none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Scheme {
    pub order: Option<Order>,
    pub tree: Tree,
    /// The call whose recursion suggests the hypotheses.
    pub guide: Option<Expr>,
}

/// Case splits, with variables numbered as the kernel numbers them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tree {
    #[default]
    Leaf,
    Split(usize, Vec<Tree>),
}

/// A case's variables, and the value of each of the claim's.
#[derive(Clone, Debug)]
pub struct Leaf {
    pub variables: Vec<Sort>,
    pub instance: Vec<Expr>,
}

/// How a case is put to the solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Style {
    /// How often the conclusion's calls may unfold.
    pub fuel: u8,
    /// Whether lemmas fire on their smallest terms, rather than their largest.
    pub wide: bool,
    /// Whether long chains of instances are followed.
    pub patient: bool,
    /// Whether products and quotients of variables go to the solver's own arithmetic.
    pub nonlinear: bool,
    /// The solver's resource limit.
    pub budget: u64,
}

impl Style {
    pub fn encoding(self) -> Encoding {
        Encoding {
            fuel: self.fuel,
            opaque_division: !self.nonlinear,
            opaque_products: !self.nonlinear,
        }
    }
}

impl Tactic {
    /// Everything that it rests on, each once.
    pub fn lemmas(&self) -> Vec<Claim> {
        let used = self.cases.iter().flat_map(|case| &case.lemmas);
        oath_lemmas::terms::distinct(self.totals.iter().chain(used).cloned())
    }
}

impl Leaf {
    pub fn root(claim: &Claim) -> Self {
        Self { variables: claim.variables().to_vec(), instance: Expr::vars(0, claim.variables()) }
    }

    /// One case for each constructor of a variable; none if there is no such variable.
    pub fn split(&self, variable: usize) -> Vec<Self> {
        let Some(&sort) = self.variables.get(variable) else { return Vec::new() };
        let case = |(ctor, fields): (usize, &Vec<Sort>)| {
            let mut values = Expr::vars(0, &self.variables);
            values[variable] = Expr::new(Op::Ctor(sort, ctor), Expr::vars(values.len(), fields));
            let instance = self.instance.iter().map(|value| value.substitute(&values)).collect();
            Self { variables: [self.variables.as_slice(), fields].concat(), instance }
        };
        sort.ctors().iter().enumerate().map(case).collect()
    }
}

impl Tree {
    /// The cases below `at`, from left to right.
    pub fn leaves(&self, at: Leaf) -> Vec<Leaf> {
        match self {
            Self::Leaf => vec![at],
            Self::Split(variable, arms) => arms
                .iter()
                .zip(at.split(*variable))
                .flat_map(|(arm, case)| arm.leaves(case))
                .collect(),
        }
    }
}
