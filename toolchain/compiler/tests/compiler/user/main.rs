//! A user of the tests' library. `calls.rs`, which the test writes, names each of its functions.

use std::{
    collections::{HashMap, HashSet},
    ffi::{CStr, CString, c_char, c_int},
};

use many::{Float, Int, Link, Rat, Plant, oath::Error};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{from_str, json, to_string, value::RawValue};

type Foreign = unsafe extern "C" fn(*const c_char, *mut *mut c_char) -> c_int;

struct Arguments(HashMap<String, Box<RawValue>>);

impl Arguments {
    fn get<T: DeserializeOwned>(&self, name: &str) -> T {
        from_str(self.0[name].get()).unwrap()
    }
}

/// A `Result` finds the inherent method first, and anything else the trait's.
struct Outcome<T>(T);

impl<T: Serialize> Outcome<Result<T, Error>> {
    fn text(&self) -> String {
        self.0.as_ref().map_or_else(|error| format!("!{error}"), |it| to_string(it).unwrap())
    }
}

trait Plain {
    fn text(&self) -> String;
}

impl<T: Serialize> Plain for Outcome<T> {
    fn text(&self) -> String {
        to_string(&self.0).unwrap()
    }
}

include!("calls.rs");

fn through_c(function: Foreign, arguments: &str) -> String {
    let (arguments, mut answer) = (CString::new(arguments).unwrap(), std::ptr::null_mut());
    let status = unsafe { function(arguments.as_ptr(), &mut answer) };
    let text = unsafe { CStr::from_ptr(answer) }.to_str().unwrap().to_owned();
    unsafe { oath_many_free(answer) };
    match status {
        0 => text,
        2 => format!(
            "!{}",
            from_str::<serde_json::Value>(&text).unwrap()["message"].as_str().unwrap()
        ),
        _ => format!("status {status}: {text}"),
    }
}

/// Each of these lines compiles only if the crate has the names and the types that it should.
fn types_are_the_authors() {
    let _: Int = many::odd_half(7);
    let _: String = many::odd_twice("a");
    let _: Result<Rat, Error> = many::odd_over(1, 0);
    let _: Result<String, Error> = many::odd_letter(1);
    let token: many::Token = many::Lease { until: 1.into() };
    assert_eq!(many::odd_lease(&token).until, 1);
    let queue = many::Deque { front: vec![], back: vec![] };
    assert_eq!(many::odd_push(&"a".to_owned(), &queue).back, ["a"]);
    assert_eq!(many::odd_paint(&many::Light::Red), many::Color::Red);
    assert_eq!(Option::from(many::odd_first_of(&[true])), Some(true));
    assert_eq!(Result::from(many::odd_check(3)), Ok(Int::from(3)));
    assert_eq!(
        to_string(&[many::Error::Self_, many::Error::Self__2]).unwrap(),
        r#"["Self","self"]"#
    );
}

fn numbers_keep_their_digits() {
    let big = Int::from(u64::MAX) * u64::MAX + 1;
    assert_eq!(u128::try_from(&big), Ok(u128::from(u64::MAX).pow(2) + 1));
    assert!(i64::try_from(&big).is_err() && u8::try_from(Int::from(-1)).is_err());
    assert_eq!(&big - &big, 0);
    assert_eq!(-Int::from(i64::MIN), Int::from(1u64 << 63));
    assert_eq!(from_str::<Int>(&big.to_string()).unwrap(), big);
    assert_eq!(from_str::<Rat>("0.1").unwrap(), "1/10".parse().unwrap());
    assert_eq!(serde_json::from_value::<Int>(json!(5)).unwrap(), 5);
    assert_eq!(from_str::<Float>("2.2250738585072011e-308").unwrap().0, 2.225073858507201e-308);
    assert!(
        from_str::<Int>("1.5").is_err() && from_str::<many::Lease>(r#"{"until":1,"x":2}"#).is_err()
    );

    // serde reads an untagged enum into a buffer, which rounds what is not a 64-bit integer.
    #[derive(serde::Deserialize)]
    #[serde(untagged)]
    enum Buffered {
        Only(Int),
    }
    assert!(matches!(from_str("7"), Ok(Buffered::Only(n)) if n == 7));
    assert!(from_str::<Buffered>(&big.to_string()).is_err());
}

/// This runs on a stack of 64 KiB.
fn depth_overflows_nothing() {
    const DEEP: i64 = 200_000;
    assert_eq!(many::odd_total(&vec![Int::from(1); DEEP as usize]), DEEP);
    let [tree, twin] = [(); 2].map(|()| many::odd_lean(DEEP, &Plant::Leaf));
    assert_eq!(many::odd_size(&tree), DEEP);
    assert!(tree == twin && format!("{tree:?}").len() < to_string(&tree).unwrap().len() * 2);
    assert_eq!(HashSet::from([&tree, &twin]).len(), 1);

    let (Plant::Node(old, ..), Plant::Node(new, ..)) = (&tree, &many::odd_insert(DEEP, &tree)) else {
        panic!()
    };
    assert!(std::ptr::eq(&**old, &**new), "the untouched half is shared");
    drop((0..DEEP).fold(many::Bits::End, |rest, n| many::Bits::Bit(n.into(), Link::new(rest))));

    assert_eq!(many::odd_away(1), Err(Error::TooDeep));
    assert_eq!(many::odd_half(8), 4);
}

fn c_takes_bad_calls() {
    let mut answer = std::ptr::null_mut();
    assert_eq!(unsafe { oath_many_odd_half(std::ptr::null(), &mut answer) }, 1);
    unsafe { oath_many_free(answer) };
    assert_eq!(unsafe { oath_many_odd_half(c"{\"n\":1}".as_ptr(), std::ptr::null_mut()) }, 1);
    unsafe { oath_many_free(std::ptr::null_mut()) };
    assert!(through_c(oath_many_odd_half, r#"{"n":[]}"#).contains(r#""path":"$.n""#));
}

/// Prints, for each line of `cases`, the answer through Rust and the answer through C.
fn main() {
    let checks = || {
        types_are_the_authors();
        numbers_keep_their_digits();
        depth_overflows_nothing();
        c_takes_bad_calls();
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(checks).unwrap().join().unwrap();
    for line in std::fs::read_to_string("cases").unwrap().lines() {
        let (index, arguments) = line.split_once(' ').unwrap();
        let (typed, foreign) =
            call(index.parse().unwrap(), &Arguments(from_str(arguments).unwrap()));
        println!("{typed}\n{}", through_c(foreign, arguments));
    }
}
