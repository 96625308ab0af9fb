//! The table of tools. Each calls the function that its command calls.

use oath_kernel::lang::Hash;
use oath_prover::Effort;
use oath_workspace::{
    Error, Input, Result,
    operations::{
        context, cross, dependents, eval, find, get, hint, keep_spec, log, ls, mutate, prove, put,
        verify, why,
    },
    proving::Row,
};
use serde_json::json;

use super::arguments as args;
use crate::tool::{Access, Answer, Call, Tool};

const FORMAT: (&str, &str) = ("format", "string");
const DEFINITIONS: (&str, &str) = ("definitions", "array");
const PROPERTIES: (&str, &str) = ("properties", "array");
const QUERY: (&str, &str) = ("query", "string");

pub fn tools() -> Vec<Tool> {
    [reading(), checking(), finding(), super::notes::tools()].into_iter().flatten().collect()
}

fn reading() -> Vec<Tool> {
    vec![
        Tool::new(
            "context",
            "The signatures, properties and guarantees of definitions and of all that they use, \
             never their bodies. Pass the context hash to `put`.",
            &[
                FORMAT,
                DEFINITIONS,
                ("omitted", "array"),
                ("tokens", "integer"),
                ("context_hash", "string"),
            ],
            |call, args::Context { names, budget }| {
                if names.is_empty() {
                    return Err(Error::Refused("give at least one name".to_owned()));
                }
                let budget = budget.filter(|budget| *budget > 0);
                Ok(Answer::of(&context::context(call.job, &names, budget)?))
            },
        ),
        Tool::new(
            "get",
            "One definition as source, body included, with what is known about it.",
            &[FORMAT, ("name", "string"), ("hash", "string"), ("source", "string"), PROPERTIES],
            |call, args::Name { name }| Ok(Answer::of(&get::get(call.job, &name)?)),
        ),
        Tool::new(
            "ls",
            "Every name with its hash and guarantee.",
            &[FORMAT, DEFINITIONS, ("problems", "array")],
            |call, args::Nothing {}| Ok(Answer::of(&ls::ls(call.job)?)),
        ),
        Tool::new(
            "eval",
            "Evaluates an expression over the stored definitions.",
            &[FORMAT, ("value", "string"), ("type", "string")],
            |call, args::Eval { expr }| Ok(Answer::of(&eval::eval(call.job, &expr)?)),
        ),
        Tool::new(
            "dependents",
            "The definitions that use one, or an earlier version of it.",
            &[FORMAT, ("name", "string"), ("hash", "string"), ("dependents", "array")],
            |call, args::Dependents { name, transitive }| {
                Ok(Answer::of(&dependents::dependents(call.job, &name, transitive)?))
            },
        ),
        Tool::new(
            "log",
            "The journal of submissions and verdicts, oldest first.",
            &[FORMAT, ("entries", "array")],
            |call, args::Log { name }| {
                Ok(Answer::of(&log::log(
                    call.job,
                    name.as_deref().filter(|name| !name.is_empty()),
                )?))
            },
        ),
    ]
}

fn checking() -> Vec<Tool> {
    vec![
        Tool::new(
            "put",
            "Type-checks, tests, stores and names definitions. A falsified one comes back with its \
             counterexample; put the corrected source under the same name.",
            &[FORMAT, DEFINITIONS],
            put,
        )
        .heavy(Access::Writes),
        Tool::new(
            "verify",
            "Runs a definition's tests again.",
            &[FORMAT, DEFINITIONS],
            |call, args::Name { name }| Ok(Answer::of(&verify::verify(call.job, Some(&[name]))?)),
        )
        .heavy(Access::Derives),
        Tool::new(
            "prove",
            "Proves properties for every input, or refutes them with one. Proven properties become \
             lemmas. Verdicts are saved as they arrive, so a cancelled call loses none.",
            &[FORMAT, ("solver", "object"), PROPERTIES, ("interrupted", "boolean")],
            prove,
        )
        .heavy(Access::Derives),
        Tool::new(
            "why",
            "Says why a property has its verdict. For NO VERDICT: one diagnosis and the next step, \
             the stuck case, and tested lemmas that would close it. Pass one back in `try`, or add \
             it to the source as a property.",
            &[FORMAT, ("solver", "object"), PROPERTIES, ("interrupted", "boolean")],
            why,
        )
        .heavy(Access::Derives),
        Tool::new(
            "hint",
            "Keeps a lemma that a property's search proves first and then uses, such as one that \
             helped in `why`. It outlives edits, and is never assumed. Without `lemma` it lists \
             the hints, and with `clear` it removes them.",
            &[FORMAT, ("action", "string"), ("hints", "array")],
            hint,
        )
        .heavy(Access::Writes),
        Tool::new(
            "mutate",
            "Breaks a function in small ways and counts how many its properties notice. A survivor \
             shows what the spec fails to say.",
            &[FORMAT, DEFINITIONS],
            |call, args::Mutate { name, prove, effort }| {
                let prove = prove.then(|| effort.map_or(Effort::Quick, Effort::from));
                Ok(Answer::of(&mutate::mutate(call.job, Some(&[name]), prove)?))
            },
        )
        .heavy(Access::Derives),
        Tool::new(
            "cross",
            "Runs each of two functions' properties against the other's body: AGREE, or DISAGREE \
             with a counterexample.",
            &[FORMAT, ("a", "string"), ("b", "string"), ("agree", "boolean"), PROPERTIES],
            |call, args::Cross { name, name_b, record, prove }| {
                let options = cross::Options { prove: prove.then_some(Effort::Normal), record };
                Ok(Answer::of(&cross::cross(call.job, [&name, &name_b], &options)?))
            },
        )
        .heavy(Access::Writes),
    ]
}

