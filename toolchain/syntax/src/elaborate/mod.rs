//! Turns forms into the kernel's definitions: resolves names, infers type arguments, expands sugar.

mod call;
mod pattern;
mod term;
mod ty;
mod unify;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};

use oath_kernel::lang::{Data, Def, Env, Func, Hash, MAX_TYPE_SIZE, Prop, Term, Ty};

use crate::diagnostic::{Diagnostic, Result};
use crate::reader::Sexp;
use crate::{Form, FormKind, Names, Naming, Source};
use term::{Body, This, arrows, lambdas};
use ty::{Alias, Types, builtin};

type Reported<T> = std::result::Result<T, Diagnostic>;

/// One submission, which is as long as type aliases last.
#[derive(Debug, Default)]
pub struct Elaborator {
    aliases: HashMap<String, Alias>,
}

impl Elaborator {
    /// Starts a submission.
    pub fn new() -> Self {
        Self::default()
    }

    /// The definition that `form` denotes, or `None` for a type alias. It has yet to pass the gate,
    /// [`Env::add`], whose refusal [`Form::refused`] reports.
    pub fn elaborate(
        &mut self,
        form: &Form,
        env: &Env,
        names: &Names,
    ) -> Reported<Option<(Def, Naming)>> {
        // Files are written apart, so one may reuse the name of another's alias.
        let earlier = self.aliases.get(form.name()).filter(|_| form.kind() != FormKind::Func);
        match earlier.map(|alias| alias.source.is(form.source())) {
            Some(true) => {
                return Err(form.error(format!("`{}` is already a type alias", form.name())));
            }
            Some(false) if form.kind() == FormKind::Data => drop(self.aliases.remove(form.name())),
            _ => {}
        }
        let work = Cell::new(0);
        let types = Types::new(env, names, &self.aliases, &work);
        let located = |problem| form.source().diagnose(problem);
        match form.kind() {
            FormKind::Data => data(types, form).map(Some).map_err(located),
            FormKind::Func => func(types, form).map(Some).map_err(located),
            FormKind::Alias => {
                let name = form.name();
                if builtin(name).is_some() || types.datatype(name).is_some() {
                    return Err(form.error(format!("`{name}` is already the name of a type")));
                }
                let alias = alias(types, form).map_err(located)?;
                self.aliases.insert(name.to_owned(), alias);
                Ok(None)
            }
        }
    }

    /// Elaborates `form`, passes it through the gate and binds its name.
    pub fn admit(
        &mut self,
        form: &Form,
        env: &mut Env,
        names: &mut Names,
    ) -> Reported<Option<(Hash, Naming)>> {
        let Some((def, naming)) = self.elaborate(form, env, names)? else { return Ok(None) };
        let hash = env.add(def).map_err(|error| form.refused(&error))?;
        names.bind(hash, naming.clone());
        Ok(Some((hash, naming)))
    }
}

/// Admits every form of `text`, in order. After an error, the earlier forms stay.
pub fn load(text: &str, env: &mut Env, names: &mut Names) -> Reported<Vec<(Hash, Naming)>> {
    let mut elaborator = Elaborator::new();
    let forms = Source::new("<input>", text)?.forms()?;
    forms.iter().filter_map(|form| elaborator.admit(form, env, names).transpose()).collect()
}

/// A closed term and its type, checked by the kernel.
pub fn expression(text: &str, env: &Env, names: &Names) -> Reported<(Term, Ty)> {
    lone(text, "expression", env, names, |types, sexp| {
        let term = Body::new(types, None).whole(&[], sexp, None)?;
        let ty = env.type_of(&term, None, &[]).map_err(|error| sexp.error(error.to_string()))?;
        Ok((term, ty))
    })
}

/// A property and the names in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// The names of its binders.
    pub binder_names: Vec<String>,
    /// What it says.
    pub prop: Prop,
}

