//! Seeded random programs give the same text, or the same error, in all three implementations.

use fastrand::Rng;
use oath_compiler::{Entry, Exit, interpret, text_type};
use oath_kernel::lang::{self, FUEL, Term, Ty, Value, list_hash};

use crate::support::{Program, on_deep_stack};

const CASES: usize = 150;

const LIBRARY: &str = "
(data Nest [a] (Flat a) (Deeper (Nest (List a))))
(defn depth [a] [(n (Nest a))] Int (match n ((Flat x) 0) ((Deeper inner) (+ 1 (depth inner)))))
(defn map [a b] [(f (-> a b)) (xs (List a))] (List b)
  (match xs ((Nil) (Nil)) ((Cons x rest) (Cons (f x) (map f rest)))))
(defn fold [a] [(f (-> Int a Int)) (total Int) (xs (List a))] Int
  (match xs ((Nil) total) ((Cons x rest) (fold f (f total x) rest))))
(defn swap [] [(n Int) (a Int) (b Int)] Int (if (<= n 0) (- a b) (swap (- n 1) b a)))
(defn staged [] [(a Int)] (-> Int Int) (let (q Int (/ 100 a)) (fn [(b Int)] (+ q b))))
(defn mix [] [(a Int) (b Int)] Int (+ (* 31 a) b))
(defn answer [] [] Int 42)
";

/// For each sort: its letter, its type, its leaves and its other forms. In a form, `$I` is a term
/// of sort `I`, and `@I` binds a variable that the terms after the next `|` may use.
const SORTS: [(char, &str, &str, &str); 7] = [
    (
        'I',
        "Int",
        "0;1;-1;2;7;-13;255;9223372036854775807;-9223372036854775808;18446744073709551617;(answer)",
        "(+ $I $I);(- $I $I);(* $I $I);(/ $I $I);(% $I $I);(neg $I);(floor $Q);(floor $D);\
         (let (f (-> Int Int) $F) (f $I));(fold mix $I $L);(swap (% $I 5) $I $I);(. $R n);\
         (match $L ((Nil) $I) ((Cons @I @L) |$I));(if $B $I $I);(let (@Q Rat $Q) |$I);\
         (depth (Deeper (Flat $L)));(fold (fn [(@I Int) (@I Int)] |$I) 1 (list 4 5 6))",
    ),
    (
        'B',
        "Bool",
        "true;false",
        "(< $I $I);(<= $I $I);(== $I $I);(< $Q $Q);(<= $Q $Q);(== $Q $Q);(< $D $D);(<= $D $D);\
         (== $D $D);(fp-eq $D $D);(and $B $B);(or $B $B);(not $B);(== $L $L);(== $R $R);\
         (bytes-eq-ct $L $L);(let (@L (List Int) $L) |$B);(same $F)",
    ),
    (
        'Q',
        "Rat",
        "1/2;-7/3;(to-rat 0);355/113",
        "(+ $Q $Q);(- $Q $Q);(* $Q $Q);(/ $Q $Q);(neg $Q);(to-rat $I);(to-rat $D)",
    ),
    (
        'D',
        "Float",
        "0.0f;-0.0f;1.5f;-2.25f;1e308f;0.1f",
        "(+ $D $D);(- $D $D);(* $D $D);(/ $D $D);(neg $D);(to-float $I);(to-float $Q)",
    ),
    (
        'L',
        "(List Int)",
        "(Nil [Int]);(list 1 2 3);(list 200)",
        "(Cons $I $L);(list $I $I $I $I);(map $F $L);(hmac-sha256 $L $L);(if $B $L $L);(. $R items)",
    ),
    (
        'F',
        "(-> Int Int)",
        "(mix 3);(staged 7);(swap 1 2)",
        "(fn [(@I Int)] |$I);(mix $I);(staged $I);(let (@I Int $I) |$F);(if $B $F $F)",
    ),
    ('R', "{items (List Int) n Int}", "{n 1 items (list 2)}", "{n $I items $L}"),
];

