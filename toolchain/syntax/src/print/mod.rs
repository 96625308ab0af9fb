//! Prints types, terms and definitions as source that reads back, and values as upstream does.

mod layout;
mod term;
mod value;

use oath_kernel::lang::{Data, Def, Env, Func, Hash, Prop, Term, Ty};

use crate::{Names, Naming};
use layout::Doc;
use term::Scope;

/// Prints in the user's names.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    env: &'a Env,
    names: &'a Names,
    /// What `SelfRef` means.
    this: Option<&'a Func>,
    /// The names of the definition that is being printed.
    naming: Option<&'a Naming>,
    type_params: &'a [String],
}

impl<'a> Printer<'a> {
    /// A printer for things outside any definition.
    pub fn new(env: &'a Env, names: &'a Names) -> Self {
        Self { env, names, this: None, naming: None, type_params: &[] }
    }

    /// A printer for things inside the definition `hash`: it knows `SelfRef`, the type parameters
    /// and the names that the author gives to constructors' fields.
    pub fn inside(self, hash: &Hash) -> Self {
        let inside = Self { this: self.env.func(hash), ..self };
        self.names.naming(hash).map_or(inside, |naming| inside.named(naming))
    }

    /// Uses `naming` for the definition, as when it has several names.
    pub fn named(self, naming: &'a Naming) -> Self {
        Self { naming: Some(naming), type_params: &naming.tyvar_names, ..self }
    }

    pub(crate) fn type_params(self, type_params: &'a [String]) -> Self {
        Self { type_params, ..self }
    }

    /// A type, on one line.
    pub fn ty(&self, ty: &Ty) -> String {
        self.ty_doc(ty).on_one_line()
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
        let mut scope = Scope::new(*self, term);
        locals.iter().for_each(|name| drop(scope.bind(Some(name.as_ref()), "x")));
        scope.term(term, false).on_one_line()
    }

    /// A closed term that starts with `let`s, whose variables are named by `names`.
    pub(crate) fn lets(&self, term: &Term, names: &[String]) -> String {
        Scope::new(*self, term).lets(term, names).on_one_line()
    }

    /// A `(prop ...)` form, on one line.
    pub fn prop(&self, name: &str, prop: &Prop, binder_names: &[String]) -> String {
        self.prop_doc(name, prop, binder_names).on_one_line()
    }

    /// What [`prop`](Self::prop) calls the binders when it is given no names.
    pub fn binders(&self, prop: &Prop) -> Vec<String> {
        let mut scope = Scope::new(*self, &prop.body);
        prop.binders.iter().map(|ty| scope.bind(None, term::stem(ty)).on_one_line()).collect()
    }

    /// A whole `data` or `defn` form, indented, with no final line end.
    pub fn def(&self, def: &Def, naming: &Naming) -> String {
        let printer: Printer = *self;
        let printer = printer.named(naming);
        match def {
            Def::Data(data) => printer.data(data, naming),
            Def::Func(func) => Printer { this: Some(func), ..printer }.func(func, naming),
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
            Ty::Data(hash, args) => applied(&self.names.name(hash), args),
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
        let mut scope = Scope::new(*self, &func.body);
        let (mut params, mut body, mut result) = (Vec::new(), &func.body, &func.ty);
        while let (Term::Lam(ty, inner), Ty::Fun(_, to)) = (body, result) {
            let name = naming.param_names.get(params.len());
            if name.is_none() && !naming.param_names.is_empty() {
                break;
            }
            params.push(scope.binder(name.map(String::as_str), ty));
            (body, result) = (inner, to);
        }
        let parts = [
            Doc::word(&naming.name),
            self.declared_type_params(func.type_params),
            Doc::brackets(params),
            self.ty_doc(result),
            scope.term(body, true),
        ];
        let props = func.props.iter().enumerate().map(|(index, prop)| {
            let binder_names = naming.binder_names.get(index).map_or(&[][..], Vec::as_slice);
            self.prop_doc(&naming.prop_name(index), prop, binder_names).broken()
        });
        Doc::form("defn", 4, parts.into_iter().chain(props)).broken()
    }

    fn prop_doc(&self, name: &str, prop: &Prop, binder_names: &[String]) -> Doc {
        let mut scope = Scope::new(*self, &prop.body);
        let mut names = binder_names.iter().map(String::as_str);
        let binders = Doc::brackets(prop.binders.iter().map(|ty| scope.binder(names.next(), ty)));
        Doc::form("prop", 2, [Doc::word(name), binders, scope.term(&prop.body, true)])
    }
}
