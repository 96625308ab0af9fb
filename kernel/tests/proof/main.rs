//! The logic, the rules and the goals' text, with no solver.

mod lowering;
mod rules;
mod text;

use oath_kernel::lang::{Env, Hash, Prop};
use oath_kernel::logic::{Expr, Fun, Unsupported, lower_function};
use oath_kernel::proof::{Case, Claim, Encoding, Plan, Source, Use};
use oath_syntax::{Names, load, property};

const PRELUDE: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (defn length [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ 1 (length r)))))
    (defn double [] [(n Int)] Int (+ n n))
    (defn down [] [(n Int)] Int (if (<= n 0) 0 (down (- n 1))))
    (defn spin [] [(n Int)] Int (+ 1 (spin n)))";

struct Program {
    env: Env,
    names: Names,
}

impl Program {
    /// The prelude and `source`.
    fn new(source: &str) -> Self {
        let (mut env, mut names) = (Env::new(), Names::new());
        let source = format!("{PRELUDE}\n{source}");
        load(&source, &mut env, &mut names).unwrap_or_else(|e| panic!("{e}"));
        Self { env, names }
    }

    /// The function that the properties belong to.
    fn owner(&self) -> Hash {
        self.names.hash("double").unwrap()
    }

    /// `text` is a property's binders and body.
    fn prop(&self, text: &str) -> Prop {
        let parsed = property(&format!("(prop p {text})"), None, &self.env, &self.names);
        parsed.unwrap_or_else(|e| panic!("{e}")).prop
    }

    fn try_claim(&self, text: &str) -> Result<Claim, Unsupported> {
        Claim::of_property(&self.env, self.owner(), &self.prop(text))
    }

    fn claim(&self, text: &str) -> Claim {
        self.try_claim(text).unwrap()
    }

    fn fun(&self, name: &str) -> Fun {
        lower_function(&self.env, self.names.hash(name).unwrap(), &[]).unwrap()
    }
}

fn plan(root: Case) -> Plan {
    Plan { lemmas: vec![], order: None, inline: vec![], root }
}

fn solve(uses: &[Use]) -> Case {
    Case::Solve(Encoding::default(), uses.to_vec())
}

fn instance(source: Source, args: &[Expr]) -> Use {
    Use { source, args: args.to_vec(), triggers: vec![], fuel: 0 }
}
