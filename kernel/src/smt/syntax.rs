//! Shorthands for building SMT-LIB syntax trees.

use smtlib_lowlevel::Storage;
use smtlib_lowlevel::ast::{self, Identifier, Index, QualIdentifier, SpecConstant};
use smtlib_lowlevel::lexicon::{Binary, Decimal, Numeral, Symbol};

pub(super) type Term<'st> = &'st ast::Term<'st>;

#[derive(Clone, Copy)]
pub(super) struct Syntax<'st>(pub &'st Storage);

impl<'st> Syntax<'st> {
    pub fn symbol(self, name: &str) -> Symbol<'st> {
        Symbol(self.0.alloc_str(name))
    }

    pub fn sort(self, name: &str) -> ast::Sort<'st> {
        ast::Sort::Sort(Identifier::Simple(self.symbol(name)))
    }

    pub fn apply(self, name: &str, args: &[Term<'st>]) -> Term<'st> {
        self.apply_identifier(Identifier::Simple(self.symbol(name)), args)
    }

    pub fn indexed(self, name: &str, indices: &[Index<'st>], args: &[Term<'st>]) -> Term<'st> {
        let name = Identifier::Indexed(self.symbol(name), self.0.alloc_slice(indices));
        self.apply_identifier(name, args)
    }

    fn apply_identifier(self, name: Identifier<'st>, args: &[Term<'st>]) -> Term<'st> {
        let name = QualIdentifier::Identifier(name);
        self.0.alloc_term(match args {
            [] => ast::Term::Identifier(name),
            _ => ast::Term::Application(name, self.0.alloc_slice(args)),
        })
    }

    pub fn numeral(self, digits: &str) -> Term<'st> {
        let numeral = Numeral::try_from_str(self.0.alloc_str(digits)).expect("decimal digits");
        self.0.alloc_term(ast::Term::SpecConstant(SpecConstant::Numeral(numeral)))
    }

    pub fn decimal(self, digits: &str) -> Term<'st> {
        let decimal = Decimal(self.0.alloc_str(&format!("{digits}.0")));
        self.0.alloc_term(ast::Term::SpecConstant(SpecConstant::Decimal(decimal)))
    }

    pub fn binary(self, bits: &str) -> Term<'st> {
        let binary = Binary(self.0.alloc_str(&format!("#b{bits}")));
        self.0.alloc_term(ast::Term::SpecConstant(SpecConstant::Binary(binary)))
    }
}
