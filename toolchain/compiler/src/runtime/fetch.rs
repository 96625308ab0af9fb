//! The `fetch` capability: the body of a successful HTTP GET.

use std::time::Duration;

use super::{
    http::{self, Failure},
    launch::{capability, refuse},
    value::Value,
};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BODY: u64 = 16 << 20;

pub fn supply(field: &str) -> Result<Value, String> {
    // This fails only if a provider is already installed.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is a far lighter build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = ureq::Agent::new_with_defaults();
    Ok(capability(field, move |url| match http::get(&agent, url, TIMEOUT) {
        Ok(mut reply) => Ok(reply.body_mut().with_config().limit(MAX_BODY).read_to_vec().ok()),
        Err(failure @ Failure::BadProxy(_)) => refuse(&format!("cannot `fetch`: {failure}")),
        Err(_) => Ok(None),
    }))
}
