//! Decides what a name in a term means, and refuses one that could mean two things.

use oath_kernel::lang::{Hash, Prim, Term, Ty};

use super::call::Mention;
use super::term::Body;
use super::unknown;
use crate::Constructor;
use crate::diagnostic::{Problem, Result, Span};
use crate::header::Namespace;
use crate::reader::{Sexp, character};
use crate::reserved::{BUILT_IN, is_operator, is_shorthand, is_truth};

pub(super) enum Head {
    Value(Term, Ty),
    Constructor(Constructor),
}

impl<'a> Body<'a> {
    fn local(&self, name: &str) -> Option<usize> {
        self.positions.get(name)?.last().copied()
    }

    #[inline(never)]
    pub fn resolve(&mut self, mention: Mention<'a>, expected: &Ty) -> Result<Head> {
        let Mention { name, span, .. } = mention;
        let (env, scope) = (self.types.env, self.types.scope);
        if let Ok(truth) = name.parse() {
            self.type_args(mention, 0)?;
            return Ok(Head::Value(Term::Bool(truth), Ty::Bool));
        }
        if let Some(position) = self.local(name) {
            self.type_args(mention, 0)?;
            let index = (self.locals.len() - 1 - position) as u32;
            return Ok(Head::Value(Term::Var(index), self.locals[position].1.clone()));
        }
        let this = self.this.filter(|this| this.is_called(name, scope.form));
        let declared = if this.is_some() { None } else { scope.definition(name, span)? };
        let function = declared.and_then(|it| Some((it, env.func(&it.hash())?)));
        let callable = function.filter(|(declared, _)| !declared.naming.lemma);
        if let Some(ctor) =
            scope.any_constructor(name).filter(|_| this.is_some() || callable.is_some())
        {
            let owner = scope.names.name(&ctor.hash);
            let short = scope.names.constructor_name(ctor);
            return Err(span.error(format!(
                "`{name}` is both a function and a constructor of {owner}; rename one, or write \
                 `{owner}.{short}` for the constructor"
            )));
        }
        if let Some(this) = this {
            let (args, ty) = self.instance(mention, this.type_params, this.ty)?;
            Ok(Head::Value(Term::SelfRef(args), ty))
        } else if let Some((declared, func)) = callable {
            let ty = scope.names.signature(env, &declared.identity).unwrap_or(&func.ty);
            let (args, ty) = self.instance(mention, func.type_params, ty)?;
            Ok(Head::Value(Term::Ref(declared.identity, args), ty))
        } else if let Some(ctor) = scope.constructor(name, self.datatype_of(expected), span)? {
            Ok(Head::Constructor(ctor))
        } else if function.is_some() {
            Err(span.error(format!(
                "`{name}` is a lemma, so it cannot be called; the prover uses it wherever it helps, and a proof can (use {name} ...)"
            )))
        } else if let Some(letter) = character(name) {
            self.type_args(mention, 0)?;
            Ok(Head::Value(Term::Int(u32::from(letter).into()), Ty::Int))
        } else {
            Err(self.undefined(name, span))
        }
    }

    /// The type arguments of a function of type `ty`, and its type at them.
    fn instance(&mut self, mention: Mention<'a>, params: u32, ty: &Ty) -> Result<(Vec<Ty>, Ty)> {
        self.require_readable(ty, mention)?;
        let args = self.type_args(mention, params)?;
        self.types.fits(ty, &args, mention.span)?;
        let ty = ty.substitute(&args);
        Ok((args, ty))
    }

    /// A definition that was stored without its references passes for any datatype of the right
    /// shape, unless the choice would change what a constructor's name means.
    pub fn require_readable(&self, ty: &Ty, mention: Mention) -> Result<()> {
        let names = self.types.scope.names;
        if !names.has_twins() {
            return Ok(());
        }
        if let Ty::Data(hash, _) = ty
            && let Some([a, b]) = names.rivals(hash)
        {
            return Err(mention.span.error(format!(
                "nothing records whether `{}` was written with {} or with {}, which order the same \
                 constructors differently; put its source again",
                mention.name, a.naming.name, b.naming.name
            )));
        }
        ty.children().try_for_each(|part| self.require_readable(part, mention))
    }

