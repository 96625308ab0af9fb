//! Turns forms into the kernel's definitions: resolves names, infers type arguments, expands sugar.

mod call;
mod decision;
mod modules;
mod pattern;
mod recovery;
mod resolve;
mod scope;
mod shorthand;
mod steps;
mod term;
mod ty;
mod unify;

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use oath_kernel::lang::{Data, Def, Env, Func, Hash, MAX_TYPE_SIZE, Prop, Term, Ty};
use oath_steps::{Script, instantiated};

use crate::diagnostic::{Diagnostic, Result};
use crate::reader::Sexp;
use crate::{
    DeclaredType, Form, FormKind, Names, Naming, Reference, References, Source, library, reserved,
};
use recovery::Faults;
pub(crate) use scope::Aliases;
use scope::{Alias, Scope, Submission};
use term::{Body, This, arrows, lambdas};
use ty::Types;

type Reported<T> = std::result::Result<T, Diagnostic>;

/// One submission, which is as long as type aliases last.
#[derive(Debug, Default)]
pub struct Elaborator {
    submission: Submission,
}

impl Elaborator {
    /// Starts a submission, in which a file may define a name again for the forms that follow.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts a submission that has one definition for each name, so that none goes unchecked.
    pub fn defining_once() -> Self {
        let mut elaborator = Self::new();
        elaborator.submission.defines_once = true;
        elaborator
    }

    /// Ends the submission, and lets whatever is later read against `names` use its type aliases.
    pub fn share_aliases(self, names: &mut Names) {
        names.type_aliases = self.submission.aliases.into();
        names.modules.extend(self.submission.modules);
    }

    /// The definition that `form` denotes, or `None` if it is no definition. It has yet to pass the gate,
    /// [`Env::add`], whose refusal [`Form::refused`] reports.
    pub fn elaborate(
        &mut self,
        form: &Form,
        env: &Env,
        names: &Names,
    ) -> Reported<Option<(Def, Naming)>> {
        self.elaborate_noting(form, env, names, None)
    }

    /// With `faults`, it goes on after an error in a term, and the definition is then no good.
    fn elaborate_noting(
        &mut self,
        form: &Form,
        env: &Env,
        names: &Names,
        faults: Option<&Faults>,
    ) -> Reported<Option<(Def, Naming)>> {
        let (work, name) = (Cell::new(0), form.name());
        let scope = Scope { names, submission: &self.submission, form: Some(form) };
        let types = Types { faults, ..Types::new(env, scope, form.source(), &work) };
        require_free(types, form)?;
        let located = |problem| form.source().diagnose(problem);
        let (mut def, mut naming) = match form.kind() {
            FormKind::Data => data(types, form),
            FormKind::Func => func(types, form),
            FormKind::Lemma => lemma(types, form),
            FormKind::Module | FormKind::Proof => return Ok(None),
            FormKind::Import => return scope.require_module(form).map(|()| None).map_err(located),
            FormKind::Unreadable => return form.unreadable().map_or(Ok(None), Err),
            FormKind::Alias => {
                let alias = alias(types, form).map_err(located)?;
                self.submission.add_alias(alias);
                return Ok(None);
            }
        }
        .map_err(located)?;
        naming.references = References::erase(&mut def, names);
        let identity = Reference::new(def.hash(), &naming).identity();
        match self.submission.define(form, identity) {
            Some(rival) => Err(form.error(format!(
                "`{name}` has another definition at {}; a project needs one for each name",
                rival.place()
            ))),
            None => Ok(Some((def, naming))),
        }
    }

    /// Elaborates `form`, passes it through the gate, and gives `names` its name and its steps.
    pub fn admit(
        &mut self,
        form: &Form,
        env: &mut Env,
        names: &mut Names,
    ) -> Reported<Option<(Hash, Naming)>> {
        mount_for(form, env, names);
        self.admit_noting(form, env, names, None)
    }

