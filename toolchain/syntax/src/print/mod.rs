//! Prints types, terms and definitions as source that reads back, and values as upstream does.

mod layout;
mod recover;
mod term;
mod value;

use std::sync::Arc;

use oath_kernel::lang::{Data, Def, Env, Func, Hash, Prop, Term, Ty, Value};

use crate::rewrite::Hashes;
use crate::{DeclaredType, Names, Naming, Property, References};
use layout::Doc;
use recover::{ANY, Recovery};
use term::Scope;
pub(crate) use term::quoted;

/// Prints in the user's names.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    env: &'a Env,
    names: &'a Names,
    /// What `SelfRef` means.
    this: Option<&'a Def>,
    /// The names of the definition that is being printed.
    naming: Option<&'a Naming>,
    type_params: &'a [String],
    /// The property whose binders are the first variables of a term.
    property: Option<usize>,
    /// Whether a name keeps its module even where nothing else has its word.
    in_full: bool,
    /// The only modules that a name may lose, if not all.
    in_sight: Option<&'a [String]>,
}

impl<'a> Printer<'a> {
    /// A printer for things outside any definition.
    pub fn new(env: &'a Env, names: &'a Names) -> Self {
        Self {
            env,
            names,
            this: None,
            naming: None,
            type_params: &[],
            property: None,
            in_full: false,
            in_sight: None,
        }
    }

    /// A printer for things inside the definition `hash`: it knows `SelfRef`, the type parameters
    /// and the names that the author gives to constructors' fields.
    pub fn inside(self, hash: &Hash) -> Self {
        let inside = Self { this: self.env.get(hash), ..self };
        self.names.naming(hash).map_or(inside, |naming| inside.named(naming))
    }

    /// Uses `naming` for the definition, as when it has several names.
    pub fn named(self, naming: &'a Naming) -> Self {
        Self { naming: Some(naming), type_params: &naming.tyvar_names, ..self }
    }

    /// A printer for things inside property `index` of the definition.
    pub fn in_property(self, index: usize) -> Self {
        Self { property: Some(index), ..self }
    }

    /// A printer whose text no import decides, and no other module changes.
    pub fn in_full(self) -> Self {
        Self { in_full: true, ..self }
    }

    /// A printer for text to paste into a file that is, or imports, only these `modules`.
    pub fn seeing(self, modules: &'a [String]) -> Self {
        Self { in_sight: Some(modules), ..self }
    }

    fn shown(&self, name: &str) -> String {
        let is_hidden = |(modules, (module, _)): (&[String], (&str, _))| {
            modules.iter().all(|seen| seen != module)
        };
        if self.in_full || self.in_sight.zip(name.rsplit_once('/')).is_some_and(is_hidden) {
            name
        } else {
            self.names.shortened(name)
        }
        .to_owned()
    }

    pub(crate) fn type_params(self, type_params: &'a [String]) -> Self {
        Self { type_params, ..self }
    }

