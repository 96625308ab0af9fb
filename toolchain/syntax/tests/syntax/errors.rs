use oath_syntax::{Elaborator, Source, forms_of};

use crate::Program;

/// `@` marks each place that an error must point at, and there may be no other error.
#[track_caller]
fn assert_errors(files: &[&str]) {
    let (mut sources, mut expected) = (Vec::new(), Vec::new());
    for (file, marked) in files.iter().enumerate() {
        sources.push(Source::new(file.to_string(), marked.replace('@', "")).unwrap());
        for (line, text) in marked.lines().enumerate() {
            let columns =
                text.match_indices('@').enumerate().map(|(earlier, (at, _))| at - earlier);
            expected.extend(columns.map(|column| (file.to_string(), line + 1, column + 1)));
        }
    }
    let (Program { mut env, mut names }, mut elaborator) = (Program::new(""), Elaborator::new());
    let forms = forms_of(&sources);
    let (at, first) = (0..forms.len())
        .find_map(|at| Some((at, elaborator.admit(&forms[at], &mut env, &mut names).err()?)))
        .expect("an error");
    let errors = elaborator.every_error(first, &forms[at..], env, names);
    let mut found = Vec::from_iter(errors.iter().map(|it| (it.file.clone(), it.line, it.column)));
    found.sort();
    assert_eq!(found, expected, "{errors}");
}

#[test]
fn each_wrong_term_of_a_form_is_reported() {
    assert_errors(&["(defn f [] [(n Int)] Int (if @n (+ @m 1) (@lenght Nil))
        (prop p [(b @Boool)] true)
        (prop q [(n Int)] (== (f n) @true)))"]);
    assert_errors(&["(data T [] (A @X Int) (B @Y))\n(defn f [] [(a @P) (b @Q)] @R 0)"]);
}

#[test]
fn the_callers_of_a_wrong_body_are_still_checked() {
    assert_errors(&["(defn g [] [] Int (f @true))", "(defn f [] [(n Int)] Int @m)"]);
}

#[test]
fn an_error_that_follows_from_another_is_not_reported() {
    assert_errors(&["(data T [] (A @Missing))
        (defn f [] [(t T)] Int 0)
        (defn g [] [] Int (f (A 1)))
        (defn h [] [] Int (let [(r @nothing)] (+ (. r a) (length r))))"]);
}

#[test]
fn text_that_cannot_be_read_hides_no_other_error() {
    assert_errors(&[
        "@(defn f [] [] Int (+ 1 2)\n(defn g [] [] Int @true)\n(defn h [] [] Int f@]",
        "(defn i [] [] Int (+ f h))\n@(fun j [] [] Int 0)\n(defn k [] [] Bool @g)",
    ]);
}