    pub(crate) fn admit_noting(
        &mut self,
        form: &Form,
        env: &mut Env,
        names: &mut Names,
        faults: Option<&Faults>,
    ) -> Reported<Option<(Hash, Naming)>> {
        if form.kind() == FormKind::Module {
            self.submission.modules.insert(form.word().to_owned());
            names.modules.insert(form.word().to_owned());
        }
        let mut admitted = None;
        if let Some((mut def, naming)) = self.elaborate_noting(form, env, names, faults)? {
            faults.iter().for_each(|faults| faults.mend(&mut def));
            admitted = Some((env.add(def).map_err(|error| form.refused(&error))?, naming));
        }
        let work = Cell::new(0);
        let scope = Scope { names, submission: &self.submission, form: Some(form) };
        let types = Types { faults, ..Types::new(env, scope, form.source(), &work) };
        let written = steps::in_form(types, form, admitted.as_ref());
        let written = written.map_err(|problem| form.source().diagnose(problem))?;
        written.map(|(subject, script)| self.keep(form, subject, script, names)).transpose()?;
        admitted.iter().for_each(|(hash, naming)| _ = names.bind(*hash, naming.clone()));
        Ok(admitted)
    }

    /// Gives `names` the steps of `form`. With none, it takes back those that the like of it gave.
    fn keep(
        &mut self,
        form: &Form,
        subject: (String, String),
        script: Script,
        names: &mut Names,
    ) -> Reported<()> {
        let (name, property) = subject.clone();
        let is_lemma = form.kind() == FormKind::Lemma;
        if script.steps.is_empty() {
            let is_its_own = |old: &Script| !is_lemma || old.place.text.starts_with("(lemma");
            let own = names.scripts_mut().get_mut(&name);
            own.into_iter()
                .for_each(|own| own.retain(|it, old| *it != property || !is_its_own(old)));
            return Ok(());
        }
        let rival = self.submission.proofs.insert(subject, form.clone()).filter(|rival| {
            let is_replaced = is_lemma && rival.source().is(form.source());
            !is_replaced && !Arc::ptr_eq(&rival.sexp, &form.sexp)
        });
        if let Some(rival) = rival {
            return Err(form.error(format!("this already has steps, at {}", rival.place())));
        }
        names.scripts_mut().entry(name).or_default().insert(property, Arc::new(script));
        Ok(())
    }
}

fn mount_for(form: &Form, env: &mut Env, names: &mut Names) {
    if names.library().is_none() && form.sees_library() {
        library::library().mount(env, names);
    }
}

/// Refuses a name that the language has, or that the file has given to another kind of type.
fn require_free(types: Types, form: &Form) -> Reported<()> {
    let (name, word, scope) = (form.name(), form.word(), types.scope);
    let taken = match form.kind() {
        FormKind::Func | FormKind::Lemma if reserved::is_truth(word) => "a Bool",
        kind if !matches!(kind, FormKind::Data | FormKind::Alias) => return Ok(()),
        _ if reserved::is_type(word) => "a built-in type",
        _ if scope.submission.own_alias(form, name).is_some() => "a type alias",
        FormKind::Alias if scope.is_own(name) && types.datatype(name).is_some() => {
            "the name of a type"
        }
        _ => return Ok(()),
    };
    Err(form.error(format!("`{word}` is already {taken}")))
}

/// Admits every form of `text`, in order. After an error, the earlier forms stay.
pub fn load(text: &str, env: &mut Env, names: &mut Names) -> Reported<Vec<(Hash, Naming)>> {
    let mut elaborator = Elaborator::new();
    let forms = Source::new("<input>", text)?.forms()?;
    forms.iter().filter_map(|form| elaborator.admit(form, env, names).transpose()).collect()
}

/// A closed term and its type, checked by the kernel.
pub fn expression(text: &str, env: &Env, names: &Names) -> Reported<(Term, Ty)> {
    let (term, DeclaredType(mut ty)) = declared_expression(text, env, names)?;
    References::erase(&mut ty, names);
    Ok((term, ty))
}

