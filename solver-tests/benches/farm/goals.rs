//! Induction goals about lists, with each function unfolded twice by triggers. Some need a lemma
//! that is not given, so they fail as a search's attempts do.

/// A function's name, second parameter's sort, result sort, and value on `nil` and on `(cons h t)`.
/// The second parameter is `a`, and `@` stands for the copy that a recursive call uses.
const FUNCTIONS: [[&str; 5]; 7] = [
    ["append", "L", "L", "a", "(cons h (append@ t a))"],
    ["length", "", "Int", "0", "(+ 1 (length@ t))"],
    ["count", "Int", "Int", "0", "(+ (ite (= h a) 1 0) (count@ t a))"],
    ["reverse", "", "L", "nil", "(append2 (reverse@ t) (cons h nil))"],
    ["ordered", "", "Bool", "true", "(or (= t nil) (and (<= h (head t)) (ordered@ t)))"],
    ["put", "Int", "L", "(cons a nil)", "(ite (<= a h) (cons a (cons h t)) (cons h (put@ t a)))"],
    ["sort", "", "L", "nil", "(put2 (sort@ t) h)"],
];

/// Claims about a list `X`.
const CLAIMS: [&str; 10] = [
    "(<= 0 (length2 X))",
    "(= (length2 (append2 X y)) (+ (length2 X) (length2 y)))",
    "(= (append2 (append2 X y) y) (append2 X (append2 y y)))",
    "(= (reverse2 (reverse2 X)) X)",
    "(= (length2 (reverse2 X)) (length2 X))",
    "(=> (ordered2 X) (ordered2 (put2 X k)))",
    "(= (count2 (put2 X j) k) (+ (ite (= j k) 1 0) (count2 X k)))",
    "(ordered2 (sort2 X))",
    "(= (count2 (sort2 X) k) (count2 X k))",
    "(=> (ordered2 X) (= (sort2 X) X))",
];

fn axioms([name, sort, result, on_nil, on_cons]: [&str; 5]) -> String {
    let (binder, a) = if sort.is_empty() { ("".into(), "") } else { (format!("(a {sort})"), "a") };
    let mut text: String =
        (0..3).map(|copy| format!("(declare-fun {name}{copy} (L {sort}) {result})\n")).collect();
    for (copy, lower) in [(1, 0), (2, 1)] {
        let call = format!("({name}{copy} x {a})");
        let on_cons = on_cons.replace('@', &lower.to_string());
        text += &format!(
            "(assert (forall ((x L) {binder}) (! (= {call} ({name}{lower} x {a}) \
             (ite ((_ is nil) x) {on_nil} (let ((h (head x)) (t (tail x))) {on_cons}))) \
             :pattern ({call}))))\n"
        );
    }
    text + &format!(
        "(assert (forall ((h Int) (t L) {binder}) (! (= ({name}2 (cons h t) {a}) {}) \
         :pattern (({name}0 (cons h t) {a})))))\n",
        on_cons.replace('@', "2")
    )
}

/// For each claim: the base case, the step, and the claim with no induction.
pub fn goals() -> Vec<String> {
    let cases = |claim: &str| {
        let mut text = String::new();
        for function in FUNCTIONS.into_iter().rev() {
            let call = format!("({}2 ", function[0]);
            if claim.contains(&call) || text.contains(&call) {
                text = axioms(function) + &text;
            }
        }
        let text = format!(
            "(declare-datatypes ((L 0)) (((nil) (cons (head Int) (tail L)))))\n{text}\
             (declare-const h Int) (declare-const t L) (declare-const y L)\n\
             (declare-const j Int) (declare-const k Int)\n"
        );
        let at = |list| claim.replace('X', list);
        [
            format!("{text}(assert (not {}))", at("nil")),
            format!("{text}(assert {}) (assert (not {}))", at("t"), at("(cons h t)")),
            format!("{text}(assert (not {}))", at("t")),
        ]
    };
    CLAIMS.into_iter().flat_map(cases).collect()
}
