//! Prints terms. Variables get names that hide nothing, and type arguments are left out
//! where they would be inferred again.

use std::collections::{BTreeSet, HashMap, HashSet};

use oath_kernel::lang::{Hash, Term, Ty};

use super::{Printer, layout::Doc};
use crate::reader::is_symbol;
use crate::reserved::{BUILT_IN, is_operator};
use crate::{Constructor, number::float_text};

/// The names in scope.
pub(super) struct Scope<'a> {
    printer: Printer<'a>,
    /// Each variable's name, and the stem that it was made from.
    locals: Vec<(String, String)>,
    /// The locals, and every global name that the term mentions.
    taken: HashSet<String>,
    /// The built-in forms and primitives that the term uses.
    operators: HashSet<&'static str>,
    /// How many locals were made from each stem, so that the search for a free name starts there.
    stems: HashMap<String, usize>,
}

impl<'a> Scope<'a> {
    pub fn new(printer: Printer<'a>, whole: &Term) -> Self {
        let operator = |term: &Term| match term {
            Term::Prim(prim, _) => Some(prim.name()),
            Term::Lam(..) => Some("fn"),
            Term::Let(..) => Some("let"),
            Term::If(..) => Some("if"),
            Term::Match(..) => Some("match"),
            Term::Field(..) => Some("."),
            Term::Ctor(..) => Some("list"),
            _ => None,
        };
        let operators = whole.subterms().filter_map(operator).collect();
        let (locals, taken, stems) = Default::default();
        let mut scope = Self { printer, locals, taken, operators, stems };
        scope.taken = whole.subterms().filter_map(|term| scope.global_name(term)).collect();
        scope.taken.extend(["true", "false"].map(String::from));
        scope
    }

    fn global_name(&self, term: &Term) -> Option<String> {
        let Printer { names, this, .. } = self.printer;
        match term {
            Term::SelfRef(_) => Some(self.printer.shown(self.printer.own_name())),
            Term::Ctor(hash, index, ..) => {
                Some(names.constructor_name(Constructor { hash: *hash, index: *index }))
            }
            Term::Ref(hash, _) => {
                let hidden = |name: &str| {
                    (this.is_some() && name == self.printer.own_name())
                        || names.owners(name).next().is_some()
                };
                let hash_of = names.hash_of(hash);
                let written = names.declaration(hash).map(|declared| &declared.naming);
                let written = written.filter(|naming| names.hash(&naming.name) == Some(hash_of));
                let mut candidates = written.into_iter().chain(names.aliases(hash));
                let visible = candidates.find(|naming| !hidden(&naming.name) && !naming.lemma);
                Some(
                    self.printer
                        .shown(&visible.map_or_else(|| names.name(hash), |it| it.name.clone())),
                )
            }
            _ => None,
        }
    }

    /// Adds a variable called `wanted`, or else `fallback`, with a number if that is taken.
    pub fn bind(&mut self, wanted: Option<&str>, fallback: &str) -> Doc {
        let stem = wanted.filter(|name| is_symbol(name)).unwrap_or(fallback);
        let count = self.stems.entry(stem.to_owned()).or_default();
        *count += 1;
        // A stem such as `-` or `1e` would become a number.
        let joint = if is_symbol(&format!("{stem}2")) { "" } else { "_" };
        let name = (*count..)
            .map(|n| if n == 1 { stem.to_owned() } else { format!("{stem}{joint}{n}") })
            .find(|name| !self.taken.contains(name) && !self.is_global(name))
            .expect("only finitely many names are taken");
        self.taken.insert(name.clone());
        self.locals.push((name.clone(), stem.to_owned()));
        Doc::word(name)
    }

    /// Whether a variable called `name` would be refused, or would put a call in doubt.
    fn is_global(&self, name: &str) -> bool {
        self.printer.names.owners(name).next().is_some() || self.operators.contains(name)
    }

    /// A built-in form or primitive, qualified if something else has its name.
    fn operator(&self, word: &str) -> String {
        let Printer { env, names, .. } = self.printer;
        let is_taken = word == self.printer.own_name()
            || names.get(word).is_some_and(|(hash, it)| env.func(&hash).is_some() && !it.lemma)
            || names.owners(word).next().is_some();
        if is_taken { format!("{BUILT_IN}{word}") } else { word.to_owned() }
    }