/// As [`expression`], with the type in the names that the text gives it.
pub fn declared_expression(text: &str, env: &Env, names: &Names) -> Reported<(Term, DeclaredType)> {
    lone(text, "expression", env, names, |types, sexp| {
        let mut body = Body::new(types, None);
        let ty = body.unknowns.fresh();
        let mut term = body.whole(&[], sexp, &ty)?;
        let ty = body.unknowns.solved(&ty).map_err(|failure| body.unsolved(failure, sexp.span))?;
        References::erase(&mut term, names);
        env.type_of(&term, None, &[]).map_err(|error| sexp.error(error.to_string()))?;
        Ok((term, DeclaredType(ty)))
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
    /// The datatypes and functions that it was written with.
    pub references: References,
}

/// A lone `(prop ...)`, checked by the kernel. In it, the name `this` means `SelfRef`,
/// as it would inside that function's own form.
pub fn property(text: &str, this: Option<&str>, env: &Env, names: &Names) -> Reported<Property> {
    lone(text, "property", env, names, |types, sexp| {
        let hash = this.and_then(|name| names.hash(name));
        let function = |name| {
            let bound = names.bound(name).filter(|bound| !bound.naming.lemma)?;
            let type_params = env.func(&bound.hash())?.type_params;
            Some(This { name, type_params, ty: names.signature(env, &bound.identity)? })
        };
        if let Some(name) = this.filter(|_| hash.and_then(|hash| env.func(&hash)).is_none()) {
            return Err(sexp.error(format!("there is no function called `{name}`")));
        }
        let mut property = prop(types, this.and_then(function), sexp)?;
        property.references = References::erase(&mut property.prop, names);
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
    let (submission, work) = Default::default();
    let scope = Scope { names, submission: &submission, form: None };
    let result =
        source.only(what).and_then(|sexp| elaborate(Types::new(env, scope, &source, &work), &sexp));
    result.map_err(|problem| source.diagnose(problem))
}

fn distinct_names<'a>(
    sexps: impl Iterator<Item = &'a Sexp>,
    what: &str,
    is_reserved: fn(&str) -> bool,
) -> Result<Vec<String>> {
    let mut seen = HashSet::new();
    sexps
        .map(|sexp| match sexp.name(what)? {
            name if is_reserved(name) => {
                Err(sexp.error(format!("`{name}` is built in, so it cannot name {what}")))
            }
            name if seen.insert(name) => Ok(name.to_owned()),
            name => Err(sexp.error(format!("`{name}` is declared twice"))),
        })
        .collect()
}

fn type_params(sexp: &Sexp) -> Result<Vec<String>> {
    match sexp.brackets() {
        Some(params) if params.len() > MAX_TYPE_SIZE => Err(sexp.error("too many type parameters")),
        Some(params) if params.iter().all(|param| param.parens().is_none()) => {
            distinct_names(params.iter(), "a type parameter", reserved::is_type)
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
    Ok(Alias { params: params.len(), ty, form: form.clone() })
}

fn data(types: Types, form: &Form) -> Result<(Def, Naming)> {
    let shape = || form.sexp.error("expected (data Name [a ...] (Constructor TYPE ...) ...)");
    let (params, ctors) = form.parts().split_first().ok_or_else(shape)?;
    let tyvar_names = type_params(params)?;
    let types = Types { params: &tyvar_names, declaring: Some(form), ..types };
    let ctors = types.each(ctors.iter().map(|ctor| match ctor.parens() {
        Some([head, tys @ ..]) => Ok((head, types.all(tys)?)),
        _ => Err(ctor.error("a constructor is written in parentheses: (Name TYPE ...)")),
    }))?;
    let (heads, fields): (Vec<_>, _) = ctors.into_iter().unzip();
    let data = Data { type_params: tyvar_names.len() as u32, ctors: fields };
    let ctor_names = distinct_names(heads.into_iter(), "a constructor", reserved::is_truth)?;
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
    let (params, result) = match (inside.binders(params), inside.ty(result)) {
        (Err(first), Err(second)) => return inside.recover(first).and(Err(second)),
        (params, result) => (params?, result?),
    };
    let ty = arrows(&params, result.clone());
    let this = This { name: form.name(), type_params: tyvar_names.len() as u32, ty: &ty };
    let mut elaborating = Body::new(inside, Some(this));
    let body = lambdas(&params, elaborating.whole(&params, body, &result)?);

    let mut naming = Naming {
        name: form.name().to_owned(),
        tyvar_names: tyvar_names.clone(),
        param_names: params.iter().map(|(name, _)| name.to_string()).collect(),
        field_names: elaborating.field_names,
        ..Naming::default()
    };
    let mut properties = Vec::new();
    for sexp in props {
        match prop(types, Some(this), sexp) {
            Ok(property) => properties.push(property),
            Err(problem) => types.recover(problem)?,
        }
    }
    naming.prop_names = told_apart(&properties);
    naming.binder_names = properties.iter().map(|it| it.binder_names.clone()).collect();
    let mut props = Vec::from_iter(properties.into_iter().map(|it| it.prop));
    props.shrink_to_fit();
    Ok((Def::Func(Func { type_params: this.type_params, ty, body, props }), naming))
}

/// A function of the binders that gives the claim, with the claim at Int as its one property.
fn lemma(types: Types, form: &Form) -> Result<(Def, Naming)> {
    let tyvar_names = form.parts().first().map(type_params).transpose()?.unwrap_or_default();
    let [_, binders, claim, ..] = form.parts() else {
        return Err(form.sexp.error("expected (lemma name [a ...] [(x TYPE) ...] CLAIM STEP ...)"));
    };
    let inside = Types { params: &tyvar_names, ..types };
    let binders = inside.binders(binders)?;
    let mut elaborating = Body::new(inside, None);
    let claim = elaborating.whole(&binders, claim, &Ty::Bool)?;

    let ints = vec![Ty::Int; tyvar_names.len()];
    let prop = Prop {
        binders: binders.iter().map(|(_, ty)| ty.substitute(&ints)).collect(),
        body: instantiated(&claim, &ints),
    };
    let (ty, body) = (arrows(&binders, Ty::Bool), lambdas(&binders, claim));
    let param_names: Vec<_> = binders.iter().map(|(name, _)| name.to_string()).collect();
    let naming = Naming {
        name: form.name().to_owned(),
        prop_names: vec!["claim".to_owned()],
        binder_names: vec![param_names.clone()],
        param_names,
        field_names: elaborating.field_names,
        tyvar_names: tyvar_names.clone(),
        lemma: true,
        ..Naming::default()
    };
    Ok((Def::Func(Func { type_params: ints.len() as u32, ty, body, props: vec![prop] }), naming))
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
    let body = Body::new(types, this).whole(&binders, body, &Ty::Bool)?;
    let binder_names = binders.iter().map(|(name, _)| name.to_string()).collect();
    let binders = binders.iter().map(|(_, ty)| ty.clone()).collect();
    Ok(Property {
        name,
        binder_names,
        prop: Prop { binders, body },
        references: References::default(),
    })
}

/// Says that there is no `what` called `name`, and guesses what was meant.
fn unknown<'a>(what: &str, name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let mut message = format!("unknown {what} `{name}`");
    if let Some(dash) = name.chars().find(|c| matches!(c, '\u{2010}'..='\u{2015}' | '−')) {
        return format!("{message}; `{dash}` is a typographic dash, not `-`");
    }
    let (lower, allowed) = (name.to_lowercase(), (name.chars().count() / 3).min(3));
    let nearest = known
        .filter(|known| name.len() < 100 && known.len().abs_diff(name.len()) <= 3)
        .map(|known| (strsim::osa_distance(&lower, &known.to_lowercase()), known))
        .filter(|(distance, _)| *distance <= allowed)
        .min();
    if let Some(module) = library::module_with(name).filter(|_| what != "module") {
        message += &format!("; the standard library has one, after (import {module})");
    } else if let Some((_, nearest)) = nearest {
        message += &format!("; did you mean `{nearest}`?");
    }
    message
}
