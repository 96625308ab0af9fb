//! The boundary with C. No panic crosses it.

#![allow(unsafe_code)]

use std::{
    ffi::{CStr, CString, c_char, c_int},
    panic,
};

use super::{
    call::{self, Failure},
    error::Run,
    shape::Interface,
    value::Value,
};

const OK: c_int = 0;
const BAD_ARGUMENT: c_int = 1;
const RAISED: c_int = 2;
const INTERNAL: c_int = 3;

/// Calls `function`, and puts the JSON of its result or error in `answer`.
///
/// # Safety
///
/// `arguments` is null or a C string, and `answer` is null or may be written.
pub unsafe fn call(
    interface: &Interface,
    function: fn() -> Run<Value>,
    arguments: *const c_char,
    answer: *mut *mut c_char,
) -> c_int {
    // SAFETY: the caller has promised both.
    let (json, Some(answer)) =
        (unsafe { (arguments.as_ref().map(|_| CStr::from_ptr(arguments)), answer.as_mut()) })
    else {
        return BAD_ARGUMENT;
    };
    let outcome = panic::catch_unwind(|| match json {
        Some(json) => call::answer(interface, &function, json.to_bytes()),
        None => Err(Failure::unreadable("the arguments are a null pointer")),
    });
    let (status, text) = match outcome {
        Ok(Ok(result)) => (OK, result),
        Ok(Err(failure @ Failure::Argument { .. })) => (BAD_ARGUMENT, failure.json()),
        Ok(Err(failure @ Failure::Raised(_))) => (RAISED, failure.json()),
        Err(_) => (INTERNAL, r#"{"kind":"internal","message":"this is a bug in oath"}"#.to_owned()),
    };
    // JSON escapes every NUL.
    *answer = CString::new(text).unwrap_or_default().into_raw();
    status
}

/// Frees what [`call`] put in `answer`.
///
/// # Safety
///
/// `answer` is null, or came from [`call`] and has not been changed or freed.
pub unsafe fn free(answer: *mut c_char) {
    if !answer.is_null() {
        // SAFETY: the caller has promised it.
        drop(unsafe { CString::from_raw(answer) });
    }
}
