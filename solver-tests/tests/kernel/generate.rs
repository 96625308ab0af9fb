//! Seeded, well-typed programs, as source text.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

type Type = &'static str;

const LIST: Type = "(List Int)";
const EITHER: Type = "(Either Rat Bool)";
const RECORD: Type = "{n Int x Float}";
const ARROW: Type = "(-> Int Int)";
const COMPARABLE: &[Type] = &["Int", "Int", "Int", "Bool", "Rat", "Float", LIST, EITHER, RECORD];

const LIBRARY: &str = "
    (defn map [a b] [(f (-> a b)) (xs (List a))] (List b)
      (match xs ((Nil) (Nil)) ((Cons x r) (Cons (f x) (map f r)))))
    (defn same [a] [(x a) (y a)] Bool (== x y))
    (defn affine [] [(a Int) (b Int) (x Int)] Int (- (+ a x) (* 2 b)))";

/// Definitions, and a call of the last one on literals.
pub struct Sample {
    pub source: String,
    pub call: String,
}

struct Helper {
    name: String,
    params: [Type; 2],
    result: Type,
    /// It recurs on its first parameter, an Int.
    counts: bool,
    may_raise: bool,
}

struct Generator {
    rng: TestRng,
    /// Leaves out what the logic only approximates: opaque primitives, and lambdas that may raise.
    exact: bool,
    may_raise: bool,
    locals: Vec<(String, Type)>,
    helpers: Vec<Helper>,
}

pub fn sample(seed: u64, exact: bool) -> Sample {
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let mut generator = Generator { rng, exact, may_raise: false, locals: vec![], helpers: vec![] };
    let mut source = LIBRARY.to_owned();
    for may_raise in [false, true] {
        source += &generator.helper(may_raise);
    }
    let mut params = vec!["Int", "Int", "Rat", "Float", LIST];
    params.push(generator.pick(&[EITHER, RECORD, ARROW, "Box"]));
    let args: Vec<String> = params.iter().map(|ty| generator.literal(ty)).collect();
    let binders: String =
        params.iter().map(|ty| format!("({} {ty})", generator.bind(ty))).collect();
    let result = generator.pick(COMPARABLE);
    source += &format!("\n(defn main [] [{binders}] {result} {})", generator.term(result, 3));
    Sample { source, call: format!("(main {})", args.join(" ")) }
}

