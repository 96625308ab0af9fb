use oath_syntax::{Source, as_typed, layout};

const TIDY: &str = r#"; A heading.

(import std/list)
(data Coin [] (Dime) (Quarter)) ; two

; About f.
(defn f [] [(xs (List Int)) (n Int)] Int
  (match xs
    ((Nil) 0) ; none
    ((Cons x rest)
      (if (< x n)
          (f rest (+ n 1000000))
          ; Too large.
          (f rest (- n 1000000)))))

  (prop p [(n Int)]
    (== "a  ; (" ' ')))
"#;

#[test]
fn any_spacing_gives_the_one_layout() {
    let untidy = "; A heading.  \r\n\r\n\r\n( import\tstd/list )\n(data Coin []\n(Dime)\n(Quarter)\n)   ; two
        ; About f.\n(defn f\n[]\n[ (xs (List Int))\n(n Int)] Int (match xs ((Nil)\n0) ; none
        ((Cons x rest) (if (< x n) (f rest (+ n 1000000))\n; Too large.\n(f rest (- n 1000000)))))\n\n
        (prop p [(n Int)] (== \"a  ; (\" ' ')))";
    let untidy = untidy.replace("; two\n", "; two\n\n");
    for text in [&untidy, TIDY] {
        assert_eq!(Source::new("", text).unwrap().formatted().unwrap(), TIDY);
    }
}

#[test]
fn a_term_is_broken_to_the_width() {
    let term = "(== (append (reverse rest) (list 1 2 3)) {count 100 items (reverse others)})";
    assert_eq!(layout(term, 80).unwrap(), term);
    let narrow = [
        "(== (append (reverse rest)",
        "            (list 1 2 3))",
        "    {count 100",
        "     items (reverse others)})",
    ];
    assert_eq!(layout(term, 36).unwrap(), narrow.join("\n"));
    assert!(layout("(a", 80).unwrap_err().message.contains("never closed"));
}

#[test]
fn a_comment_survives_between_any_two_tokens() {
    let spaced = "( defn f [ ] [ ( r { a Int } ) ] Int ( let [ ( x 1 ) ] ( g { a x } ( ) ) ) )";
    let tokens = Vec::from_iter(spaced.split(' '));
    let dense = |text: &str| String::from_iter(text.split_whitespace());
    for (at, comment) in (0..=tokens.len()).flat_map(|at| [(at, " ;c\n"), (at, "\n\n;c\n\n")]) {
        let text = tokens[..at].join(" ") + comment + &tokens[at..].join(" ");
        for width in [0, 20, 100] {
            let once = layout(&text, width).unwrap();
            assert_eq!(dense(&once), dense(&text));
            assert!(once.lines().any(|line| line.ends_with(";c")), "{once}");
            assert_eq!(layout(&once, width).unwrap(), once);
        }
    }
}

#[test]
fn lists_and_strings_are_spelled_as_they_are_typed() {
    for (printed, typed) in [
        ("(Cons (Cons 1 Nil) (Cons Nil Nil))", "(list (list 1) (list))"),
        ("{Nil (SCons 104 (SCons 10 SNil)) b (Some SNil)}", r#"{Nil "h\n" b (Some "")}"#),
        ("(SCons -1 SNil)", "(SCons -1 SNil)"),
        ("(Cons Nil End)", "(Cons (list) End)"),
        ("<fn x. 2*x + 1>", "<fn x. 2*x + 1>"),
    ] {
        assert_eq!(as_typed(printed), typed);
    }
}
