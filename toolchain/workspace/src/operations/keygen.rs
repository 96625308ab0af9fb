//! `oath keygen`: makes a signing key.

use std::{fmt, path::PathBuf};

use oath_registry::{PublicKey, SecretKey};
use serde::Serialize;

use crate::{
    error::Result,
    files::{self, Kind},
    output::{Report, visible},
    registry::keys::default_prefix,
};

/// Make a key with which to publish
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:\n  oath keygen\n  oath keygen --out worker")]
pub struct Args {
    /// Write PREFIX.key and PREFIX.pub [default: ~/.oath/keys/default]
    #[arg(long, value_name = "PREFIX")]
    pub out: Option<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct Generated {
    format: &'static str,
    pubkey: PublicKey,
    key_file: String,
    pub_file: String,
}

pub fn keygen(args: &Args) -> Result<Generated> {
    let (prefix, key) = (args.out.clone().map_or_else(default_prefix, Ok)?, SecretKey::generate()?);
    let [key_file, pub_file] = [".key", ".pub"].map(|ending| {
        let mut path = prefix.clone();
        path.as_mut_os_string().push(ending);
        path
    });
    files::require_writable(&pub_file, Kind::PublicKey)?;
    files::write(&key_file, Kind::SecretKey, key.write())?;
    files::write(&pub_file, Kind::PublicKey, format!("{}\n", key.public()))?;
    let [key_file, pub_file] = [key_file, pub_file].map(|path| path.display().to_string());
    Ok(Generated { format: "oath-keygen/1", pubkey: key.public(), key_file, pub_file })
}

impl Report for Generated {}

impl fmt::Display for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "wrote {} (keep it secret, and keep a copy) and {}",
            visible(&self.key_file),
            visible(&self.pub_file)
        )?;
        writeln!(f, "public key: {}", self.pubkey)
    }
}
