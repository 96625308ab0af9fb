use oath_syntax::{Source, order};

fn ordered(files: &[&str]) -> String {
    let files = files.iter().map(|text| Source::new("file", text).unwrap().forms().unwrap());
    Vec::from_iter(order(files.collect()).iter().map(|form| form.name())).join(" ")
}

#[test]
fn a_file_comes_whole_after_the_files_that_it_needs() {
    let user = "(defn a [] [] Int 1) (defn b [] [] Int (size \"\"))";
    let sizes = "(defn size [] [(s Str)] Int 0) (defn z [] [] Int 0)";
    assert_eq!(ordered(&[user, sizes, "(data Str [] (SNil) (SCons Int Str))"]), "Str size z a b");
}

#[test]
fn files_that_need_each_other_are_interleaved() {
    let files =
        ["(defn b [] [] Int a) (defn d [] [] Int c)", "(defn a [] [] Int 1) (defn c [] [] Int b)"];
    assert_eq!(ordered(&files), "a b c d");
}

#[test]
fn a_file_that_defines_a_name_itself_waits_for_no_other() {
    let files =
        ["(defn f [] [] Int 1) (defn a [] [] Int f)", "(defn f [] [] Int 2) (defn b [] [] Int f)"];
    assert_eq!(ordered(&files), "f a f b");
}

#[test]
fn a_cycle_loses_no_form() {
    assert_eq!(ordered(&["(defn a [] [] Int b)", "(defn b [] [] Int a)"]), "a b");
}

#[test]
fn only_free_names_are_uses() {
    let text = "(defn f [t] [(x t) (g {field T})] Int
                  (let (y U (h [V t] x y)) (match (. y field) ((C z (D w)) (+ (f z w) (list y)))))
                  (prop p [(k Int)] (g k true)))";
    let forms = Source::new("file", text).unwrap().forms().unwrap();
    assert_eq!(
        Vec::from_iter(forms[0].uses()),
        ["C", "Cons", "D", "Nil", "T", "U", "V", "g", "h", "y"]
    );
}
