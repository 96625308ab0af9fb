//! Who is calling, and whether they may write. No refusal here quotes a token.

use std::collections::{HashMap, HashSet};

use oath_kernel::lang::Hash;
use serde::Deserialize;

use crate::{PublicKey, Refusal, Result, refuse, require};

const SHORTEST_TOKEN: usize = 16;
const ANONYMOUS: &str = "anonymous";

/// Whom a server knows.
#[derive(Default)]
pub struct Credentials {
    /// By the token's hash, so that the time of a look-up says nothing about any token.
    tokens: HashMap<Hash, Grant>,
    authorized: Option<HashSet<PublicKey>>,
    /// Whether a request with no credential may read.
    pub public_reads: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Grant {
    principal: String,
    #[serde(default)]
    write: bool,
}

/// The headers of a request.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Presented<'a> {
    pub pubkey: Option<&'a str>,
    pub signature: Option<&'a str>,
    pub authorization: Option<&'a str>,
}

/// Who made a request.
#[derive(Clone, Debug)]
pub struct Caller {
    /// What the journal calls them.
    pub principal: String,
    /// Their key, if they signed the request.
    pub signer: Option<PublicKey>,
    /// Whether they may change what names point at.
    pub may_write: bool,
    /// Whether the operator listed them. Anyone can make more keys, so others are strangers.
    pub is_listed: bool,
}

/// The parser's own message may quote the text, so only its place is given.
fn malformed(error: &serde_json::Error, shape: &str) -> Refusal {
    Refusal(format!("expected {shape}, at line {} column {}", error.line(), error.column()))
}

impl Credentials {
    /// Reads a tokens file.
    pub fn read_tokens(&mut self, file: &[u8]) -> Result<()> {
        let tokens: HashMap<String, Grant> = serde_json::from_slice(file).map_err(|error| {
            malformed(&error, r#"{"TOKEN": {"principal": "NAME", "write": true}}"#)
        })?;
        require(!tokens.is_empty(), "it holds no tokens")?;
        for (token, grant) in tokens {
            let is_sound =
                token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic());
            require(
                is_sound,
                format!("a token is {SHORTEST_TOKEN} or more ASCII characters, with no spaces"),
            )?;
            let principal = &grant.principal;
            let is_taken = principal == ANONYMOUS || principal.parse::<PublicKey>().is_ok();
            let is_plain = !principal.is_empty() && !principal.contains(char::is_control);
            require(
                is_plain && !is_taken,
                "a principal is a name, other than `anonymous` or a key",
            )?;
            self.tokens.insert(Hash::of(token.as_bytes()), grant);
        }
        Ok(())
    }

    /// Reads the list of the keys that may write.
    pub fn read_authorized_keys(&mut self, file: &[u8]) -> Result<()> {
        let keys = serde_json::from_slice(file);
        self.authorized =
            Some(keys.map_err(|error| malformed(&error, "an array of public keys in hex"))?);
        Ok(())
    }

    /// A signature, or half of one, settles the matter: a token beside it is never consulted.
    pub fn identify(&self, presented: Presented, body: &[u8]) -> Result<Caller> {
        let Presented { pubkey, signature, authorization } = presented;
        if pubkey.or(signature).is_some() {
            let key: PublicKey = pubkey.unwrap_or_default().parse()?;
            require(
                key.signed(body, signature.unwrap_or_default()),
                "the request's signature does not verify",
            )?;
            let listed = self.authorized.as_ref().map(|keys| keys.contains(&key));
            let (may_write, is_listed) = (listed != Some(false), listed == Some(true));
            return Ok(Caller {
                principal: key.to_string(),
                signer: Some(key),
                may_write,
                is_listed,
            });
        }
        let Some(authorization) = authorization else {
            require(self.public_reads, "this registry needs a signed request or a token")?;
            return Ok(Caller {
                principal: ANONYMOUS.to_owned(),
                signer: None,
                may_write: false,
                is_listed: false,
            });
        };
        let bearer = authorization
            .split_once(' ')
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match bearer.and_then(|(_, token)| self.tokens.get(&Hash::of(token.trim().as_bytes()))) {
            Some(Grant { principal, write }) => Ok(Caller {
                principal: principal.clone(),
                signer: None,
                may_write: *write,
                is_listed: true,
            }),
            None => refuse("the token is not known"),
        }
    }
}
