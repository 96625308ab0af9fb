//! The `fetch` capability: the body of a successful HTTP GET.

use std::time::Duration;

use super::{launch::capability, value::Value};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_BODY: u64 = 16 << 20;

pub fn supply(_: &str) -> Result<Value, String> {
    let agent = ureq::Agent::config_builder().timeout_global(Some(TIMEOUT)).build().new_agent();
    Ok(capability(move |url| {
        let mut response = agent.get(url).call().ok()?;
        let body = response.body_mut().with_config().limit(MAX_BODY).read_to_vec().ok()?;
        String::from_utf8(body).ok()
    }))
}
