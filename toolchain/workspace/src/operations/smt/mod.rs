//! One property as plain SMT-LIB, for any solver. No proof rests on this text.

mod names;
mod script;

use oath_kernel::{
    lang::{Prop, Term, Ty},
    logic::{Expr, Op},
    proof::Claim,
};
use serde::Serialize;

use crate::{
    codebase::Codebase,
    error::{Error, Result},
    job::Job,
    program::binder_names,
    target::Target,
};

#[derive(Debug, Serialize)]
pub struct Smt {
    format: &'static str,
    pub definition: String,
    pub property: String,
    pub script: String,
}

const CAVEAT: &str = "\
; Definedness is left out: nothing here says that a call terminates, that a divisor is not zero,
; or that a conversion or a byte is in range. So `unsat` is weaker than oath's PROVEN.
";

pub fn smt(job: &Job, target: &str) -> Result<Smt> {
    let codebase = &Codebase::current(job)?;

    let (program, target) = (&codebase.program, Target::one(codebase, target)?);
    let (hash, prop) = (target.id.definition, target.prop(program));
    let refuse =
        |construct: &str| Error::Refused(format!("{target} has no SMT-LIB form: {construct}"));
    let claim = Claim::of_property(&program.env, hash, &marked(prop))
        .map_err(|why| refuse(why.construct))?;
    let variables = Expr::vars(0, claim.variables());
    let is_mark = |term: &&Expr| *term.op() == Op::Apply && term.args()[0] == variables[0];
    let mark = claim.body().subterms().into_iter().find(is_mark);
    let value = &mark.ok_or_else(|| refuse("it raises an error on every input"))?.args()[1];

    let binders = binder_names(target.naming, target.id.index, prop);
    let commands = script::denial(program, hash, &binders, &variables[1..], value);
    let title = target.to_string().replace(char::is_control, " ");
    Ok(Smt {
        format: "oath-smt/1",
        definition: target.naming.name.clone(),
        property: target.property(),
        script: format!(
            "; The negation of {title}.\n{CAVEAT}(set-logic ALL)\n{commands}(check-sat)\n"
        ),
    })
}

/// A claim joins a property's value to its definedness. Passing the body to a new first binder
/// keeps the value apart, as that binder's argument.
fn marked(prop: &Prop) -> Prop {
    let mark = Ty::Fun(Box::new(Ty::Bool), Box::new(Ty::Bool));
    Prop {
        binders: [mark].into_iter().chain(prop.binders.iter().cloned()).collect(),
        body: Term::App(Term::Var(prop.binders.len() as u32).into(), prop.body.clone().into()),
    }
}