fn finding() -> Vec<Tool> {
    vec![
        Tool::new(
            "find",
            "The functions that state one of this function's properties, up to operand types.",
            &[FORMAT, QUERY, PROPERTIES],
            |call, args::Name { name }| Ok(Answer::of(&find::by_example(call.job, &name)?)),
        ),
        Tool::new(
            "find_spec",
            "The functions that state a query's properties as written, up to operand types.",
            &[FORMAT, QUERY, PROPERTIES],
            |call, args::Spec { source }| Ok(Answer::of(&find::by_spec(call.job, &Input::Text(source))?)),
        ),
        Tool::new(
            "find_implies",
            "The functions of which a query's properties can be proven, however their own are written.",
            &[FORMAT, QUERY, ("proven", "array"), ("refuted", "array"), ("no_verdict", "array"), ("timed_out", "boolean")],
            |call, args::Implies { source, details, effort, timeout }| {
                let effort = effort.map_or(Effort::Normal, Effort::from);
                let options = find::Options { details, timeout, effort };
                Ok(Answer::of(&find::by_proof(call.job, &Input::Text(source), &options)?)) },
        )
        .heavy(Access::Reads),
        Tool::new(
            "find_equiv",
            "The functions that compute what this one does, the standard library's included. For \
             each it says whether that is proven or only tested.",
            &[FORMAT, QUERY, ("functions", "array"), ("timed_out", "boolean")],
            |call, args::Equivalent { name, details, effort, timeout }| {
                let effort = effort.map_or(Effort::Normal, Effort::from);
                let options = find::Options { details, timeout, effort };
                Ok(Answer::of(&find::by_behaviour(call.job, &name, &options)?))
            },
        )
        .heavy(Access::Reads),
    ]
}

fn put(call: &Call, args::Put { source, author, context, keep_spec }: args::Put) -> Result<Answer> {
    let author = author.filter(|author| !call.authenticated && !author.is_empty());
    let context = context.unwrap_or_default().to_ascii_lowercase();
    if !context.is_empty() && context.parse::<Hash>().is_err() {
        return Err(Error::Refused("`context` must be the 64 digits of a context hash".to_owned()));
    }
    let job = &call.job.by(author.as_deref().unwrap_or(&call.job.author));
    let request = put::Request {
        input: Input::Text(source),
        context,
        lock: None,
        may_create: !call.authenticated,
    };
    let answer = match keep_spec {
        true => Answer::of(&keep_spec::put(job, &request)?),
        false => Answer::of(&put::put(job, &request)?),
    };
    // A structured result has to be an object, and the command prints upstream's array.
    let structured =
        answer.structured.map(|rows| json!({"format": "oath-put/1", "definitions": rows}));
    Ok(Answer { structured, ..answer })
}

fn prove(call: &Call, args::Prove { name, effort, timeout }: args::Prove) -> Result<Answer> {
    let effort = effort.map_or(Effort::Normal, Effort::from);
    let request =
        prove::Request { names: vec![name], effort, time_limit: timeout, ..Default::default() };
    let proved = prove::prove(call.job, &request)?;
    // The command prints each verdict as it arrives, so the report's own text is only the summary.
    let mut answer = Answer::of(&proved);
    let at = if answer.is_error { answer.text.len() } else { 0 };
    answer
        .text
        .insert_str(at, &proved.properties.iter().map(Row::with_next_step).collect::<String>());
    Ok(answer)
}

fn hint(call: &Call, args::Hint { name, property, lemma, clear }: args::Hint) -> Result<Answer> {
    let problem = match (&name, &property, &lemma) {
        // Hints belong to names, and a registry's names belong to the keys that sign for them.
        _ if call.authenticated && (clear || lemma.is_some()) => {
            "a registry only lists its hints; keep and clear them where its store is"
        }
        (.., Some(_)) if clear => "give `lemma` or `clear`, and not both",
        (None, ..) | (_, None, _) if lemma.is_some() => "`lemma` needs `name` and `property`",
        (None, ..) if clear || property.is_some() => "`property` and `clear` need `name`",
        _ => {
            let request = hint::Request { name, property, lemma, clear };
            return Ok(Answer::of(&hint::hint(call.job, &request)?));
        }
    };
    Err(Error::Refused(problem.to_owned()))
}

fn why(call: &Call, args: args::Why) -> Result<Answer> {
    let request = why::Request {
        targets: Some(vec![args.name]),
        lemmas: args.r#try,
        induct: args.induct,
        budget: args.budget,
        effort: args.effort.map_or(Effort::Normal, Effort::from),
        time_limit: args.timeout,
        ..Default::default()
    };
    Ok(Answer::of(&why::why(call.job, &request)?))
}
