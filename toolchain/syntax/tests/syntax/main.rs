//! Reading, elaborating and printing source.

mod elaborate;
mod errors;
mod format;
mod fuzz;
mod input;
mod limits;
mod names;
mod order;
mod print;
mod shorthand;

use oath_kernel::lang::{Env, FUEL, Hash, STACK_BYTES, eval};
use oath_syntax::{Diagnostic, Names, Printer, declared_expression, load};

const PRELUDE: &str = "
    (data List [a] (Nil) (Cons a (List a)))
    (data Str [] (SNil) (SCons Int Str))
    (data Pair [a b] (Pair a b))
    (data Either [a b] (Left a) (Right b))
    (defn id [a] [(x a)] a x)
    (defn length [a] [(xs (List a))] Int (match xs ((Nil) 0) ((Cons x tail) (+ 1 (length tail)))))";

struct Program {
    env: Env,
    names: Names,
}

impl Program {
    /// The prelude and `source`.
    #[track_caller]
    fn new(source: &str) -> Self {
        let mut program = Self { env: Env::new(), names: Names::new() };
        program.load(&format!("{PRELUDE}\n{source}")).unwrap_or_else(|error| panic!("{error}"));
        program
    }

    /// The hash of the last definition.
    fn load(&mut self, source: &str) -> Result<Hash, Diagnostic> {
        Ok(load(source, &mut self.env, &mut self.names)?.last().expect("a definition").0)
    }

    fn hash(&self, name: &str) -> Hash {
        self.names.hash(name).unwrap()
    }

    fn printer(&self) -> Printer<'_> {
        Printer::new(&self.env, &self.names)
    }

    /// `value : type`
    #[track_caller]
    fn eval(&self, text: &str) -> String {
        let (term, ty) =
            declared_expression(text, &self.env, &self.names).unwrap_or_else(|e| panic!("{e}"));
        let value = eval(&self.env, &term, None, &[], FUEL).unwrap();
        format!("{} : {}", self.printer().value_of(&value, &ty), self.printer().declared(&ty))
    }

    #[track_caller]
    fn assert_reads_back(&mut self, hash: Hash) {
        let text =
            self.printer().def(self.env.get(&hash).unwrap(), self.names.naming(&hash).unwrap());
        assert_eq!(self.load(&text), Ok(hash), "{text}");
    }
}

fn deep(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(test).unwrap().join().unwrap();
}