/// A lone `(prop ...)`, checked by the kernel. In it, the name `this` means `SelfRef`,
/// as it would inside that function's own form.
pub fn property(text: &str, this: Option<&str>, env: &Env, names: &Names) -> Reported<Property> {
    lone(text, "property", env, names, |types, sexp| {
        let hash = this.and_then(|name| names.hash(name));
        let this = this.map(|name| match hash.and_then(|hash| env.func(&hash)) {
            Some(func) => Ok(This { name, type_params: func.type_params, ty: &func.ty }),
            None => Err(sexp.error(format!("there is no function called `{name}`"))),
        });
        let property = prop(types, this.transpose()?, sexp)?;
        env.check_prop(&property.prop, hash).map_err(|error| sexp.error(error.to_string()))?;
        Ok(property)
    })
}

fn lone<T>(
    text: &str,
    what: &str,
    env: &Env,
    names: &Names,
    elaborate: impl FnOnce(Types, &Sexp) -> Result<T>,
) -> Reported<T> {
    let source = Source::new(format!("<{what}>"), text)?;
    let (aliases, work) = Default::default();
    let result = source
        .only(what)
        .and_then(|sexp| elaborate(Types::new(env, names, &aliases, &work), &sexp));
    result.map_err(|problem| source.diagnose(problem))
}

fn distinct_names<'a>(sexps: impl Iterator<Item = &'a Sexp>, what: &str) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    sexps
        .map(|sexp| match sexp.name(what)? {
            name if seen.insert(name) => Ok(name.to_owned()),
            name => Err(sexp.error(format!("`{name}` is declared twice"))),
        })
        .collect()
}

fn type_params(sexp: &Sexp) -> Result<Vec<String>> {
    match sexp.brackets() {
        Some(params) if params.len() > MAX_TYPE_SIZE => Err(sexp.error("too many type parameters")),
        Some(params) if params.iter().all(|param| param.parens().is_none()) => {
            distinct_names(params.iter(), "a type parameter")
        }
        _ => Err(sexp.error("type parameters come first: `[a b]`, or `[]` for none")),
    }
}

fn alias(types: Types, form: &Form) -> Result<Alias> {
    let (params, ty) = match form.parts() {
        [ty] => (Vec::new(), ty),
        [params, ty] => (type_params(params)?, ty),
        _ => return Err(form.sexp.error("expected (type Name TYPE) or (type Name [a ...] TYPE)")),
    };
    let ty = Types { params: &params, ..types }.ty(ty)?;
    Ok(Alias { params: params.len(), ty, source: form.source().clone() })
}

fn data(types: Types, form: &Form) -> Result<(Def, Naming)> {
    let shape = || form.sexp.error("expected (data Name [a ...] (Constructor TYPE ...) ...)");
    let (params, ctors) = form.parts().split_first().ok_or_else(shape)?;
    let tyvar_names = type_params(params)?;
    let types = Types { params: &tyvar_names, declaring: Some(form.name()), ..types };
    let (mut heads, mut fields) = (Vec::new(), Vec::new());
    for ctor in ctors {
        let Some([head, tys @ ..]) = ctor.parens() else {
            return Err(ctor.error("a constructor is written in parentheses: (Name TYPE ...)"));
        };
        heads.push(head);
        fields.push(types.all(tys)?);
    }
    let data = Data { type_params: tyvar_names.len() as u32, ctors: fields };
    let ctor_names = distinct_names(heads.into_iter(), "a constructor")?;
    let name = form.name().to_owned();
    Ok((Def::Data(data), Naming { name, tyvar_names, ctor_names, ..Naming::default() }))
}

