use oath_kernel::lang::{Def, MAX_NESTING};

use crate::{Program, deep};

fn nested(open: &str, middle: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), middle.to_owned(), close.repeat(depth)].concat()
}

#[test]
fn a_list_of_100_000_items_works_end_to_end() {
    deep(|| {
        let items: String = (0..100_000).map(|n| format!(" {n}")).collect();
        let mut program = Program::new(&format!("(defn big [] [] (List Int) (list{items}))"));
        let hash = program.hash("big");
        assert_eq!(Def::decode(&program.env.get(&hash).unwrap().encode()).unwrap().hash(), hash);
        program.assert_reads_back(hash);
        assert_eq!(program.eval("(length big)"), "100000 : Int");
        assert_eq!(program.eval(&format!("(== big (list{items}))")), "true : Bool");
        assert!(program.eval("big").contains("(Cons 99999 Nil)"));
    });
}

#[test]
fn every_construct_nests_to_the_limit() {
    deep(|| {
        for (open, close, levels) in [
            ("(id ", ")", 1),
            ("(let (x Int 1) (if true 1 (+ x ", ")))", 3),
            ("(match (Pair 1 2) ((Pair a b) ", "))", 2),
            ("(. {a ((fn [(x Int)] ", ") 1)} a)", 4),
        ] {
            let body = nested(open, "1", close, (MAX_NESTING - 5) / levels);
            let mut program = Program::new(&format!("(defn f [] [] Int {body})"));
            program.assert_reads_back(program.hash("f"));
        }
        let open_list = nested("(Cons 1 ", "xs", ")", MAX_NESTING - 5);
        let mut program =
            Program::new(&format!("(defn f [] [(xs (List Int))] (List Int) {open_list})"));
        program.assert_reads_back(program.hash("f"));
    });
}

#[test]
fn the_longest_literal_raises_the_depth_limit_within_the_stack() {
    deep(|| {
        let program = Program::new("(defn spin [] [(s Str)] Int (id (spin s)))");
        let text = format!("(spin \"{}\")", "a".repeat(MAX_NESTING - 5));
        let (term, _) = oath_syntax::expression(&text, &program.env, &program.names).unwrap();
        let outcome = oath_kernel::lang::eval(&program.env, &term, None, &[], u64::MAX);
        assert_eq!(outcome.err(), Some(oath_kernel::lang::EvalError::TooDeep));
    });
}

#[test]
fn what_passes_a_limit_is_refused_with_a_short_message() {
    deep(|| {
        let constant = |body: String| {
            format!(
                "(defn dup [a] [(x a)] (Pair a a) (Pair x x)) (defn f [] [] Int (length (list {body})))"
            )
        };
        let aliases: String =
            (0..60).map(|n| format!("(type T{} (Pair T{n} T{n}))", n + 1)).collect();
        for (source, limit) in [
            ("(".repeat(1_000_000), "nested deeper"),
            (nested("[", "", "]", 1_000_000), "nested deeper"),
            (constant("1 ".repeat(MAX_NESTING)), "nested deeper"),
            (constant(format!("\"{}\"", "a".repeat(1_000_000))), "nested deeper"),
            (constant(format!("(id {})", "id ".repeat(1_000_000))), "nested deeper"),
            (constant(nested("(dup ", "1", ")", 60)), "too large"),
            (constant(nested("(list ", "1", ")", 100_000)), "too large"),
            (constant(nested("{a ", "1", "}", 100_000)), "too large"),
            (format!("(type T {})", nested("(List ", "Int", ")", 200_000)), "too large"),
            (format!("(type T0 Int) {aliases}"), "too large"),
            (constant("1".repeat(1_000_000)), "100000 digits"),
            (constant("1e999999999".into()), "100000 bits"),
        ] {
            let error = Program::new("").load(&source).unwrap_err().to_string();
            assert!(error.contains(limit) && error.len() < 600, "{error}");
        }
    });
}

#[test]
fn a_value_with_exponentially_many_parts_is_cut_short() {
    let program = Program::new("(data T [] (Leaf-with-a-long-name) (Node T T))");
    let doubled = nested("(let (t T (Node t t)) ", "t", ")", 60);
    assert!(
        program.eval(&format!("(let (t T Leaf-with-a-long-name) {doubled})")).ends_with("… : T")
    );
}
