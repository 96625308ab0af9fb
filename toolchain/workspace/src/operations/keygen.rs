//! Makes a signing key.

use std::path::PathBuf;

use oath_registry::{PublicKey, SecretKey};
use serde::Serialize;

use crate::{
    error::Result,
    files::{self, Kind},
    registry::keys::default_prefix,
};

#[derive(Debug, Serialize)]
pub struct Generated {
    format: &'static str,
    pub pubkey: PublicKey,
    pub key_file: String,
    pub pub_file: String,
}

/// Writes `PREFIX.key` and `PREFIX.pub`.
pub fn keygen(prefix: Option<PathBuf>) -> Result<Generated> {
    let (prefix, key) = (prefix.map_or_else(default_prefix, Ok)?, SecretKey::generate()?);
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