fn func(types: Types, form: &Form) -> Result<(Def, Naming)> {
    let tyvar_names = form.parts().first().map(type_params).transpose()?.unwrap_or_default();
    let shape = || {
        form.sexp.error("expected (defn name [a ...] [(x TYPE) ...] RESULT-TYPE BODY PROPERTY ...)")
    };
    let [_, params, result, body, props @ ..] = form.parts() else { return Err(shape()) };
    if matches!(body.parens(), Some([head, _, binders, _])
        if head.symbol() == Some("prop") && binders.brackets().is_some())
    {
        return Err(shape());
    }
    let inside = Types { params: &tyvar_names, ..types };
    let (params, result) = (inside.binders(params)?, inside.ty(result)?);
    let ty = arrows(&params, result.clone());
    let this = This { name: form.name(), type_params: tyvar_names.len() as u32, ty: &ty };
    let mut elaborating = Body::new(inside, Some(this));
    let body = lambdas(&params, elaborating.whole(&params, body, Some(result))?);

    let mut naming = Naming {
        name: form.name().to_owned(),
        tyvar_names: tyvar_names.clone(),
        param_names: params.iter().map(|(name, _)| name.to_string()).collect(),
        field_names: elaborating.field_names,
        ..Naming::default()
    };
    let properties = props.iter().map(|sexp| prop(types, Some(this), sexp));
    let properties = properties.collect::<Result<Vec<_>>>()?;
    naming.prop_names = told_apart(&properties);
    let props;
    (naming.binder_names, props) = properties.into_iter().map(|p| (p.binder_names, p.prop)).unzip();
    Ok((Def::Func(Func { type_params: this.type_params, ty, body, props }), naming))
}

fn told_apart(properties: &[Property]) -> Vec<String> {
    let written: HashSet<&str> = properties.iter().map(|property| &*property.name).collect();
    let mut counts: HashMap<&str, usize> = HashMap::new();
    let mut names = Vec::new();
    for Property { name, .. } in properties {
        let count = counts.entry(name).or_default();
        names.push(loop {
            *count += 1;
            match format!("{name}#{count}") {
                _ if *count == 1 => break name.clone(),
                numbered if !written.contains(&*numbered) => break numbered,
                _ => {}
            }
        });
    }
    names
}

fn prop(types: Types, this: Option<This>, sexp: &Sexp) -> Result<Property> {
    let (name, binders, body) = match sexp.parens() {
        Some([head, name, binders, body]) if head.symbol() == Some("prop") => (name, binders, body),
        _ => return Err(sexp.error("expected (prop name [(x TYPE) ...] CLAIM)")),
    };
    let name = name.name("a property")?.to_owned();
    let binders = types.binders(binders)?;
    let body = Body::new(types, this).whole(&binders, body, Some(Ty::Bool))?;
    let (binder_names, binders) =
        binders.into_iter().map(|(name, ty)| (name.to_owned(), ty)).unzip();
    Ok(Property { name, binder_names, prop: Prop { binders, body } })
}

/// Says that there is no `what` called `name`, and guesses what was meant.
fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mut message = format!("unknown {what} `{name}`");
    if let Some(dash) = name.chars().find(|c| matches!(c, '\u{2010}'..='\u{2015}' | '−')) {
        return format!("{message}; `{dash}` is a typographic dash, not `-`");
    }
    let declaration = match name {
        "List" | "Nil" | "Cons" => Some("(data List [a] (Nil) (Cons a (List a)))"),
        "Str" | "SNil" | "SCons" => Some("(data Str [] (SNil) (SCons Int Str))"),
        _ => None,
    };
    let (lower, allowed) = (name.to_lowercase(), (name.chars().count() / 3).min(3));
    let nearest = known
        .filter(|known| name.len() < 100 && known.len().abs_diff(name.len()) <= 3)
        .map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known))
        .filter(|(distance, _)| *distance <= allowed)
        .min();
    if let Some(declaration) = declaration {
        message += &format!("; nothing is predefined, so declare {declaration} first");
    } else if let Some((_, nearest)) = nearest {
        message += &format!("; did you mean `{nearest}`?");
    }
    message
}
