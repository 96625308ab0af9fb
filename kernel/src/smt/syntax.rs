//! Shorthands for building SMT-LIB syntax trees.

use smtlib_lowlevel::Storage;
use smtlib_lowlevel::ast::{
    self, Attribute, AttributeValue, Identifier, Index, QualIdentifier, SExpr, SortedVar,
    SpecConstant, VarBinding,
};
use smtlib_lowlevel::lexicon::{Binary, Decimal, Keyword, Numeral, Symbol};

/// The `:qid` of the facts that a function's copies are equal.
pub(super) const FUEL: &str = "fuel";

pub(super) type Term<'st> = &'st ast::Term<'st>;

#[derive(Clone, Copy)]
pub(super) struct Syntax<'st>(pub &'st Storage);

impl<'st> Syntax<'st> {
    pub fn symbol(self, name: &str) -> Symbol<'st> {
        Symbol(self.0.alloc_str(name))
    }

    pub fn sort(self, name: &str, args: &[ast::Sort<'st>]) -> ast::Sort<'st> {
        let name = Identifier::Simple(self.symbol(name));
        match args {
            [] => ast::Sort::Sort(name),
            _ => ast::Sort::Parametric(name, self.0.alloc_slice(args)),
        }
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

    pub fn bind(self, name: &str, value: Term<'st>, body: Term<'st>) -> Term<'st> {
        let binding = [VarBinding(self.symbol(name), value)];
        self.0.alloc_term(ast::Term::Let(self.0.alloc_slice(&binding), body))
    }

    pub fn named(self, term: Term<'st>, name: &str) -> Term<'st> {
        self.annotate(term, &[self.label(":named", name)])
    }

    /// `body` for all values of `variables`, instantiated where one of `triggers` matches.
    pub fn forall(
        self,
        id: &str,
        variables: &[SortedVar<'st>],
        triggers: &[Vec<Term<'st>>],
        body: Term<'st>,
    ) -> Term<'st> {
        if variables.is_empty() {
            return body;
        }
        let mut attributes = vec![self.label(":qid", id)];
        if id == FUEL {
            // Moving between copies is no step of reasoning, so the solver must not count it as one.
            attributes.push(self.label(":weight", "0"));
        }
        for trigger in triggers {
            // An attribute holds an s-expression rather than terms, so these go in printed.
            let terms: Vec<String> = trigger.iter().map(ToString::to_string).collect();
            let terms = AttributeValue::Expr(SExpr::Symbol(self.symbol(&terms.join(" "))));
            attributes.push(Attribute::WithValue(Keyword(":pattern"), terms));
        }
        let body = self.annotate(body, &attributes);
        self.0.alloc_term(ast::Term::Forall(self.0.alloc_slice(variables), body))
    }

    fn label(self, keyword: &'static str, name: &str) -> Attribute<'st> {
        Attribute::WithValue(Keyword(keyword), AttributeValue::Symbol(self.symbol(name)))
    }

    fn annotate(self, term: Term<'st>, attributes: &[Attribute<'st>]) -> Term<'st> {
        self.0.alloc_term(ast::Term::Annotation(term, self.0.alloc_slice(attributes)))
    }
}
