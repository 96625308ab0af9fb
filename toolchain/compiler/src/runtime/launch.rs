//! Starts a program: resolves what it asks for, runs it on a deep stack, and says how it ended.

use std::{
    cell::{Cell, OnceCell},
    ffi::OsString,
    sync::mpsc::{self, Sender},
    thread,
};

use super::value::Value;

/// Address space: only the pages that a deep recursion touches take memory.
const STACK_BYTES: usize = if usize::BITS < 64 { 1 << 29 } else { 1 << 31 };
/// Left for whatever runs between two checks of the depth.
const STACK_MARGIN: usize = 8 << 20;
const CANNOT_SUPPLY: u8 = 70;

/// How a program ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Exit {
    /// The exit status.
    pub status: u8,
    /// For stdout if the status is 0, and else for stderr. A line feed follows it.
    pub text: String,
}

/// Makes the value of the capability record's field of this name, or says why it cannot.
pub type Supply = fn(&str) -> Result<Value, String>;

thread_local! {
    static STACK_FLOOR: Cell<usize> = const { Cell::new(0) };
    static LAUNCHER: OnceCell<Sender<Exit>> = const { OnceCell::new() };
}

/// Hands the result over and never returns, since unwinding millions of frames takes minutes.
fn end(status: u8, text: String) -> ! {
    LAUNCHER.with(|launcher| launcher.get().map(|launcher| launcher.send(Exit { status, text })));
    loop {
        thread::park();
    }
}

#[cold]
pub fn fail(message: &str) -> ! {
    end(1, format!("error: {message}"))
}

#[inline(always)]
fn stack_position() -> usize {
    let marker = 0u8;
    std::ptr::addr_of!(marker) as usize
}

#[inline(always)]
pub fn check_depth() {
    if stack_position() < STACK_FLOOR.get() {
        fail("recursion too deep (likely non-termination)");
    }
}

/// Ends the program, because a capability cannot do what it is asked.
pub fn refuse(message: &str) -> ! {
    end(CANNOT_SUPPLY, format!("error: {message}"))
}

/// The capability `field` as a function from text to text. A call that fails gives the empty text,
/// which bytes that are not UTF-8 must not pass for.
pub fn capability(field: &str, call: impl Fn(&str) -> Option<Vec<u8>> + 'static) -> Value {
    let not_text = format!("what `{field}` read is not UTF-8 text");
    Value::fun(move |argument| {
        let bytes = call(&argument.to_text()).unwrap_or_default();
        Value::text(std::str::from_utf8(&bytes).unwrap_or_else(|_| refuse(&not_text)))
    })
}

pub struct Launch {
    /// The fields of the capability record, if the entry takes one.
    pub record: Option<Vec<(&'static str, Supply)>>,
    /// Whether the result is one of two constructors, for success and failure, and not bare text.
    pub may_fail: bool,
    pub arguments: Vec<OsString>,
}

impl Launch {
    pub fn run(self, entry: impl Fn() -> Value + Clone + Send + 'static) -> Exit {
        let (launch, (sender, result)) = (std::sync::Arc::new(self), mpsc::channel());
        // A system that refuses so much address space may still grant less.
        let started = (0..6).map(|halvings| STACK_BYTES >> halvings).any(|size| {
            let (launch, entry, sender) = (launch.clone(), entry.clone(), sender.clone());
            let body = move || {
                STACK_FLOOR.set(stack_position().saturating_sub(size - STACK_MARGIN));
                let _ = LAUNCHER.with(|launcher| launcher.set(sender));
                launch.enter(entry)
            };
            thread::Builder::new().stack_size(size).spawn(body).is_ok()
        });
        drop(sender);
        let fault = if started { "the program crashed" } else { "cannot reserve a stack" };
        result.recv().unwrap_or_else(|_| Exit { status: 1, text: format!("error: {fault}") })
    }

    fn enter(&self, entry: impl Fn() -> Value) {
        let supply = |&(field, supply): &(&'static str, Supply)| match supply(field) {
            Ok(value) => (field, value),
            Err(why) => refuse(&format!("cannot supply `{field}`: {why}")),
        };
        let record =
            self.record.as_ref().map(|fields| Value::Record(fields.iter().map(supply).collect()));
        let text = |argument: &OsString| {
            Value::text(argument.to_str().unwrap_or_else(|| fail("an argument is not UTF-8")))
        };
        let arguments = Value::chain(1, self.arguments.iter().map(text), Value::Unit(0));
        let result = record.iter().fold(entry(), |entry, record| entry.apply(record));
        let result = result.apply(&arguments);
        match result.parts() {
            (0, [text]) if self.may_fail => end(0, text.to_text()),
            (1, [code, text]) if self.may_fail => end(clamp(code), text.to_text()),
            _ => end(0, result.to_text()),
        }
    }
}

fn clamp(code: &Value) -> u8 {
    match code {
        Value::Int(code) => (*code).clamp(1, 255) as u8,
        Value::Big(code) if code.sign() == num_bigint::Sign::Plus => 255,
        _ => 1,
    }
}

impl Exit {
    /// Prints the text and gives the status. A reader that has gone, as `head` does, is no error.
    pub fn print(&self) -> u8 {
        use std::io::{ErrorKind, Write, stderr, stdout};
        if self.status != 0 {
            let _ = writeln!(stderr(), "{}", self.text);
            return self.status;
        }
        match writeln!(stdout(), "{}", self.text) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Self { status: 1, text: format!("error: cannot write the result: {error}") }.print()
            }
            _ => 0,
        }
    }
}
