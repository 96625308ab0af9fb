//! `oath reserve`, `oath delegate` and `oath authority`: who may publish under a prefix.

use std::fmt;

use oath_registry::{Delegation, PublicKey, Reservation, SecretKey, Signed, Statement};
use oath_store::Store;
use serde::Serialize;
use serde_json::json;

use crate::{
    error::{Error, Result},
    output::{Report, visible},
    registry::{
        client::{Registry, RemoteArgs},
        queries::Authority,
        reservation::Request,
    },
};

/// Claim a prefix, so that only your key publishes under it
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  oath reserve 'team/*' --remote https://registry.example.org")]
pub struct ReserveArgs {
    /// A pattern such as team/*
    pub namespace: String,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

/// Let another key publish in your namespace, or revoke that
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  oath delegate 'team/*' --to $(cat ci.pub) --scope 'team/nightly/*'
  oath delegate 'team/*' --to $(cat ci.pub) --revoke")]
pub struct DelegateArgs {
    /// A pattern that you hold
    pub namespace: String,
    /// The other key, in hex
    #[arg(long, value_name = "PUBKEY")]
    pub to: PublicKey,
    /// Only this name, or the names under this pattern
    #[arg(long, value_name = "NAME", conflicts_with = "revoke")]
    pub scope: Option<String>,
    /// Take the permission back
    #[arg(long)]
    pub revoke: bool,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

/// Show who may publish a name, or under a prefix
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  oath authority team/sort --remote https://registry.example.org"
)]
pub struct AuthorityArgs {
    /// A name, or a pattern such as team/*
    pub name: String,
    #[command(flatten)]
    pub remote: RemoteArgs,
}

#[derive(Debug, Serialize)]
pub struct Standing {
    format: &'static str,
    #[serde(flatten)]
    authority: Authority,
}

impl From<Authority> for Standing {
    fn from(authority: Authority) -> Self {
        Self { format: "oath-authority/1", authority }
    }
}

fn ask(
    store: &Store,
    remote: &RemoteArgs,
    key: Option<&SecretKey>,
    name: &str,
) -> Result<(Registry, Authority)> {
    let registry = remote.registry(store, key.cloned(), &Default::default())?;
    let authority = registry.call("authority", &json!({"name": name}))?;
    Ok((registry, authority))
}

fn send(
    registry: &Registry,
    tool: &str,
    statement: &Statement,
    key: &SecretKey,
) -> Result<Standing> {
    let signed = Signed::new(statement, key)?;
    let request = Request { envelope: signed.envelope(), signature: signed.signature };
    registry.call::<Authority>(tool, &request).map(Standing::from)
}

pub fn authority(store: &Store, args: &AuthorityArgs) -> Result<Standing> {
    if args.remote.remote.is_none() && !store.root().exists() {
        return Err(Error::NoStore(store.root().to_owned()));
    }
    Ok(ask(store, &args.remote, args.remote.key.given()?.as_ref(), &args.name)?.1.into())
}

pub fn reserve(store: &Store, ReserveArgs { namespace, remote }: &ReserveArgs) -> Result<Standing> {
    if !namespace.ends_with("/*") {
        return Err(Error::Refused("a namespace looks like 'team/*', in quotes".to_owned()));
    }
    let key = remote.key.or_default()?;
    let (registry, now) = ask(store, remote, Some(&key), namespace)?;
    if now.namespace == *namespace && now.authority == key.public().to_string() {
        return Ok(now.into());
    }
    let claim = Reservation {
        namespace: namespace.clone(),
        authority: None,
        authority_rev: 0.into(),
        pubkey: key.public(),
    };
    send(&registry, "reserve", &Statement::Reserve(claim), &key)
}

pub fn delegate(store: &Store, args: &DelegateArgs) -> Result<Standing> {
    let key = args.remote.key.or_default()?;
    let (registry, now) = ask(store, &args.remote, Some(&key), &args.namespace)?;
    let grant = Delegation {
        revokes: args.revoke,
        namespace: args.namespace.clone(),
        subject: args.to,
        scope: args.scope.clone(),
        authority: key.public(),
        authority_rev: now.authority_rev.parse()?,
        delegation_rev: Some(now.delegation_rev.parse()?),
        pubkey: key.public(),
    };
    send(&registry, "delegate", &Statement::Delegate(grant), &key)
}

impl Report for Standing {}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Authority { name, namespace, authority, delegates, scopes, retained, .. } =
            &self.authority;
        let mut lines = vec![match &**namespace {
            "-" => format!("{name} is in no reserved namespace"),
            _ => format!("{namespace} is held by {authority}"),
        }];
        for key in delegates {
            lines.push(format!("  {key} may publish {}", scopes.get(key).unwrap_or(namespace)));
        }
        lines.extend(
            retained
                .iter()
                .map(|name| format!("  {name} stays with the key that published it first")),
        );
        if let (Some(owner), Some(source)) =
            (&self.authority.exact_name_owner, &self.authority.owner_source)
        {
            lines.push(format!("  {name} belongs to {owner}, by {}", source.replace('-', " ")));
        }
        lines.iter().try_for_each(|line| writeln!(f, "{}", visible(line)))
    }
}