    /// A constructor, as `Type.Constructor` where its name alone could mean something else.
    fn constructor(&self, ctor: Constructor, known: bool) -> String {
        let Printer { env, names, this, .. } = self.printer;
        let name = names.constructor_name(ctor);
        let is_function = names.hash(&name).is_some_and(|hash| env.func(&hash).is_some())
            || this.is_some() && name == self.printer.own_name();
        if is_function || is_operator(&name) || !known && names.owners(&name).nth(1).is_some() {
            return format!("{}.{name}", self.printer.shown(&names.name(&ctor.hash)));
        }
        name
    }

    fn unbind(&mut self, count: usize) {
        for (name, stem) in self.locals.drain(count..) {
            self.taken.remove(&name);
            self.stems.entry(stem).and_modify(|count| *count -= 1);
        }
    }

    /// Adds a variable, and gives `(name TYPE)`.
    pub fn binder(&mut self, wanted: Option<&str>, ty: &Ty) -> Doc {
        Doc::parens(2, vec![self.bind(wanted, stem(ty)), self.printer.ty_doc(ty)])
    }

    /// `known` says that the context fixes the term's type. Otherwise the text must do so.
    pub fn term(&mut self, term: &Term, known: bool) -> Doc {
        match term {
            Term::Var(index) => match self.locals.iter().rev().nth(*index as usize) {
                Some((name, _)) => Doc::word(name),
                None => Doc::word(format!("?{}", *index as usize - self.locals.len())),
            },
            Term::Int(n) => Doc::word(n.to_string()),
            Term::Bool(truth) => Doc::word(truth.to_string()),
            Term::Rat(rat) if rat.is_integer() => Doc::word(format!("{rat}.0")),
            Term::Rat(rat) => Doc::word(rat.to_string()),
            Term::Float(float) => Doc::word(float_text(*float)),
            Term::Lam(..) => self.lambda(term, known),
            Term::Let(ty, value, body) => {
                self.binding(None, ty, value, |scope| scope.term(body, known))
            }
            Term::If(test, yes, no) => {
                let test = self.term(test, true);
                Doc::form(
                    &self.operator("if"),
                    1,
                    std::iter::once(test).chain(self.pair(yes, no, known)),
                )
            }
            Term::Prim(prim, args) => match &args[..] {
                [a, b] => Doc::form(&self.operator(prim.name()), 1, self.pair(a, b, false)),
                _ => Doc::form(
                    &self.operator(prim.name()),
                    1,
                    args.iter().map(|arg| self.term(arg, false)),
                ),
            },
            Term::App(..) | Term::Ref(..) | Term::SelfRef(_) => self.call(term, known),
            Term::Ctor(..) => self.constructed(term, known),
            Term::Match(hash, value, arms) => self.cases(hash, value, arms, known),
            Term::Record(fields) => {
                Doc::braces(fields.iter().map(|(name, term)| (name, self.term(term, known))))
            }
            Term::Field(record, name) => {
                Doc::form(&self.operator("."), 2, [self.term(record, false), Doc::word(name)])
            }
        }
    }

    /// Two terms of one type, so that either can fix it.
    #[inline(never)]
    fn pair(&mut self, a: &Term, b: &Term, known: bool) -> [Doc; 2] {
        let by_second = needs_context(a) && !needs_context(b);
        [self.term(a, known || by_second), self.term(b, known || !by_second)]
    }

    #[inline(never)]
    fn lambda(&mut self, mut term: &Term, known: bool) -> Doc {
        let (outer, mut params) = (self.locals.len(), Vec::new());
        while let Term::Lam(ty, body) = term {
            params.push(self.binder(None, ty));
            term = body;
        }
        let body = self.term(term, known);
        self.unbind(outer);
        Doc::form(&self.operator("fn"), 1, [Doc::brackets(params), body])
    }

    #[inline(never)]
    fn binding(
        &mut self,
        name: Option<&str>,
        ty: &Ty,
        value: &Term,
        body: impl FnOnce(&mut Self) -> Doc,
    ) -> Doc {
        let (outer, value) = (self.locals.len(), self.term(value, true));
        let binding = vec![self.bind(name, stem(ty)), self.printer.ty_doc(ty), value];
        let body = body(self);
        self.unbind(outer);
        Doc::form(&self.operator("let"), 1, [Doc::parens(3, binding), body])
    }

