//! What a worker lets through to Z3, which can be told to read and write files.
//!
//! The text is held to an alphabet with no strings, quoted symbols or comments. So it cannot spell
//! a command's end in a way that Z3 and this check would read differently.

use oath_scheduler::workers::excerpt;

use crate::Job;

const COMMANDS: [&str; 6] =
    ["assert", "declare-const", "declare-datatypes", "declare-fun", "declare-sort", "define-fun"];

const ATTRIBUTES: [&str; 4] = [":named", ":pattern", ":qid", ":weight"];

/// The options whose value is a number or a Boolean.
const OPTIONS: [&str; 7] = [
    "auto_config",
    "smt.arith.solver",
    "smt.case_split",
    "smt.mbqi",
    "smt.qi.eager_threshold",
    "smt.qi.lazy_threshold",
    "smt.qi.max_instances",
];

/// Says what is wrong with `job`, if it holds anything that oath would not have sent.
pub fn check(job: &Job) -> Result<(), String> {
    if let Some((name, value)) = job.options.iter().find(|(name, value)| !is_option(name, value)) {
        return Err(format!("the option {}", excerpt(&format!("{name}={value}"))));
    }
    for form in forms(&job.text)? {
        let command = form.strip_prefix('(').and_then(|rest| words(rest).next());
        let opens_twice = form.get(1..).is_some_and(|rest| rest.trim_start().starts_with('('));
        if opens_twice || !command.is_some_and(|command| COMMANDS.contains(&command)) {
            return Err(format!("the command {}", excerpt(form)));
        }
    }
    job.terms.iter().try_for_each(|term| match forms(term)?.len() {
        1 => Ok(()),
        _ => Err(format!("the term {}", excerpt(term))),
    })
}

fn is_option(name: &str, value: &str) -> bool {
    let is_number = !value.is_empty() && value.bytes().all(|b| b.is_ascii_digit() || b == b'.');
    (name, value) == ("tactic.default_tactic", "smt")
        || OPTIONS.contains(&name) && (is_number || matches!(value, "true" | "false"))
}

fn is_separator(c: char) -> bool {
    matches!(c, '(' | ')' | ' ' | '\n')
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(is_separator).filter(|word| !word.is_empty())
}

/// Z3 resumes after a syntax error, so no depth of nesting makes these words harmless.
fn is_forbidden(word: &str) -> bool {
    (word.contains(':') && !ATTRIBUTES.contains(&word))
        || word.contains("include")
        || word.contains("set-")
}

/// The expressions at the top level of `text`.
fn forms(text: &str) -> Result<Vec<&str>, String> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "+-*/=<>._!#:".contains(c);
    if let Some(c) = text.chars().find(|c| !is_allowed(*c) && !is_separator(*c)) {
        return Err(format!("the character {c:?}"));
    }
    if let Some(word) = words(text).find(|word| is_forbidden(word)) {
        return Err(format!("the word {}", excerpt(word)));
    }
    let unbalanced = || "unbalanced parentheses".to_owned();
    let (mut forms, mut depth, mut start) = (Vec::new(), 0_usize, 0);
    for (at, byte) in text.bytes().enumerate() {
        match (byte, depth) {
            (b'(', 0) => {
                forms.extend(words(&text[start..at]));
                (depth, start) = (1, at);
            }
            (b'(', _) => depth += 1,
            (b')', 0) => return Err(unbalanced()),
            (b')', 1) => {
                forms.push(&text[start..=at]);
                (depth, start) = (0, at + 1);
            }
            (b')', _) => depth -= 1,
            _ => {}
        }
    }
    forms.extend(words(&text[start..]));
    if depth == 0 { Ok(forms) } else { Err(unbalanced()) }
}

#[cfg(test)]
mod tests {
    use oath_scheduler::Query;

    use super::*;

    fn job(text: &str) -> Job {
        Job::new(&Query::new(text, 1), 0, &[])
    }

    #[test]
    fn declarations_and_assertions_are_admitted() {
        let text = "(declare-datatypes ((D0 0)) (((D0c0) (D0c1 (D0c1f0 Int)))))\n\
            (declare-fun f0 (D0) Float64) (define-fun oath_tquo ((y0 Int)) Real (/ 1.0 2.0))\n\
            (assert (! (forall ((y D0)) (! (fp.eq (f0 y) (fp #b0 #b1 #b1)) :qid fuel :weight 0 \
            :pattern ((f0 y)))) :named h0))";
        let terms = vec!["x0".into(), "(select x1 (- 1))".into()];
        assert_eq!(check(&Job { terms, ..job(text) }), Ok(()));
    }

    #[test]
    fn other_text_is_refused() {
        for text in [
            "(include \"file\")",
            "(set-option :regular-output-channel file)",
            "(assert (oops (set-option :trace true)))",
            "(assert (oops (1include file)))",
            "(assert true)(check-sat)",
            "(assert true) check-sat",
            "(reset)",
            "((assert true))",
            "()",
            "(assert true))",
            "(assert (not true)",
            "(assert |(|)(exit)(assert |)|)",
            "(assert ;(\n)(exit)(assert ;)\n)",
            "(assert\0true)",
            "(assert é)",
        ] {
            assert!(check(&job(text)).is_err(), "{text}");
        }
    }

    #[test]
    fn other_options_and_terms_are_refused() {
        for (name, value) in [
            ("trace", "true"),
            ("sat.drat.file", "1"),
            ("smt.mbqi", "false) (exit"),
            ("smt.mbqi", ""),
            ("tactic.default_tactic", "(using-params sat :drat.file f)"),
        ] {
            let options = vec![(name.into(), value.into())];
            assert!(check(&Job { options, ..job("") }).is_err(), "{name}={value}");
        }
        for term in ["x0)) (exit) ((x0", "x0 x1", ""] {
            assert!(check(&Job { terms: vec![term.into()], ..job("") }).is_err(), "{term}");
        }
    }
}
