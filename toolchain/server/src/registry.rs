//! The tools that only a registry has. The text of each result is its JSON.

use oath_kernel::lang::Hash;
use oath_workspace::{
    Error, Result,
    operations::license,
    registry::{Endpoint, FORBIDDEN, publication, queries, reservation, transfer},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::arguments::Name;
use crate::tool::{Access, Answer, Tool};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Head {
    /// Any name, bound or not.
    name: String,
    /// The object whose latest statement to give. The default is the one that is bound.
    hash: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Object {
    /// The object's hash, in full.
    hash: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Journal {
    /// The byte to start at: 0, or the `next` of the page before.
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Authority {
    /// A name, or a pattern such as team/*.
    name: String,
}

fn json(result: Result<impl Serialize>) -> Result<Answer> {
    let marked = |error| match error {
        Error::Forbidden(why) => Error::Forbidden(format!("{FORBIDDEN}{why}")),
        other => other,
    };
    let value = serde_json::json!(result.map_err(marked)?);
    Ok(Answer { text: value.to_string(), structured: Some(value), is_error: false })
}

fn parse(hash: &str) -> Result<Hash> {
    hash.parse().map_err(|_| Error::Refused("a hash is 64 hex digits".to_owned()))
}

pub fn registry_tools() -> Vec<Tool> {
    let name = ("name", "string");
    let authority =
        [name, ("namespace", "string"), ("authority", "string"), ("authority_rev", "string")];
    vec![
        Tool::new(
            "head",
            "A name's binding and revision, which a publication is signed against.",
            &[name, ("parent", "string"), ("parent_rev", "string")],
            |call, Head { name, hash }| {
                let hash = hash.as_deref().filter(|hash| !hash.is_empty()).map(parse).transpose()?;
                json(queries::head(call.job.workspace.store(), &name, hash))
            },
        ),
        Tool::new(
            "object",
            "An object's bytes and metadata, by hash.",
            &[("def_b64", "string"), ("meta_b64", "string")],
            |call, Object { hash }| json(queries::object(call.job.workspace.store(), parse(&hash)?)),
        ),
        Tool::new(
            "journal",
            "A page of the journal exactly as it is stored, for an audit.",
            &[("lines_b64", "string")],
            |call, Journal { offset }| json(queries::journal(call.job.workspace.store(), offset)),
        ),
        Tool::new("authority", "Who may publish a name, or under a prefix.", &authority, |call, Authority { name }| {
            json(queries::authority(call.job.workspace.store(), &name))
        }),
        Tool::new(
            "license",
            "What the licences of a definition and all that it uses permit together. It is derived \
             from signed publications, and is neither a proof nor legal advice.",
            &[name, ("evaluation_digest", "string"), ("inputs", "array"), ("caveat", "string")],
            |call, Name { name }| json(license::license(call.job, &name, &Endpoint::default())),
        ),
        Tool::new(
            "publish",
            "Stores an object, and binds the name in its author's signed statement.",
            &[name, ("hash", "string"), ("status", "string")],
            |call, request| json(publication::receive(call.job, request, call.signer)),
        )
        .heavy(Access::Writes),
        Tool::new("reserve", "Claims a namespace, by a signed statement.", &authority, |call, request| {
            json(reservation::receive(call.job.workspace.store(), "reserve", &request, call.signer))
        })
        .heavy(Access::Writes),
        Tool::new(
            "delegate",
            "Lets another key publish in a namespace, or revokes that, by its holder's signed statement.",
            &authority,
            |call, request| json(reservation::receive(call.job.workspace.store(), "delegate", &request, call.signer)),
        )
        .heavy(Access::Writes),
        Tool::new(
            "transfer",
            "Hands a namespace to another key, by one statement that both keys have signed. Either \
             may send it, once.",
            &[
                ("namespace", "string"),
                ("from", "string"),
                ("to", "string"),
                ("authority_rev", "string"),
                ("delegates_cleared", "integer"),
                ("retained", "array"),
            ],
            |call, request| json(transfer::receive(call.job.workspace.store(), &request, call.signer)),
        )
        .heavy(Access::Writes),
    ]
}
