//! Runs a predicate with the real capabilities, and notes what it asks of them.

use std::{
    cell::RefCell,
    collections::BTreeSet,
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use oath_kernel::lang::{Env, Hash, Term, Ty};
use serde::Serialize;

use super::{Scope, eval};
use crate::{
    entry::kinds,
    reached,
    runtime::{error::Run, stack, value::Value},
};

/// How many calls a trial notes, and how many characters of each text.
const MOST_CALLS: usize = 100;
const LONGEST_TEXT: usize = 200;

/// One run of a predicate.
#[derive(Debug)]
pub struct Trial {
    /// Its value, or what it raised.
    pub result: Result<bool, String>,
    /// The first calls that it made.
    pub calls: Vec<Exchange>,
}

/// One call of a capability. Long texts are cut short.
#[derive(Debug, Serialize)]
#[allow(missing_docs)]
pub struct Exchange {
    pub capability: &'static str,
    pub argument: String,
    pub reply: String,
}

type Calls = Rc<RefCell<Vec<Exchange>>>;

impl Trial {
    /// Applies `predicate` to a record of capabilities and then to each of `inputs`, which has
    /// `limit` to itself. The error says why the record cannot be supplied; nothing was run then.
    pub fn run(
        env: &Env,
        predicate: Hash,
        inputs: Vec<Vec<Term>>,
        limit: Duration,
    ) -> Result<Vec<Self>, String> {
        let (env, inputs): (&'static Env, &'static [_]) =
            (Box::leak(env.clone().into()), inputs.leak());
        let work = || {
            let calls = Calls::default();
            let record = supply(env, predicate, &calls)?;
            let body = &env.func(&predicate).expect("it was supplied").body;
            let scope = Scope { env, this: body, locals: None };
            let apply = |arguments: &'static [Term]| {
                let mut value = eval(body, &scope)?.apply(&record)?;
                for argument in arguments {
                    value = value.apply(&eval(argument, &scope)?)?;
                }
                stack::check_time().map(|()| value.truth())
            };
            let trial = |arguments: &'static Vec<Term>| {
                Instant::now().checked_add(limit).into_iter().for_each(stack::set_deadline);
                let result = stack::run(|| apply(arguments)).map_err(|error| error.to_string());
                Self { result, calls: calls.take() }
            };
            Ok(inputs.iter().map(trial).collect())
        };
        // A deadline stays with its thread, so the caller's is left alone.
        thread::scope(|scope| {
            let worker = thread::Builder::new().spawn_scoped(scope, work);
            let joined = worker.map_err(|why| format!("cannot start a thread: {why}"))?.join();
            joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

/// The record, with only the fields that the code can take out of it. To supply `emit` creates a file.
fn supply(env: &Env, predicate: Hash, calls: &Calls) -> Result<Value, String> {
    let first = env.func(&predicate).and_then(|func| func.ty.children().next());
    let Some(Ty::Record(fields)) = first else { return Err("it takes no capabilities".into()) };
    let functions = reached(env, [predicate]).into_iter().filter_map(|hash| env.func(&hash));
    let taken = functions.flat_map(|func| func.body.subterms()).filter_map(|term| match term {
        Term::Field(_, name) => Some(&**name),
        _ => None,
    });
    let taken = BTreeSet::<&str>::from_iter(taken);
    let used = Vec::from_iter(fields.iter().filter(|(name, _)| taken.contains(&**name)).cloned());
    let supplied = kinds(&used).map_err(|why| why.to_string())?.into_iter().map(|(name, kind)| {
        let name = &*name.leak();
        match (kind.supply)(name).map_err(|why| format!("cannot supply `{name}`: {why}"))? {
            real @ Value::Fun(_) => Ok((name, watched(name, real, calls.clone()))),
            setting => Ok((name, setting)),
        }
    });
    supplied.collect::<Result<_, String>>().map(Value::Record)
}

fn watched(capability: &'static str, real: Value, calls: Calls) -> Value {
    Value::fun(move |argument| {
        let given = real.apply(argument)?;
        let mut calls = calls.borrow_mut();
        if calls.len() < MOST_CALLS {
            calls.push(Exchange { capability, argument: start(argument)?, reply: start(&given)? });
        }
        Ok(given)
    })
}

fn start(text: &Value) -> Run<String> {
    let text = text.to_text()?;
    let cut = text.char_indices().nth(LONGEST_TEXT).map(|(end, _)| format!("{}…", &text[..end]));
    Ok(cut.unwrap_or(text))
}
