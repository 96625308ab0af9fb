//! The logic, the rules and the goals' text, with no solver.

mod evaluation;
mod limits;
mod lowering;
mod rules;
mod text;

use std::sync::LazyLock;

use oath_kernel::lang::{Env, Hash, Prop, STACK_BYTES};
use oath_kernel::logic::{Expr, Fun, Unsupported, lower_function};
use oath_kernel::proof::{Arithmetic, Certificate, Claim, Instance, Rule, Source};
use oath_receipt::{Issuer, Unsat};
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

fn certificate(root: Rule) -> Certificate {
    Certificate { lemmas: vec![], order: None, inline: vec![], root }
}

fn leaf(instances: &[Instance]) -> Rule {
    Rule::Leaf(Arithmetic::Opaque, instances.to_vec())
}

fn instance(source: Source, args: &[Expr]) -> Instance {
    Instance { source, args: args.to_vec() }
}

/// A receipt that no solver stands behind. No farm runs in this process, so the issuer is free.
fn unsat(text: &str) -> Option<Unsat> {
    static ISSUER: LazyLock<Issuer> = LazyLock::new(|| Issuer::take().unwrap());
    Some(ISSUER.unsat(text.into()))
}

fn on_large_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}