    /// The built-in form or primitive that `head` calls, or nothing if it is not one.
    #[inline(never)]
    pub fn operator(&self, head: &'a Sexp, args: &[Sexp]) -> Result<&'a str> {
        let word = head.symbol().unwrap_or_default();
        if !is_operator(word) {
            let built_in = match word.strip_prefix(BUILT_IN) {
                Some(bare) => Some(bare).filter(|bare| is_operator(bare) || is_shorthand(bare)),
                None => Some(word).filter(|word| is_shorthand(word)),
            };
            let built_in = built_in.filter(|_| self.rival(word, None).is_none());
            return Ok(built_in.unwrap_or_default());
        }
        let Some(rival) = self.rival(word, Some(args.len())) else { return Ok(word) };
        let built_in = if Prim::from_name(word).is_some() { "primitive" } else { "built-in form" };
        Err(head.error(format!(
            "`{word}` could be the {built_in} or {rival}; rename yours, or write `{BUILT_IN}{word}` \
             for the {built_in}"
        )))
    }

    /// What else is called `word`, if it could take that many `arguments`.
    fn rival(&self, word: &str, arguments: Option<usize>) -> Option<String> {
        let (env, scope, count) = (self.types.env, self.types.scope, arguments.unwrap_or(0));
        if let Some(position) = self.local(word) {
            let takes = self.could_take(&self.locals[position].1, count);
            return takes.then(|| "the variable of that name".to_owned());
        }
        let stored = scope.declared(word).filter(|bound| !bound.naming.lemma);
        let stored = stored.and_then(|bound| env.func(&bound.hash())).map(|func| &func.ty);
        let function = self
            .this
            .filter(|this| this.is_called(word, scope.form))
            .map(|this| this.ty)
            .or(stored);
        let below = |space| scope.form.and_then(|form| form.declared_below(space, word));
        if let Some(line) = below(Namespace::Function).or(below(Namespace::Constructor)) {
            return Some(format!("what line {line} declares"));
        }
        if function.is_some_and(|ty| self.could_take(ty, count)) {
            return Some("the definition of that name".to_owned());
        }
        let takes = |ctor| {
            arguments
                .is_none_or(|_| scope.names.fields(env, ctor).is_some_and(|it| it.len() == count))
        };
        let mut owners = scope.owners(word);
        let owner = owners.find(|owner| owner.constructor(word).is_some_and(takes))?;
        Some(format!("the constructor `{}.{word}`", owner.naming.name))
    }

    fn could_take(&self, ty: &Ty, count: usize) -> bool {
        match self.unknowns.head(ty) {
            Ty::Fun(_, to) if count > 0 => self.could_take(to, count - 1),
            ty => count == 0 || matches!(ty, Ty::Var(_)),
        }
    }

    /// The constructor that a pattern or a literal names.
    pub fn constructor(&self, name: &str, span: Span, of: Option<Hash>) -> Result<Constructor> {
        self.types.scope.constructor(name, of, span)?.ok_or_else(|| {
            let known = self.types.scope.names.iter().flat_map(|(_, naming)| &naming.ctor_names);
            span.error(unknown("constructor", name, known.map(String::as_str)))
        })
    }

    /// Whether `sexp` starts with a constructor that only an expected type can place.
    pub fn awaits_type(&self, sexp: &Sexp) -> bool {
        let head = sexp.parens().and_then(<[Sexp]>::first).unwrap_or(sexp);
        let scope = self.types.scope;
        head.symbol().is_some_and(|name| scope.is_shared(if name == "list" { "Nil" } else { name }))
    }

    fn undefined(&self, name: &str, span: Span) -> Problem {
        let names = self.types.scope.names;
        span.error(match name {
            _ if Prim::from_name(name).is_some() => {
                format!("the primitive `{name}` can only be called; wrap it in a `fn` to pass it")
            }
            _ if self.types.datatype(name).is_some() => format!("`{name}` is a type, not a value"),
            _ if is_shorthand(name) => format!("`{name}` can only be called: ({name} ...)"),
            "=" => "there is no `=`; equality is `==`".to_owned(),
            "/=" | "<>" => format!("there is no `{name}`; inequality is `!=`"),
            _ if name.starts_with(['\'', '‘', '’']) => format!(
                "unknown name `{name}`; a character is one letter in plain quotes, such as 'a' or '\\n'"
            ),
            _ => {
                let stored = names.iter().flat_map(|(_, naming)| {
                    let own =
                        (naming.ctor_names.is_empty() && !naming.lemma).then_some(&naming.name);
                    naming.ctor_names.iter().chain(own).map(String::as_str)
                });
                let locals = self.locals.iter().map(|(name, _)| *name);
                let own = self.this.map(|this| this.name);
                let stored = stored.chain(self.types.scope.imported_words());
                unknown("name", name, stored.chain(locals).chain(own).chain(["true", "false"]))
            }
        })
    }
}

impl super::ty::Types<'_> {
    /// The name of a new variable, which may hide another variable or a function, but no more.
    pub fn variable<'s>(&self, sexp: &'s Sexp, in_pattern: bool) -> Result<&'s str> {
        let name = sexp.name("a variable")?;
        let what = match name {
            _ if is_truth(name) => "a Bool",
            _ if self.scope.is_constructor(name) || self.scope.any_constructor(name).is_some() => {
                "a constructor"
            }
            _ => return Ok(name),
        };
        let advice =
            if in_pattern { format!("; to match it, write `({name})`") } else { String::new() };
        Err(sexp.error(format!("`{name}` is {what}, so it cannot name a variable{advice}")))
    }
}

/// Refuses a name that one list of binders has twice, as if they had to be equal.
pub(super) fn require_distinct<'s>(names: impl Iterator<Item = &'s Sexp>) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    for sexp in names {
        if let Some(name) =
            sexp.symbol().filter(|name| !name.starts_with('_') && !seen.insert(*name))
        {
            return Err(sexp.error(format!(
                "`{name}` is bound twice here; use two names, and compare them with `==` if they \
                 must be equal"
            )));
        }
    }
    Ok(())
}
