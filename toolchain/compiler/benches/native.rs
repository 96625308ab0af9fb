//! Compiled `fib` and insertion `sort`, against the same algorithms in Rust over `BigInt`.

#[path = "../tests/compiler/support.rs"]
mod support;

use std::{hint::black_box, process::ExitCode, rc::Rc, time::Instant};

use num_bigint::BigInt;
use support::{Program, on_deep_stack};

const MOST: f64 = 3.0;
const FIB_OF: u32 = 32;
const SORTED: u32 = 5000;

const SOURCE: &str = "
(defn fib [] [(n Int)] Int (if (<= n 1) n (+ (fib (- n 1)) (fib (- n 2)))))
(defn insert [] [(x Int) (xs (List Int))] (List Int)
  (match xs
    ((Nil) (list x))
    ((Cons h t) (if (<= x h) (Cons x (Cons h t)) (Cons h (insert x t))))))
(defn sort [] [(xs (List Int))] (List Int)
  (match xs ((Nil) (Nil)) ((Cons h t) (insert h (sort t)))))
(defn scattered [] [(n Int)] (List Int)
  (if (== n 0) (Nil) (Cons (% (* n 7919) 10007) (scattered (- n 1)))))
(defn checksum [] [(xs (List Int))] Int
  (match xs ((Nil) 0) ((Cons h t) (% (+ h (* 31 (checksum t))) 1000003))))
";

fn fib(n: &BigInt, one: &BigInt) -> BigInt {
    if n <= one { n.clone() } else { fib(&(n - 1u32), one) + fib(&(n - 2u32), one) }
}

type List = Option<Rc<Cell>>;
struct Cell(BigInt, List);

fn cons(head: &BigInt, tail: List) -> List {
    Some(Rc::new(Cell(head.clone(), tail)))
}

fn insert(x: &BigInt, list: &List) -> List {
    match list.as_deref() {
        Some(Cell(head, tail)) if x > head => cons(head, insert(x, tail)),
        _ => cons(x, list.clone()),
    }
}

fn sort(list: &List) -> List {
    list.as_deref().and_then(|Cell(head, tail)| insert(head, &sort(tail)))
}

fn checksum(list: &List) -> BigInt {
    list.as_deref().map_or(BigInt::ZERO, |Cell(head, tail)| (head + checksum(tail) * 31) % 1000003)
}

/// The least of five times, and the result.
fn time(work: impl Fn() -> String) -> (f64, String) {
    let once = |_| {
        let start = Instant::now();
        let result = work();
        (start.elapsed().as_secs_f64(), result)
    };
    (0..5).map(once).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn compare(label: &str, expression: &str, plain: impl Fn() -> BigInt) -> bool {
    let main = format!("(defn main [] [(args (List Str))] Str (show {expression}))");
    let built = Program::new(&format!("{SOURCE}{main}")).build();
    let (ours, theirs) = (time(|| built.run(&[]).text), time(|| plain().to_string()));
    assert_eq!(ours.1, theirs.1);
    let ratio = ours.0 / theirs.0;
    println!(
        "{label}: built {:.3} s, Rust {:.3} s, ratio {ratio:.2} (at most {MOST})",
        ours.0, theirs.0
    );
    ratio <= MOST
}

fn main() -> ExitCode {
    on_deep_stack(|| {
        let fib = compare("fib", &format!("(fib {FIB_OF})"), || {
            fib(&black_box(FIB_OF).into(), &1.into())
        });
        let sort = compare("sort", &format!("(checksum (sort (scattered {SORTED})))"), || {
            checksum(&sort(
                &(1..=SORTED).fold(None, |rest, n| cons(&(n * 7919 % 10007).into(), rest)),
            ))
        });
        if fib && sort { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    })
}
