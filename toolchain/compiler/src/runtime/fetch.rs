//! The `fetch` capability: the body of a successful HTTP GET.

use std::time::Duration;

use super::{launch::capability, value::Value};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BODY: u64 = 16 << 20;

pub fn supply(_: &str) -> Result<Value, String> {
    // This fails only if a provider is already installed.
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is a far lighter build"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let agent = ureq::Agent::config_builder().timeout_global(Some(TIMEOUT)).build().new_agent();
    Ok(capability(move |url| {
        let mut response = agent.get(url).call().ok()?;
        let body = response.body_mut().with_config().limit(MAX_BODY).read_to_vec().ok()?;
        String::from_utf8(body).ok()
    }))
}
