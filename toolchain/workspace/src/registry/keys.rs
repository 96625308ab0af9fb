//! Finds and reads signing keys.

use std::{
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
};

use oath_registry::SecretKey;

use crate::{
    error::{Error, Result},
    files,
    words::shell_operand,
};

/// The file of the key to sign with, if not the default one.
#[derive(Clone, Debug, Default)]
pub struct KeyFile(pub Option<PathBuf>);

pub fn default_prefix() -> Result<PathBuf> {
    let homeless = || Error::Refused("there is no home folder for keys; name the file".to_owned());
    Ok(std::env::home_dir().ok_or_else(homeless)?.join(".oath/keys/default"))
}

impl KeyFile {
    /// The key that was named, if one was.
    pub fn given(&self) -> Result<Option<SecretKey>> {
        self.0.as_deref().map(read).transpose()
    }

    pub fn or_default(&self) -> Result<SecretKey> {
        if let Some(key) = self.given()? {
            return Ok(key);
        }
        let path = default_prefix()?.with_extension("key");
        match path.exists() {
            true => read(&path),
            false => Err(Error::Refused(
                "this needs a key: give --key, or make one with `oath keygen`".into(),
            )),
        }
    }
}

fn read(path: &Path) -> Result<SecretKey> {
    let text = path.to_string_lossy();
    let refused = |why: &str| Err(Error::Refused(why.to_owned()));
    // An error names the file, which here would print the key.
    if !path.exists() && SecretKey::read(text.as_bytes()).is_ok() {
        return refused("give the name of the key's file, not the key");
    }
    // A public key has the length of a seed, and would sign as someone whom anyone can be.
    if text.ends_with(".pub") {
        return refused(&format!("{text} is a public key; give the .key file"));
    }
    let key = SecretKey::read(&files::read(path, 1024)?)
        .or_else(|why| refused(&format!("{text} is not a key: {why}")))?;
    match path.metadata().ok().filter(|file| file.is_file()).map(|file| file.mode() & 0o777) {
        Some(mode) if mode & 0o077 != 0 => refused(&format!(
            "the key {text} has mode {mode:o}, so other users have access to it\n  next: chmod 600 {}",
            shell_operand(&text)
        )),
        _ => Ok(key),
    }
}
