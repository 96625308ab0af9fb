//! The flags that choose a registry, and when `OATH_REGISTRY` stands in for them.

use std::path::PathBuf;

use oath_render::note;
use oath_workspace::{
    Error, OriginChoice, Result, files::without_secrets, registry::Endpoint, words::visible,
};

use crate::{call::Call, flags::KeyArg};

/// The flags of every command that is about a registry.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct RemoteArgs {
    /// The registry's address. Without a key, OATH_TOKEN is sent to it if that is set [default: OATH_REGISTRY]
    #[arg(long, value_name = "URL")]
    remote: Option<String>,
    /// Use the local store, even if OATH_REGISTRY is set
    #[arg(long, conflicts_with = "remote")]
    local: bool,
    #[command(flatten)]
    key: KeyArg,
}

/// The flags that choose where dependencies come from.
#[derive(Clone, Debug, clap::Args)]
pub struct OriginArgs {
    /// The store that has the dependencies
    #[arg(long, value_name = "STORE", conflicts_with = "remote")]
    from: Option<PathBuf>,
    #[command(flatten)]
    remote: RemoteArgs,
}

/// The flags of a command that shows the local store, unless it is asked for a registry.
#[derive(Clone, Debug, clap::Args)]
pub struct ViewArgs {
    /// Show a registry instead: the one at this address, or else OATH_REGISTRY
    #[arg(long, value_name = "URL")]
    remote: Option<Option<String>>,
    #[command(flatten)]
    key: KeyArg,
}

fn default_registry() -> Option<String> {
    let url = std::env::var_os("OATH_REGISTRY")?.to_string_lossy().trim().to_owned();
    (!url.is_empty()).then_some(url)
}

impl RemoteArgs {
    /// For a command that uses the local store beside the registry.
    pub fn beside_store(self) -> Endpoint {
        self.unless_local(false)
    }

    /// For a command that has no use for a store beside a registry, so that `--store` chooses it.
    pub fn instead_of_store(self, call: &Call) -> Endpoint {
        self.unless_local(call.names_store)
    }

    fn unless_local(self, is_local: bool) -> Endpoint {
        let url = self.remote.or_else(|| {
            let url = default_registry().filter(|_| !self.local && !is_local)?;
            // The command line does not show it, and a publication cannot be taken back.
            note(format_args!("using {}, from OATH_REGISTRY", visible(&without_secrets(&url))));
            Some(url)
        });
        Endpoint { url, key: self.key.into() }
    }
}

impl OriginArgs {
    /// `is_local` says that another flag has chosen a store.
    pub fn choice(self, is_local: bool) -> OriginChoice {
        let remote = self.remote.unless_local(is_local || self.from.is_some());
        OriginChoice { from: self.from, remote }
    }
}

impl ViewArgs {
    pub fn endpoint(self) -> Result<Endpoint> {
        let unnamed = || Error::Refused("give --remote an address, or set OATH_REGISTRY".into());
        let url = self.remote.map(|url| url.or_else(default_registry).ok_or_else(unnamed));
        Ok(Endpoint { url: url.transpose()?, key: self.key.into() })
    }
}
