//! What a tool is: its schemas, what it may touch, and how a result becomes its answer.

use oath_render::{Report, Status, harmless};
use oath_workspace::{Error, Job, Result, paths};
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};
use schemars::{JsonSchema, generate::SchemaSettings};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub type Object = Map<String, Value>;

const INSTRUCTIONS: &str = "\
oath stores definitions in Oath, a small functional language, and proves their properties. Read \
`context` for what you build on, `put` your source with that context's hash, correct it until \
nothing is falsified, then `prove`. PROVEN holds for every input. REFUTED comes with an input that \
`eval` confirms. NO VERDICT is about the prover and says nothing of the code: ask `why`. Source looks like \
(data List [a] (Nil) (Cons a (List a))) and \
(defn double [] [(n Int)] Int (+ n n) (prop even [(n Int)] (== (% (double n) 2) 0))). \
`ls` shows what there is. (import std/list) brings a module of the standard library, which `get` prints; \
the others are int, option, pair, result, string, set, map and sort. Where a property stays open, `put` \
(lemma NAME [] [(x TYPE)] CLAIM), or steps such as (proof double.even (induct n) (have CLAIM) \
(use LEMMA ARGUMENT)). In a project, every tool answers about the source files as they are now: edit \
those, and `check` them against the proof lock.";

/// What a client is told when it connects.
pub fn introduction() -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("oath", env!("CARGO_PKG_VERSION")))
        .with_instructions(INSTRUCTIONS)
}

/// What a call runs in.
pub struct Call<'a> {
    /// Whether the job's author is established, so that an `author` argument is ignored.
    pub authenticated: bool,
    /// The key that signed the request.
    pub signer: Option<oath_registry::PublicKey>,
    pub job: &'a Job,
}

/// The most that a tool does to the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    /// It saves what anyone could derive again: verdicts and scores.
    Derives,
    /// It moves names, or journals on the caller's behalf.
    Writes,
}

type Run = dyn Fn(&Call, Object) -> Answer + Send + Sync;

pub struct Tool {
    pub name: &'static str,
    pub description: &'static str,
    pub access: Access,
    /// Whether it may keep every core busy.
    pub is_heavy: bool,
    pub input_schema: Object,
    pub output_schema: Object,
    run: Box<Run>,
}

/// A command's result: what it prints, and what it prints with `--json`.
#[derive(Clone, Debug)]
pub struct Answer {
    pub text: String,
    pub structured: Option<Value>,
    /// Whether the job could not be done. Finding something false is a result, and no error.
    pub is_error: bool,
}

impl Answer {
    pub fn of(report: &impl Report) -> Self {
        let is_error = report.status() == Status::Failed;
        let complaints =
            report.complaints().into_iter().map(|line| line.trim_end().to_owned() + "\n");
        let (errors, notes): (String, String) =
            complaints.partition(|line| line.starts_with("error: "));
        let errors = match is_error && errors.is_empty() {
            true => "error: the job was not finished\n".to_owned(),
            false => errors,
        };
        let structured = Some(serde_json::to_value(report).expect("reports have string keys"));
        Self { text: harmless(&format!("{errors}{}{notes}", report.text())), structured, is_error }
    }

    /// Errors and warnings name the file at fault, but where the server keeps it is not the
    /// caller's business. A result is left alone, since it may quote source.
    pub fn without_paths(mut self, call: &Call) -> Self {
        let solver = call.job.workspace.solver();
        let places = [
            oath_scheduler::find_solver(solver.solver.as_deref()).ok(),
            solver.solver.clone(),
            std::env::var_os("OATH_Z3").map(Into::into),
            solver.cache_folder().ok(),
            Some(call.job.workspace.store().root().to_owned()),
        ];
        let places = Vec::from_iter(places.into_iter().flatten());
        let shown = |line: &str| match self.is_error || line.starts_with("warning: ") {
            true => paths::conceal(line, &places),
            false => line.to_owned(),
        };
        self.text = self.text.split_inclusive('\n').map(shown).collect();
        if self.is_error {
            self.structured.iter_mut().for_each(|value| conceal_in(value, &places));
        }
        self
    }
}

fn conceal_in(value: &mut Value, places: &[std::path::PathBuf]) {
    match value {
        Value::String(text) => *text = paths::conceal(text, places),
        Value::Array(items) => items.iter_mut().for_each(|item| conceal_in(item, places)),
        Value::Object(members) => members.values_mut().for_each(|item| conceal_in(item, places)),
        _ => {}
    }
}

impl From<Error> for Answer {
    fn from(error: Error) -> Self {
        Self { text: harmless(&format!("error: {error}")), structured: None, is_error: true }
    }
}

impl Tool {
    /// A tool that only reads. `members` gives the JSON type of each top-level member of its result.
    pub fn new<A: DeserializeOwned + JsonSchema>(
        name: &'static str,
        description: &'static str,
        members: &[(&str, &str)],
        run: impl Fn(&Call, A) -> Result<Answer> + Send + Sync + 'static,
    ) -> Self {
        let settings =
            SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let schema = settings.into_generator().into_root_schema_for::<A>();
        let mut input_schema = schema.as_object().cloned().unwrap_or_default();
        input_schema.shift_remove("title");
        input_schema.entry("properties").or_insert_with(|| json!({}));

        let types: Object =
            members.iter().map(|(name, ty)| ((*name).to_owned(), json!({"type": ty}))).collect();
        let output_schema = Object::from_iter([
            ("type".to_owned(), json!("object")),
            ("required".to_owned(), types.keys().cloned().collect()),
            ("properties".to_owned(), types.into()),
        ]);
        let run = Box::new(move |call: &Call, arguments: Object| {
            // Bad arguments are the tool's error and not the protocol's, so that a model sees them.
            let answer = serde_json::from_value(arguments.into())
                .map_err(|error| Error::Refused(format!("bad arguments for {name}: {error}")))
                .and_then(|arguments| run(call, arguments));
            answer.unwrap_or_else(Answer::from).without_paths(call)
        });
        Self {
            name,
            description,
            access: Access::Reads,
            is_heavy: false,
            input_schema,
            output_schema,
            run,
        }
    }

    pub fn heavy(self, access: Access) -> Self {
        Self { access, is_heavy: true, ..self }
    }

    /// Runs the tool to its end, on a thread that has [`oath_kernel::lang::STACK_BYTES`] of stack.
    pub fn call(&self, call: &Call, arguments: Object) -> Answer {
        (self.run)(call, arguments)
    }

    /// The tool as `tools/list` gives it.
    pub fn listing(&self) -> rmcp::model::Tool {
        let hints = rmcp::model::ToolAnnotations::new()
            .read_only(self.access == Access::Reads)
            .destructive(false)
            .open_world(false);
        rmcp::model::Tool::new(self.name, self.description, self.input_schema.clone())
            .with_raw_output_schema(self.output_schema.clone().into())
            .with_annotations(hints)
    }
}