    fn references(&self) -> Option<&'a References> {
        self.naming.map(|naming| &naming.references)
    }

    fn function(&self) -> Option<&'a Func> {
        if let Def::Func(func) = self.this? { Some(func) } else { None }
    }

    /// `part`, with which the definition starts, as its author wrote it.
    fn restored<T: Hashes + Clone>(&self, part: &T) -> T {
        self.references().map_or_else(|| part.clone(), |references| references.restore(part))
    }

    /// The definition's property `index`, as its author wrote it.
    pub(crate) fn written_prop(&self, index: usize) -> Option<Prop> {
        self.references().unwrap_or(&References::default()).restore_prop(self.this?, index)
    }

    /// For a bare hash, the identity that the definition first gives it.
    fn usual(&self, hash: &Hash) -> Hash {
        let first = self.references().and_then(|references| references.to(hash).first());
        first.map_or(*hash, |reference| reference.identity())
    }

    /// Gives the bare hashes in `term`, which has `locals` variables, their likeliest identities.
    fn recover(&self, term: &mut Term, locals: usize, expected: &Ty) -> Ty {
        let mut ty = ANY;
        if self.names.has_twins() {
            let mut binders = Vec::from_iter(self.binder_types().into_iter().map(|ty| ty.0));
            binders.resize(locals, ANY);
            let (env, names, context) = (self.env, self.names, self.references());
            let this = self.function().map(|func| self.restored(&func.ty));
            ty = Recovery { env, names, context, this, locals: binders }.run(term, expected);
        }
        term.each_hash(&mut |hash| *hash = self.usual(hash));
        ty
    }

    /// The declared type of each binder of the property that [`Self::in_property`] chose.
    pub fn binder_types(&self) -> Vec<DeclaredType> {
        let prop = self.property.and_then(|index| self.written_prop(index));
        prop.into_iter().flat_map(|prop| prop.binders).map(DeclaredType).collect()
    }

    /// The declared type of a term with `locals` variables, as far as a value of it needs one.
    pub fn type_of(&self, term: &Term, locals: usize) -> DeclaredType {
        DeclaredType(self.recover(&mut term.clone(), locals, &ANY))
    }

    /// A type, on one line.
    pub fn ty(&self, ty: &Ty) -> String {
        self.ty_doc(&self.restored(ty)).on_one_line()
    }

    /// A declared type, on one line.
    pub fn declared(&self, ty: &DeclaredType) -> String {
        self.ty_doc(&ty.0).on_one_line()
    }

    /// A type, cut to a length that suits a message.
    pub(crate) fn brief(&self, ty: &Ty) -> String {
        let mut text = self.ty(ty);
        if let Some((cut, _)) = text.char_indices().nth(200) {
            text.replace_range(cut.., "…");
        }
        text
    }

    /// A term, on one line. The last of `locals` names variable 0.
    pub fn term(&self, term: &Term, locals: &[impl AsRef<str>]) -> String {
        self.term_of(term, locals, &DeclaredType(ANY))
    }

    /// As [`Self::term`], for a term of the type `ty`.
    pub fn term_of(&self, term: &Term, locals: &[impl AsRef<str>], ty: &DeclaredType) -> String {
        let mut term = term.clone();
        self.recover(&mut term, locals.len(), &ty.0);
        let mut scope = Scope::new(*self, &term);
        locals.iter().for_each(|name| drop(scope.bind(Some(name.as_ref()), "x")));
        scope.term(&term, false).on_one_line()
    }

    /// A closed term that starts with `let`s, whose variables are named by `names`.
    pub(crate) fn lets(&self, term: &Term, names: &[String]) -> String {
        let mut term = term.clone();
        self.recover(&mut term, 0, &ANY);
        Scope::new(Self { this: None, naming: None, ..*self }, &term)
            .lets(&term, names)
            .on_one_line()
    }

    /// A `(prop ...)` form, on one line.
    pub fn prop(&self, name: &str, prop: &Prop, binder_names: &[String]) -> String {
        let has_references = self.references().is_some_and(|references| !references.is_empty());
        let own = self.function().filter(|_| has_references);
        let index = own.and_then(|func| func.props.iter().position(|other| other == prop));
        let written = index.and_then(|index| self.written_prop(index));
        self.prop_doc(name, written.as_ref().unwrap_or(prop), binder_names).on_one_line()
    }

    /// A lone property, on one line.
    pub fn property(&self, property: &Property) -> String {
        let Property { name, binder_names, prop, references } = property;
        self.prop_doc(name, &references.restore(prop), binder_names).on_one_line()
    }

    /// The values of a lone property's binders.
    pub fn inputs(&self, property: &Property, values: &[Value]) -> Vec<String> {
        let types =
            property.references.restore(&property.prop).binders.into_iter().map(DeclaredType);
        values.iter().zip(types).map(|(value, ty)| self.value_of(value, &ty)).collect()
    }

    /// [`Self::recover`] for a claim and its binders.
    fn recover_prop(&self, prop: &Prop) -> Prop {
        let lambda = |body, ty: &Ty| Term::Lam(ty.clone(), Arc::new(body));
        let mut body = prop.binders.iter().rfold(prop.body.clone(), lambda);
        self.recover(&mut body, 0, &ANY);
        let mut binders = Vec::new();
        while let Term::Lam(ty, inner) = &body {
            binders.push(ty.clone());
            body = Term::clone(inner);
        }
        Prop { binders, body }
    }

    /// What [`prop`](Self::prop) calls the binders when it is given no names.
    pub fn binders(&self, prop: &Prop) -> Vec<String> {
        let mut scope = Scope::new(*self, &prop.body);
        prop.binders.iter().map(|ty| scope.bind(None, term::stem(ty)).on_one_line()).collect()
    }

    /// A whole `data`, `defn` or `lemma` form, indented, with no final line end.
    pub fn def(&self, def: &Def, naming: &Naming) -> String {
        let printer: Printer = *self;
        let printer = printer.named(naming).in_full();
        match &printer.restored(def) {
            Def::Data(data) => printer.data(data, naming),
            Def::Func(func) => Printer { this: Some(def), ..printer }.func(func, naming),
        }
        .on_lines()
    }

    fn own_name(&self) -> &'a str {
        self.naming.map_or("self", |naming| &naming.name)
    }

    fn type_param(&self, index: u32) -> String {
        match self.type_params.get(index as usize) {
            Some(name) => name.clone(),
            None if index < 26 => char::from(b'a' + index as u8).to_string(),
            // Only the elaborator's unknowns are this high.
            None if index > i32::MAX as u32 => "_".to_owned(),
            None => format!("t{index}"),
        }
    }

    fn declared_type_params(&self, count: u32) -> Doc {
        Doc::brackets((0..count).map(|index| Doc::word(self.type_param(index))))
    }

    fn ty_doc(&self, ty: &Ty) -> Doc {
        let applied = |name: &str, args: &[Ty]| match args {
            [] => Doc::word(name),
            _ => Doc::form(name, args.len(), args.iter().map(|arg| self.ty_doc(arg))),
        };
        match ty {
            Ty::Int => Doc::word("Int"),
            Ty::Bool => Doc::word("Bool"),
            Ty::Rat => Doc::word("Rat"),
            Ty::Float => Doc::word("Float"),
            Ty::Var(index) => Doc::word(self.type_param(*index)),
            Ty::Data(hash, args) => applied(&self.shown(&self.names.name(hash)), args),
            Ty::Rec(args) => applied(self.own_name(), args),
            Ty::Record(fields) => {
                Doc::braces(fields.iter().map(|(name, ty)| (name, self.ty_doc(ty))))
            }
            Ty::Fun(..) => {
                let (mut parts, mut rest) = (Vec::new(), ty);
                while let Ty::Fun(from, to) = rest {
                    parts.push(self.ty_doc(from));
                    rest = to;
                }
                parts.push(self.ty_doc(rest));
                Doc::form("->", parts.len(), parts)
            }
        }
    }

    fn data(&self, data: &Data, naming: &Naming) -> Doc {
        let ctors = data.ctors.iter().enumerate().map(|(index, fields)| {
            let made_up = || format!("{}.{index}", naming.name);
            let name = naming.ctor_names.get(index).cloned().unwrap_or_else(made_up);
            Doc::form(&name, fields.len(), fields.iter().map(|ty| self.ty_doc(ty)))
        });
        let heading = [Doc::word(&naming.name), self.declared_type_params(data.type_params)];
        Doc::form("data", 2, heading.into_iter().chain(ctors)).broken()
    }

    fn func(&self, func: &Func, naming: &Naming) -> Doc {
        let mut whole = func.body.clone();
        self.recover(&mut whole, 0, &func.ty);
        let mut scope = Scope::new(*self, &whole);
        let (mut params, mut body, mut result) = (Vec::new(), &whole, &func.ty);
        while let (Term::Lam(ty, inner), Ty::Fun(_, to)) = (body, result) {
            let name = naming.param_names.get(params.len());
            if name.is_none() && !naming.param_names.is_empty() {
                break;
            }
            params.push(scope.binder(name.map(String::as_str), ty));
            (body, result) = (inner, to);
        }
        let heading = [
            Doc::word(&naming.name),
            self.declared_type_params(func.type_params),
            Doc::brackets(params),
        ];
        if naming.lemma {
            return Doc::form("lemma", 3, heading.into_iter().chain([scope.term(body, true)]))
                .broken();
        }
        let parts = heading.into_iter().chain([self.ty_doc(result), scope.term(body, true)]);
        let props = func.props.iter().enumerate().map(|(index, prop)| {
            let binder_names = naming.binder_names.get(index).map_or(&[][..], Vec::as_slice);
            self.prop_doc(&naming.prop_name(index), prop, binder_names).broken()
        });
        Doc::form("defn", 4, parts.chain(props)).broken()
    }

    fn prop_doc(&self, name: &str, prop: &Prop, binder_names: &[String]) -> Doc {
        let prop = self.recover_prop(prop);
        let mut scope = Scope::new(*self, &prop.body);
        let mut names = binder_names.iter().map(String::as_str);
        let binders = Doc::brackets(prop.binders.iter().map(|ty| scope.binder(names.next(), ty)));
        Doc::form("prop", 2, [Doc::word(name), binders, scope.term(&prop.body, true)])
    }
}
