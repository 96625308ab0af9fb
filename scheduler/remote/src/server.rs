//! Where the NATS server is, and how to log in to it.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fmt, fs};

use async_nats::{ConnectOptions, ServerAddr};
use oath_scheduler::Error;
use oath_scheduler::workers::{Address, Connection};
use percent_encoding::percent_decode_str;

use crate::client::Client;

/// A NATS server or cluster. It prints without its secrets.
#[derive(Clone)]
pub struct Server {
    /// How long a run goes on waiting once it has lost the server or its last worker.
    pub patience: Duration,
    /// A hash of the search's code. Runs and workers meet only if they have the same.
    pub(super) search: &'static str,
    addresses: Vec<ServerAddr>,
    user: Option<String>,
    password: Option<String>,
    token: Option<String>,
    credentials_file: Option<PathBuf>,
    nkey_file: Option<PathBuf>,
    authority: Option<PathBuf>,
    certificate: Option<(PathBuf, PathBuf)>,
}

impl Server {
    /// Reads URLs that commas separate, and the variables that the `nats` command line reads.
    pub fn from_environment(urls: &str, search: &'static str) -> Result<Self, Error> {
        let usable = |address: &ServerAddr| !address.host().is_empty() && !address.is_websocket();
        let addresses: Option<Vec<ServerAddr>> =
            urls.split(',').map(|url| url.trim().parse().ok().filter(usable)).collect();
        let addresses = addresses.ok_or(Error::BadServerUrl)?;
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let path_variable =
            |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let decode = |text: &str| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (user, password) = match addresses.iter().find(|address| address.has_user_pass()) {
            Some(address) => (address.username().map(decode), address.password().map(decode)),
            None => (variable("NATS_USER"), None),
        };
        let (certificate, key) = (path_variable("NATS_CERT"), path_variable("NATS_KEY"));
        let is_half_a_pair = certificate.is_some() != key.is_some();
        let server = Self {
            patience: Duration::from_secs(30),
            search,
            addresses,
            user,
            password: password.or_else(|| variable("NATS_PASSWORD")),
            token: variable("NATS_TOKEN"),
            credentials_file: path_variable("NATS_CREDS"),
            nkey_file: path_variable("NATS_NKEY"),
            authority: path_variable("NATS_CA"),
            certificate: certificate.zip(key),
        };
        if is_half_a_pair {
            return Err(server.error("NATS_CERT and NATS_KEY must be set together"));
        }
        Ok(server)
    }

    pub(super) fn error(&self, problem: impl ToString) -> Error {
        Error::Server { server: self.to_string(), problem: problem.to_string() }
    }

    pub(super) async fn log_in(&self, name: &str) -> Result<async_nats::Client, Error> {
        let read = |variable: &str, path: &PathBuf| {
            let blame = |error| self.error(format!("{variable}={}: {error}", path.display()));
            fs::read_to_string(path).map_err(blame)
        };
        let read_key = |variable: &str, path: &PathBuf| {
            if path.metadata().is_ok_and(|file| file.is_file() && file.mode() & 0o077 != 0) {
                let why = "other users have access to this private key; give it mode 600";
                return Err(self.error(format!("{variable}={}: {why}", path.display())));
            }
            read(variable, path)
        };
        let mut options = ConnectOptions::new()
            .name(name)
            .ping_interval(Duration::from_secs(5))
            // This is asked before the first try too, which has nothing to wait for.
            .reconnect_delay_callback(|tries| {
                Duration::from_millis(100 * (tries.clamp(1, 11) as u64 - 1))
            });
        options = match (self.user.clone(), self.password.clone(), self.token.clone()) {
            (Some(user), Some(password), _) => options.user_and_password(user, password),
            (Some(token), None, _) | (None, _, Some(token)) => options.token(token),
            (None, _, None) => options,
        };
        if let Some(path) = &self.credentials_file {
            let credentials = options.credentials(&read_key("NATS_CREDS", path)?);
            options = credentials.map_err(|error| self.error(format!("NATS_CREDS: {error}")))?;
        }
        if let Some(path) = &self.nkey_file {
            let text = read_key("NATS_NKEY", path)?;
            let seed = text.lines().map(str::trim).find(|line| line.starts_with("SU"));
            let seed =
                seed.ok_or_else(|| self.error("NATS_NKEY names a file with no user seed"))?;
            options = options.nkey(seed.to_owned());
        }
        if let Some(path) = &self.authority {
            read("NATS_CA", path)?;
            options = options.add_root_certificates(path.clone()).require_tls(true);
        }
        if let Some((certificate, key)) = self.certificate.clone() {
            read("NATS_CERT", &certificate).and(read_key("NATS_KEY", &key))?;
            options = options.add_client_certificate(certificate, key).require_tls(true);
        }
        options.connect(&self.addresses[..]).await.map_err(|error| self.error(error))
    }
}

impl Address for Server {
    fn connect(&self, version: &str) -> Result<Box<dyn Connection>, Error> {
        Ok(Box::new(Client::connect(self, version)?))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = |address: &ServerAddr| match address.host() {
            host if host.contains(':') => format!("[{host}]:{}", address.port()),
            host => format!("{host}:{}", address.port()),
        };
        f.write_str(&Vec::from_iter(self.addresses.iter().map(place)).join(","))
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