fn term(rng: &mut Rng, sort: char, size: u32, scope: &[(char, String)]) -> String {
    let (_, _, leaves, forms) = SORTS.iter().find(|entry| entry.0 == sort).unwrap();
    let variables: Vec<_> = scope.iter().filter(|(other, _)| *other == sort).collect();
    let is_leaf = size == 0 || rng.u8(..8) == 0;
    if is_leaf && !variables.is_empty() && rng.u8(..4) > 0 {
        return rng.choice(variables).unwrap().1.clone();
    }
    let choices: Vec<_> = if is_leaf { leaves } else { forms }.split(';').collect();
    let mut form = rng.choice(choices).unwrap().chars();
    let (mut text, mut scope, mut binders) = (String::new(), scope.to_vec(), Vec::new());
    while let Some(c) = form.next() {
        match c {
            '$' => text += &term(rng, form.next().unwrap(), size - 1, &scope),
            '@' => {
                let name = format!("x{}", scope.len() + binders.len());
                text += &name;
                binders.push((form.next().unwrap(), name));
            }
            '|' => scope.append(&mut binders),
            c => text.push(c),
        }
    }
    text
}

/// Case `n` runs when there are `n` arguments.
pub fn program(rng: &mut Rng) -> String {
    let mut source = format!("{LIBRARY}(defn same [a] [(x a)] Bool (== (list x) (list x)))\n");
    let mut dispatch = "\"none\"".to_owned();
    for case in (0..CASES).rev() {
        let (sort, shown) = [
            ('I', "x"),
            ('B', "(if x 1 0)"),
            ('Q', "(floor (* x (to-rat 1000003)))"),
            ('L', "(fold mix 1 x)"),
        ][case % 4];
        let ty = SORTS.iter().find(|entry| entry.0 == sort).unwrap().1;
        let body = term(rng, sort, 4, &[('I', "n".to_owned())]);
        source += &format!("(defn case{case} [] [(n Int)] Int (let (x {ty} {body}) {shown}))\n");
        dispatch = format!("(if (== n {case}) (show (case{case} n)) {dispatch})");
    }
    let count = "(fold (fn [(n Int) (s Str)] (+ n 1)) 0 args)";
    source + &format!("(defn main [] [(args (List Str))] Str (let (n Int {count}) {dispatch}))")
}

fn evaluate(program: &Program, arguments: usize) -> Exit {
    let Ty::Data(text, _) = text_type() else { unreachable!() };
    let cons = |rest, _| Value::data(list_hash(), 1, [Value::data(text, 0, []), rest]);
    let arguments = (0..arguments).fold(Value::data(list_hash(), 0, []), cons);
    let call = Term::App(Term::Ref(program.main, Vec::new()).into(), Term::Var(0).into());
    match lang::eval(&program.env, &call, None, &[arguments], FUEL) {
        Ok(mut rest) => {
            let mut text = String::new();
            while let Value::Data(cell) = rest.clone()
                && let [Value::Int(c), next] = &cell.fields[..]
            {
                text.push(*c as u8 as char);
                rest = next.clone();
            }
            Exit { status: 0, text }
        }
        Err(error) => Exit { status: 1, text: format!("error: {error}") },
    }
}

#[test]
fn generated_programs_agree_with_the_evaluator() {
    on_deep_stack(|| {
        let source = program(&mut crate::seeded());
        let program = Program::new(&source);
        let (built, entry) = (program.build(), Entry::new(&program.env, program.main).unwrap());
        let mut errors = 0;
        for case in 0..CASES {
            let expected = evaluate(&program, case);
            let line = source.lines().find(|line| line.contains(&format!("defn case{case} ")));
            assert_eq!(built.run(&vec![""; case]), expected, "built: {line:?}");
            let interpreted = interpret(&program.env, &entry, vec!["".into(); case]);
            assert_eq!(interpreted, expected, "interpreted: {line:?}");
            errors += usize::from(expected.status != 0);
        }
        assert!((CASES / 20..CASES * 3 / 4).contains(&errors), "{errors} cases raised an error");
    });
}
