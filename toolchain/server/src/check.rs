//! `oath check` as a tool. Accepting a broken promise is left to a person.

use oath_workspace::operations::check::{Options, Request, check};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    arguments::Effort,
    tool::{Access, Answer, Tool},
};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Check {
    /// Check only these definitions, properties or source files.
    only: Vec<String>,
    /// Also judge against the sources and rules of this git revision.
    base: Option<String>,
    /// Record new properties and proofs, and promises that are at least as strong, in the lock.
    update: bool,
    /// Fail unless every property is proven.
    require_proven: bool,
    /// How long to search before a property is left open. The default is normal.
    effort: Option<Effort>,
}

pub fn tool() -> Tool {
    Tool::new(
        "check",
        "Replays the project's proof lock against its source files, as CI does. It fails on a \
         false property, a lost proof, a promise that may mean less, and a broken rule.",
        &[("format", "string"), ("outcome", "string"), ("properties", "array")],
        |call, Check { only, base, update, require_proven, effort }| {
            let effort = effort.map(Into::into).unwrap_or_default();
            let options = Options { update, require_proven, effort, ..Options::default() };
            let request = Request { options, base, only, ..Request::default() };
            Ok(Answer::of(&check(call.job, &request)?))
        },
    )
    .heavy(Access::Derives)
}
