//! What a project assumes of its capabilities, and how lately each assumption was seen to hold.
//!
//! An assumption's property is an ordinary function that gives a Bool. Nothing here reaches the
//! prover, so no result can become a lemma.

mod earlier;
mod inputs;
mod record;

use std::{collections::BTreeSet, fmt, time::Duration};

use oath_kernel::lang::{Hash, Ty};
use oath_syntax::Names;
use serde::Serialize;
use serde_json::json;

pub(crate) use earlier::Earlier;
pub use inputs::Input;
pub use record::{FILE, Failure, Observations, Record, Time, Tried};

use crate::{Error, Law, Result, config, groups::Glob};

const DEFAULT_MAX_AGE: &str = "30d";
/// How far the clock of the machine that ran a check may be ahead of this one.
const CLOCK_SKEW: Duration = Duration::from_secs(300);

/// An `[[assumption]]`, with its property found and its inputs read.
#[derive(Clone, Debug)]
pub struct Assumption<'a> {
    /// As `oath.toml` has it.
    pub stated: &'a config::Assumption,
    /// The function that is its property.
    pub function: Hash,
    /// There is at least one.
    pub inputs: Vec<Input>,
    /// The function's place in the graph.
    pub(crate) node: usize,
    pub(crate) capabilities: &'a BTreeSet<String>,
    /// The function's body and every body that it reaches, with no names.
    code: Hash,
    max_age: Duration,
}

/// What the record of results shows of an assumption.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// It held on every input, as it is now and within its `max-age`.
    Checked,
    /// Its last result is too old, or is about another property or other inputs.
    Stale,
    /// It did not hold when it was last tried. Age does not clear that.
    Failed,
    /// There is no result.
    NeverChecked,
}

/// An assumption as a ledger, a report or evidence lists it.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Assumed {
    pub name: String,
    pub owner: String,
    pub property: String,
    pub capabilities: Vec<String>,
    pub max_age: String,
    /// Of its property's code and its inputs.
    pub hash: String,
    pub state: State,
    /// Why it is in that state, as a clause.
    pub detail: String,
    pub last: Option<Tried>,
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["checked", "stale", "failed", "never checked"][*self as usize])
    }
}

impl Assumption<'_> {
    /// The hash of what a check tries. No name enters it, and nor does the order of the inputs.
    pub fn hash(&self) -> Hash {
        let tried = json!(["oath-assumption/1", self.code.to_string(), self.arguments()]);
        Hash::of(tried.to_string().as_bytes())
    }

    fn arguments(&self) -> BTreeSet<String> {
        self.inputs.iter().map(|input| input.arguments.clone()).collect()
    }

    fn max_age_text(&self) -> &str {
        self.stated.max_age.as_deref().unwrap_or(DEFAULT_MAX_AGE)
    }

    fn state(&self, last: Option<&Tried>, now: Time) -> (State, String) {
        let Some(Tried { hash, time, failures, inputs, .. }) = last else {
            return (State::NeverChecked, "no result is on record".to_owned());
        };
        if *hash != self.hash().to_string() {
            let then = if failures.is_empty() { "held" } else { "failed" };
            let why = format!("its property or inputs have changed since it {then} at {time}");
            return (State::Stale, why);
        }
        if let Some(first) = failures.first() {
            let others = match failures.len() {
                1 => String::new(),
                count => format!(" ({count} of its {inputs} inputs failed)"),
            };
            return (State::Failed, format!("at {time}, {first}{others}"));
        }
        if time.since(now) > CLOCK_SKEW {
            (State::Stale, format!("its result is dated {time}, which is in the future"))
        } else if now.since(*time) > self.max_age {
            (State::Stale, format!("it last held at {time}, over {} ago", self.max_age_text()))
        } else {
            (State::Checked, format!("it held at {time}"))
        }
    }
}