impl Generator {
    fn below(&mut self, limit: usize) -> usize {
        self.rng.next_u32() as usize % limit
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn bind(&mut self, ty: Type) -> String {
        let name = format!("v{}", self.locals.len());
        self.locals.push((name.clone(), ty));
        name
    }

    /// Names for new variables of these types, and a term that may use them.
    fn under<const N: usize>(
        &mut self,
        bound: [Type; N],
        ty: Type,
        depth: u32,
    ) -> ([String; N], String) {
        let names = bound.map(|ty| self.bind(ty));
        let body = self.term(ty, depth);
        self.locals.truncate(self.locals.len() - N);
        (names, body)
    }

    /// A function that recurs on a list, or counts down, or does neither.
    fn helper(&mut self, may_raise: bool) -> String {
        self.may_raise = may_raise;
        let (name, result) = (format!("h{}", self.helpers.len()), self.pick(COMPARABLE));
        let params = [self.pick(&[LIST, "Int"]), self.pick(COMPARABLE)];
        let counts = may_raise && params[0] == "Int";
        let [first, second] = params.map(|ty| self.bind(ty));
        let (base, next) = (self.term(result, 2), self.term(params[1], 1));
        let ([item, inner], step) = self.under(["Int", result], result, 2);
        let recur = |on| format!("(let ({inner} {result} ({name} {on} {next})) {step})");
        let body = if params[0] == LIST {
            format!("(match {first} ((Nil) {base}) ((Cons {item} rest) {}))", recur("rest"))
        } else if counts {
            format!("(if (<= {first} 0) {base} (let ({item} Int (- {first} 1)) {}))", recur(&item))
        } else {
            base
        };
        let binders = format!("({first} {}) ({second} {})", params[0], params[1]);
        let text = format!("\n(defn {name} [] [{binders}] {result} {body})");
        self.locals.clear();
        self.helpers.push(Helper { name, params, result, counts, may_raise });
        text
    }

    fn literal(&mut self, ty: Type) -> String {
        let choices: &[&str] = match ty {
            "Int" => &["0", "0", "1", "-1", "2", "-3", "7", "-7", "256", "-18446744073709551617"],
            "Bool" => &["true", "false"],
            "Rat" => &["0/1", "1/3", "-7/2", "5/1"],
            "Float" => &["0f", "-0f", "0.1f", "-2.5f", "1e308f", "5e-324f", "inff", "nanf"],
            LIST => &["(Nil [Int])", "(list 0)", "(list 255 3)", "(list 2 -5)", "(list 256)"],
            EITHER => {
                &["(Neither [Rat Bool])", "(Left [Rat Bool] -1/2)", "(Right [Rat Bool] true)"]
            }
            RECORD => &["{n -5 x 0.75f}", "{n 0 x -inff}"],
            ARROW => &["(affine 1 2)", "(fn [(k Int)] (% k 3))"],
            _ => &["(Box 4 (affine 0 1))"],
        };
        self.pick(choices).to_owned()
    }

    fn leaf(&mut self, ty: Type) -> String {
        let locals = self.locals.iter().filter(|local| local.1 == ty);
        let mut choices: Vec<String> = locals.flat_map(|local| vec![local.0.clone(); 3]).collect();
        choices.push(self.literal(ty));
        self.pick(&choices)
    }

    fn term(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.below(14) {
            0 => self.form(&["if"], &["Bool", ty, ty], depth),
            1 => {
                let bound = self.pick(&["Int", "Rat", "Float", "Bool", LIST, ARROW, "Box"]);
                let value = self.term(bound, depth);
                let ([name], body) = self.under([bound], ty, depth);
                format!("(let ({name} {bound} {value}) {body})")
            }
            2 => {
                let (list, nil) = (self.term(LIST, depth), self.term(ty, depth));
                let ([head, tail], cons) = self.under(["Int", LIST], ty, depth);
                format!("(match {list} ((Nil) {nil}) ((Cons {head} {tail}) {cons}))")
            }
            3 => {
                let (either, neither) = (self.term(EITHER, depth), self.leaf(ty));
                let ([a], left) = self.under(["Rat"], ty, depth);
                let ([b], right) = self.under(["Bool"], ty, depth);
                let arms = format!("((Left {a}) {left}) ((Right {b}) {right})");
                format!("(match {either} ((Neither) {neither}) {arms})")
            }
            4 => {
                let boxed = self.term("Box", depth);
                let ([n, f], body) = self.under(["Int", ARROW], ty, depth);
                format!("(match {boxed} ((Box {n} {f}) {body}))")
            }
            5 | 6 if !self.helpers.is_empty() => self.call(ty, depth),
            _ => self.operation(ty, depth),
        }
    }

    fn call(&mut self, ty: Type, depth: u32) -> String {
        let index = self.below(self.helpers.len());
        let index = if self.helpers[index].may_raise && !self.may_raise { 0 } else { index };
        let Helper { ref name, params, result, counts, .. } = self.helpers[index];
        let (name, [first, second]) = (name.clone(), params.map(|ty| self.term(ty, depth)));
        let first = if counts { format!("(% {first} 3)") } else { first };
        let call = format!("({name} {first} {second})");
        if result == ty {
            return call;
        }
        let ([value], body) = self.under([result], ty, depth);
        format!("(let ({value} {result} {call}) {body})")
    }

    /// One of `heads`, applied to terms of these types.
    fn form(&mut self, heads: &[&str], operands: &[Type], depth: u32) -> String {
        let operands: Vec<String> = operands.iter().map(|ty| self.term(ty, depth)).collect();
        format!("({} {})", self.pick(heads), operands.join(" "))
    }

    fn operation(&mut self, ty: Type, depth: u32) -> String {
        let (raising, opaque) = (self.may_raise, !self.exact);
        let (number, any) = (self.pick(&["Int", "Rat", "Float"]), self.pick(COMPARABLE));
        match (ty, self.below(8)) {
            ("Int", 0 | 1) if raising => self.form(&["/", "%"], &[ty, ty], depth),
            ("Int", 2) if raising && opaque => self.form(&["floor"], &["Float"], depth),
            ("Int", 2) => self.form(&["floor"], &["Rat"], depth),
            ("Int", 3 | 4) => self.form(&[""], &[ARROW, ty], depth),
            ("Int", 5) => format!("(. {} n)", self.term(RECORD, depth)),
            ("Rat", 0 | 1) if raising => self.form(&["/"], &[ty, ty], depth),
            ("Rat", 2) if raising && opaque => self.form(&["to-rat"], &["Float"], depth),
            ("Rat", 3) => self.form(&["to-rat"], &["Int"], depth),
            ("Float", 0) => self.form(&["/"], &[ty, ty], 0),
            ("Float", 1) if opaque => self.form(&["to-float"], &["Int"], depth),
            ("Float", 2) if opaque => self.form(&["to-float"], &["Rat"], depth),
            ("Float", 3 | 4) => format!("(. {} x)", self.term(RECORD, depth)),
            ("Float", 5 | 6) => self.form(&["+", "-", "*"], &[ty, ty], 0),
            ("Int" | "Rat" | "Float", 7) | ("Float", _) => self.form(&["neg"], &[ty], depth),
            ("Int" | "Rat", _) => self.form(&["+", "-", "*"], &[ty, ty], depth),
            ("Bool", 0) if raising => self.form(&["bytes-eq-ct"], &[LIST, LIST], depth),
            ("Bool", 1) if raising && opaque => self.form(&["same"], &["Box", "Box"], depth),
            ("Bool", 1) => self.form(&["not"], &[ty], depth),
            ("Bool", 2) => self.form(&["and", "or"], &[ty, ty], depth),
            ("Bool", 3) => self.form(&["fp-eq"], &["Float", "Float"], depth),
            ("Bool", 4 | 5) => self.form(&["==", "same"], &[any, any], depth),
            ("Bool", _) => self.form(&["<", "<="], &[number, number], depth),
            (LIST, 0) if raising && opaque => self.form(&["hmac-sha256"], &[LIST, LIST], depth),
            (LIST, 1..4) => self.form(&["map"], &[ARROW, LIST], depth),
            (LIST, _) => self.form(&["Cons"], &["Int", LIST], depth),
            (EITHER, 0..4) => self.form(&["Left [Rat Bool]"], &["Rat"], depth),
            (EITHER, _) => self.form(&["Right [Rat Bool]"], &["Bool"], depth),
            (RECORD, _) => {
                format!("{{n {} x {}}}", self.term("Int", depth), self.term("Float", depth))
            }
            (ARROW, 0 | 1) => self.form(&["affine"], &["Int", "Int"], depth),
            (ARROW, _) => {
                self.may_raise = raising && opaque;
                let ([name], body) = self.under(["Int"], "Int", depth + 1);
                self.may_raise = raising;
                format!("(fn [({name} Int)] {body})")
            }
            _ => self.form(&["Box"], &["Int", ARROW], depth),
        }
    }
}
