//! `oath keygen`: makes a signing key.

use std::{
    fmt,
    fs::{self, OpenOptions},
    io::Write,
    os::unix::fs::OpenOptionsExt,
    path::PathBuf,
};

use oath_registry::{PublicKey, SecretKey};
use serde::Serialize;

use crate::{
    error::{Error, Result},
    files::folder_of,
    output::Report,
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
    let files = [(".key", key.write(), 0o600), (".pub", format!("{}\n", key.public()), 0o644)].map(
        |(ending, text, mode)| {
            let mut path = prefix.clone();
            path.as_mut_os_string().push(ending);
            (path, text, mode)
        },
    );
    // A lost key loses its namespaces for good.
    if let Some((path, ..)) = files.iter().find(|(path, ..)| path.exists()) {
        return Err(Error::Refused(format!(
            "{} exists, and a key is never replaced; choose another --out",
            path.display()
        )));
    }
    for (path, text, mode) in &files {
        let write = || {
            fs::create_dir_all(folder_of(path))?;
            let mut file =
                OpenOptions::new().write(true).create_new(true).mode(*mode).open(path)?;
            file.write_all(text.as_bytes()).and_then(|()| file.sync_all())
        };
        write().map_err(|source| Error::Write { path: path.clone(), source })?;
    }
    let [key_file, pub_file] = files.map(|(path, ..)| path.display().to_string());
    Ok(Generated { format: "oath-keygen/1", pubkey: key.public(), key_file, pub_file })
}

impl Report for Generated {}

impl fmt::Display for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "wrote {} (keep it secret, and keep a copy) and {}",
            self.key_file, self.pub_file
        )?;
        writeln!(f, "public key: {}", self.pubkey)
    }
}