impl<'a> Law<'a> {
    pub(crate) fn read_assumptions(&self, names: &Names) -> Result<Vec<Assumption<'a>>> {
        let mut seen = BTreeSet::new();
        let read = |stated: &'a config::Assumption| {
            let assumption = match seen.insert(&stated.name) {
                true => self.assumption(stated, names),
                false => Err(Error("two assumptions have this name".into())),
            };
            assumption.map_err(|error| error.within(format!("assumption `{}`", stated.name)))
        };
        self.config.assumptions.iter().map(read).collect()
    }

    fn assumption(&self, stated: &'a config::Assumption, names: &Names) -> Result<Assumption<'a>> {
        let config::Assumption { name, owner, property, .. } = stated;
        let refuse = |why: String| Err(Error(why));
        if name.is_empty() || name.contains(|c: char| c.is_whitespace() || "(),*".contains(c)) {
            return refuse("a name is one word, with no parenthesis, comma or `*`".into());
        }
        if owner.trim().is_empty() {
            return refuse("it needs an owner, who answers for it when it fails".into());
        }
        if property.trim_start().starts_with('(') {
            return refuse("`property` is the name of a function; define it in a source".into());
        }
        let node = self.function(property)?;
        let definition = self.graph.functions[node].1;
        let parameters = names.get(property).map_or(&[][..], |(_, naming)| &naming.param_names);
        let func = self.graph.env.func(&definition.hash).filter(|func| func.type_params == 0);
        let types = func.and_then(|func| parameter_types(&func.ty, parameters.len()));
        let Some([Ty::Record(_), others @ ..]) = types.as_deref() else {
            return refuse(format!(
                "`{property}` must take a record of capabilities first, give a Bool, and have no \
                 type parameters"
            ));
        };
        if definition.capabilities.is_empty() {
            return refuse(format!("`{property}` uses no capability; state it as a `prop`"));
        }
        let parameters =
            Vec::from_iter(parameters[1..].iter().map(|it| &**it).zip(others.to_vec()));
        let max_age = stated.max_age.as_deref().unwrap_or(DEFAULT_MAX_AGE);
        let Some(max_age) = humantime::parse_duration(max_age).ok().filter(|it| it.as_secs() > 0)
        else {
            return refuse("`max-age` is a duration of a second or more, such as 12h or 7d".into());
        };
        Ok(Assumption {
            stated,
            function: definition.hash,
            inputs: inputs::read(self.graph.env, &parameters, &stated.inputs)?,
            node,
            capabilities: &definition.capabilities,
            code: definition.code,
            max_age,
        })
    }

    /// The same law, judging its assumptions by `observations`. Without any, none was ever checked.
    pub fn observing(self, observations: Observations) -> Self {
        Self { observations, ..self }
    }

    /// The observations that bear on its assumptions, or `None` if it has no assumption.
    pub fn observations(&self) -> Option<Observations> {
        let mut record = Record::default();
        self.assumed().into_iter().filter_map(|it| it.last).for_each(|it| record.add(it));
        (!self.assumptions.is_empty()).then_some(Observations { record, ..self.observations })
    }

    /// The assumptions whose names match `pattern`, in the file's order. There must be one.
    pub fn assumptions(&self, pattern: &str) -> Result<Vec<&Assumption<'a>>> {
        match Vec::from_iter(self.assumptions_called(pattern)) {
            found if !found.is_empty() => Ok(found),
            _ if pattern.contains('*') => Err(Error(format!("`{pattern}` matches no assumption"))),
            _ => {
                let known = self.assumptions.iter().map(|it| &*it.stated.name);
                Err(Error::unknown("assumption", pattern, known))
            }
        }
    }

    pub(crate) fn assumptions_called(
        &self,
        pattern: &str,
    ) -> impl Iterator<Item = &Assumption<'a>> {
        let glob = Glob::new(pattern);
        self.assumptions.iter().filter(move |it| glob.matches(&it.stated.name))
    }

    /// Every assumption, with its state.
    pub fn assumed(&self) -> Vec<Assumed> {
        self.assumptions.iter().map(|assumption| self.standing(assumption)).collect()
    }

    pub(crate) fn standing(&self, assumption: &Assumption) -> Assumed {
        let config::Assumption { name, owner, property, .. } = assumption.stated;
        let hash = assumption.hash().to_string();
        let last = self.observations.record.last(name, &hash);
        let (state, detail) = assumption.state(last, self.observations.as_of);
        Assumed {
            name: name.clone(),
            owner: owner.clone(),
            property: property.clone(),
            capabilities: assumption.capabilities.iter().cloned().collect(),
            max_age: assumption.max_age_text().to_owned(),
            hash,
            state,
            detail,
            last: last.cloned(),
        }
    }
}

/// The types of the `count` parameters of a function of type `ty`, if its result is a Bool.
fn parameter_types(mut ty: &Ty, count: usize) -> Option<Vec<&Ty>> {
    let mut types = Vec::new();
    while let Ty::Fun(parameter, rest) = ty {
        types.push(&**parameter);
        ty = rest;
    }
    (*ty == Ty::Bool && types.len() == count).then_some(types)
}
