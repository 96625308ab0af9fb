//! How licences combine, and whose word counts.

use oath_kernel::lang::Hash;
use oath_registry::license::{Evaluation, Grant, Terms, evaluate};

use crate::Book;

/// Evaluates artifact 0, called `n0`, over the first `members` artifacts.
fn evaluation(book: &Book, members: u8) -> Evaluation {
    let closure = (0..members).map(|n| Hash([n; 32])).collect();
    evaluate(&book.ledger(), ("n0", Hash([0; 32])), &closure, |hash| (hash.short(), None)).unwrap()
}

fn letters(terms: Terms) -> String {
    let Terms {
        commercial_use,
        redistribution,
        modification,
        patent_grant,
        share_alike_obligation,
    } = terms;
    let grants =
        [commercial_use, redistribution, modification, patent_grant, share_alike_obligation];
    grants
        .map(|grant| match grant {
            Grant::No => 'N',
            Grant::Unstated => 'U',
            Grant::Yes => 'Y',
        })
        .iter()
        .collect()
}

#[test]
fn permissions_take_the_least_and_share_alike_the_most() {
    let table: [(&[&str], &str); 10] = [
        (&[], "UUUUU"),
        (&["Apache-2.0"], "YYYYN"),
        (&["Apache-2.0", "MIT"], "YYYUN"),
        (&["Apache-2.0", "MPL-2.0"], "YYYYY"),
        (&["Apache-2.0", ""], "UUUUU"),
        (&["", "GPL-2.0-only"], "UUUUY"),
        (&["CC-BY-NC-4.0", ""], "NUUUU"),
        (&["MIT OR Apache-2.0"], "UUUUU"),
        (&["mit"], "UUUUU"),
        (&["MIT "], "UUUUU"),
    ];
    for (licenses, expected) in table {
        let mut book = Book::default();
        for (license, n) in licenses.iter().zip(0..) {
            book.publish(1, &format!("n{n}"), n, Some(*license).filter(|text| !text.is_empty()));
        }
        assert_eq!(
            letters(evaluation(&book, licenses.len() as u8).terms),
            expected,
            "{licenses:?}"
        );
    }
}

#[test]
fn only_its_first_publisher_relicenses_a_dependency() {
    let mut book = Book::default();
    book.publish(1, "n0", 0, Some("MIT"));
    book.publish(2, "n1", 1, Some("GPL-3.0-only"));
    let before = evaluation(&book, 2).evaluation_digest;
    book.publish(3, "copy", 1, Some("MIT"));
    book.publish(3, "outside", 2, Some("CC-BY-NC-4.0"));
    book.publish(2, "n1", 1, Some("ISC")).status = "blocked".into();
    assert_eq!(evaluation(&book, 2).evaluation_digest, before);
    book.publish(2, "n1", 1, Some("ISC"));
    assert_eq!(letters(evaluation(&book, 2).terms), "YYYUN");
}

#[test]
fn the_digest_is_that_of_the_lines_in_the_format() {
    let mut book = Book::default();
    let entry = Hash::of(book.publish(1, "n0", 0, Some("MIT")).encode().as_bytes());
    let (model, [subject, other]) =
        (Hash::of(include_bytes!("../../src/license-model.json")), [0, 1].map(|n| Hash([n; 32])));
    let lines = format!(
        "oath-license-eval/1\nengine=oath-license/1\nmodel=spdx-lattice/1\nmodel-digest={model}\n\
         policy=composition\nsubject={subject}\n\
         input-artifact={subject}\ninput-publication={entry}\ninput-license=MIT\n\
         input-artifact={other}\ninput-publication=-\ninput-license=-\n"
    );
    assert_eq!(evaluation(&book, 2).evaluation_digest, Hash::of(lines.as_bytes()).to_string());
}