    /// Gives `names` to the variables of the leading `let`s.
    pub fn lets(&mut self, term: &Term, names: &[String]) -> Doc {
        match (term, names) {
            (Term::Let(ty, value, body), [name, rest @ ..]) => {
                self.binding(Some(name), ty, value, |scope| scope.lets(body, rest))
            }
            _ => self.term(term, false),
        }
    }

    #[inline(never)]
    fn cases(&mut self, hash: &Hash, value: &Term, arms: &[Term], known: bool) -> Doc {
        let mut items = vec![self.term(value, false)];
        for (index, arm) in (0..).zip(arms) {
            let outer = self.locals.len();
            let pattern = self.pattern(Constructor { hash: *hash, index });
            items.push(Doc::parens(1, vec![pattern, self.term(arm, known || index > 0)]));
            self.unbind(outer);
        }
        let doc = Doc::form(&self.operator("match"), 1, items);
        if arms.len() > 1 { doc.broken() } else { doc }
    }

    #[inline(never)]
    fn pattern(&mut self, ctor: Constructor) -> Doc {
        let name = self.printer.names.constructor_name(ctor);
        let written = self.printer.naming.and_then(|naming| naming.field_names.get(&name));
        let mut written = written.into_iter().flatten().map(String::as_str);
        let fields = self.declared_fields(ctor);
        Doc::form(&name, fields.len(), fields.iter().map(|ty| self.bind(written.next(), stem(ty))))
    }

    fn declared_fields(&self, ctor: Constructor) -> &'a [Ty] {
        let data = self.printer.env.data(&self.printer.names.hash_of(&ctor.hash));
        data.and_then(|data| data.ctors.get(ctor.index as usize)).map_or(&[], Vec::as_slice)
    }

    #[inline(never)]
    fn call(&mut self, mut head: &Term, known: bool) -> Doc {
        let mut args = Vec::new();
        while let Term::App(function, arg) = head {
            args.push(&**arg);
            head = function;
        }
        args.reverse();
        let func = match head {
            Term::Ref(hash, _) => self.printer.env.func(&self.printer.names.hash_of(hash)),
            Term::SelfRef(_) => self.printer.function(),
            _ => None,
        };
        let (mut params, mut result) = (Vec::new(), func.map(|func| &func.ty));
        while let Some(Ty::Fun(from, to)) = result.filter(|_| params.len() < args.len()) {
            params.push(&**from);
            result = Some(to);
        }
        let (name, type_args) =
            match self.global_name(head).filter(|_| !matches!(head, Term::Ctor(..))) {
                Some(name) => (Doc::word(name), head.annotations()),
                None => (self.term(head, false), &[][..]),
            };
        let name = match name {
            Doc::Word(_) if args.is_empty() && type_args.is_empty() => return name,
            // At the head of a call, this word would mean the built-in form.
            Doc::Word(word) if is_operator(&word) => {
                Doc::form(&self.operator("fn"), 2, [Doc::brackets([]), Doc::word(word)])
            }
            _ => name,
        };
        let result = result.filter(|_| known && params.len() == args.len());
        let fixed = result.map(variables).unwrap_or_default();
        self.applied(name, type_args, fixed, &params, &args)
    }

    /// `(head [type_args] args...)`. The context fixes the type parameters in `fixed`, and each
    /// argument fixes those in its parameter's type.
    #[inline(never)]
    fn applied(
        &mut self,
        head: Doc,
        type_args: &[Ty],
        mut fixed: BTreeSet<u32>,
        params: &[&Ty],
        args: &[&Term],
    ) -> Doc {
        let mut known = vec![true; args.len()];
        for needy in [false, true] {
            for (index, param) in params.iter().enumerate() {
                if needs_context(args[index]) == needy {
                    let before = fixed.len();
                    fixed.extend(variables(param));
                    known[index] = fixed.len() == before;
                }
            }
        }
        let mut items = vec![head];
        if fixed.len() < type_args.len() {
            items.push(Doc::brackets(type_args.iter().map(|ty| self.printer.ty_doc(ty))));
            known.fill(true);
        }
        let heading = items.len() + 1;
        items.extend(args.iter().zip(known).map(|(arg, known)| self.term(arg, known)));
        Doc::parens(heading, items)
    }

    /// A constructor, as a list or string literal if it is a whole one.
    #[inline(never)]
    fn constructed(&mut self, term: &Term, known: bool) -> Doc {
        let names = self.printer.names;
        let Term::Ctor(hash, index, type_args, fields) = term else {
            return self.term(term, known);
        };
        let spelled = |nil, cons| {
            let own = |name| names.best(hash)?.constructor(name);
            let (nil, cons) = (own(nil)?, own(cons)?);
            let recurs = matches!(self.declared_fields(cons), [_, Ty::Rec(_)]);
            (recurs && self.declared_fields(nil).is_empty()).then_some((nil, cons))
        };
        let (list, string) = (spelled("Nil", "Cons"), spelled("SNil", "SCons"));
        let ctor = Constructor { hash: *hash, index: *index };
        let name = self.constructor(ctor, known);
        let sugar = if name.starts_with('S') { string } else { list };
        let Some((nil, cons)) =
            sugar.filter(|_| ["Nil", "Cons", "SNil", "SCons"].contains(&&*name))
        else {
            return self.plain(name, ctor, type_args, fields, known);
        };
        let (mut items, mut end) = (Vec::new(), term);
        while let Term::Ctor(_, index, _, fields) = end
            && let ([item, rest], true) = (&fields[..], *index == cons.index)
        {
            items.push(item);
            end = rest;
        }
        let whole = matches!(end, Term::Ctor(_, index, ..) if *index == nil.index);
        let fixes_type = type_args.is_empty()
            || variables(&self.declared_fields(cons)[0]).len() == type_args.len();
        if whole && name.starts_with('S') && type_args.is_empty() {
            if let Some(text) = quoted(&items) {
                return Doc::word(text);
            }
        } else if whole && !items.is_empty() && fixes_type && !name.starts_with('S') {
            let list = self.operator("list");
            let docs =
                items.iter().enumerate().map(|(index, item)| self.term(item, known || index > 0));
            return Doc::form(&list, 0, docs);
        }
        if items.len() < 2 || !fixes_type {
            return self.plain(name, ctor, type_args, fields, known);
        }
        // The cells are printed here, or each would look for the end of the chain again.
        let docs =
            items.iter().enumerate().map(|(index, item)| self.term(item, known || index > 0));
        let docs: Vec<Doc> = docs.collect();
        docs.into_iter().rfold(self.term(end, true), |rest, item| Doc::form(&name, 1, [item, rest]))
    }

    #[inline(never)]
    fn plain(
        &mut self,
        name: String,
        ctor: Constructor,
        tys: &[Ty],
        fields: &[Term],
        known: bool,
    ) -> Doc {
        let fixed = if known { (0..tys.len() as u32).collect() } else { BTreeSet::new() };
        let params: Vec<&Ty> = self.declared_fields(ctor).iter().take(fields.len()).collect();
        self.applied(Doc::word(name), tys, fixed, &params, &Vec::from_iter(fields))
    }
}

