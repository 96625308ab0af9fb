//! A function that is called with JSON, and interpreted.

use oath_kernel::lang::Env;

use crate::{
    Failure, Signature, interpret,
    runtime::{call, error::Run, value::Value},
    schema,
};

/// Answers any number of calls.
pub struct Callable {
    signature: Signature,
    function: Box<dyn Fn() -> Run<Value> + Send + Sync>,
}

impl Callable {
    /// `env` is the one that `signature` came from.
    pub fn new(env: &Env, signature: Signature) -> Self {
        Self { function: interpret::function(env, signature.hash), signature }
    }

    /// The result's JSON, on one line, for an object with a member for each parameter.
    pub fn call(&self, arguments: &[u8]) -> Result<String, Failure> {
        call::answer(&self.signature.interface, &self.function, arguments)
    }

    /// The JSON Schema of the arguments. That of the result is its `#/$defs/result`.
    pub fn schema(&self) -> serde_json::Value {
        schema::of(&self.signature)
    }
}