/// Whether `term` is a bare generic name, which says nothing about its type arguments.
fn needs_context(term: &Term) -> bool {
    match term {
        Term::Ctor(_, _, tys, fields) => fields.len() < tys.len(),
        Term::Ref(_, tys) | Term::SelfRef(tys) => !tys.is_empty(),
        _ => false,
    }
}

fn variables(ty: &Ty) -> BTreeSet<u32> {
    match ty {
        Ty::Var(index) => BTreeSet::from([*index]),
        _ => ty.children().flat_map(variables).collect(),
    }
}

/// What to call a variable of type `ty` whose author's name for it is lost.
pub(super) fn stem(ty: &Ty) -> &'static str {
    match ty {
        Ty::Int => "n",
        Ty::Bool => "b",
        Ty::Fun(..) => "f",
        Ty::Rec(_) => "rest",
        Ty::Data(_, args) if !args.is_empty() => "xs",
        Ty::Data(..) | Ty::Record(_) => "v",
        Ty::Rat | Ty::Float | Ty::Var(_) => "x",
    }
}

/// The string literal with these code points, if a person could read it.
pub(crate) fn quoted(code_points: &[&Term]) -> Option<String> {
    let mut text = String::from('"');
    for term in code_points {
        let Term::Int(n) = term else { return None };
        match char::from_u32(n.try_into().ok()?)? {
            c @ ('"' | '\\') => text.extend(['\\', c]),
            '\n' => text.push_str("\\n"),
            '\t' => text.push_str("\\t"),
            c if c == '\'' || c.escape_debug().len() == 1 => text.push(c),
            _ => return None,
        }
    }
    Some(text + "\"")
}
