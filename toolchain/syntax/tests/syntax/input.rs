//! Files as editors save them.

use oath_kernel::lang::Hash;
use oath_syntax::{Diagnostic, Elaborator, Source};

use crate::Program;

const CLEAN: &str =
    "; Größe\n(defn größe [] [] Str\n  \"two\nlines😀\") ; done\n(defn g [] [] Str größe)\n";

fn read(bytes: impl AsRef<[u8]>) -> Result<Vec<Hash>, Diagnostic> {
    let (mut program, mut elaborator) = (Program::new(""), Elaborator::new());
    let forms = Source::new("größe.oath", bytes)?.forms()?;
    let mut admit = |form| elaborator.admit(form, &mut program.env, &mut program.names);
    forms.iter().map(|form| Ok(admit(form)?.unwrap().0)).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

#[test]
fn saving_differently_changes_no_hash() {
    let marked = format!("\u{FEFF}{}", CLEAN.replace('\n', "\r\n"));
    for bytes in [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        marked.into(),
        CLEAN.replace('\n', "\r").into(),
        CLEAN.trim_end().into(),
        CLEAN.replace(' ', "\u{A0}").into(),
        CLEAN.replace(' ', "\t").into(),
        CLEAN.replace("(defn g ", "\u{FEFF}(defn g ").into(),
    ] {
        assert_eq!(read(&bytes).unwrap(), read(CLEAN).unwrap(), "{bytes:?}");
    }
}

#[test]
fn what_cannot_be_read_safely_is_named_and_placed() {
    let cases: [(Vec<u8>, _, _); 11] = [
        (b"".into(), (1, 1), "holds no definitions"),
        (b"; only this\r\n".into(), (1, 1), "holds no definitions"),
        (b"\r\n; Gr\xF6\xDFe".into(), (2, 5), "byte 0xF6 is not UTF-8"),
        (utf16("(defn f)", u16::to_le_bytes), (1, 2), "UTF-16"),
        (b"\xFF\xFE;\0\0\xD8;\0".into(), (1, 2), "UTF-16 text is damaged"),
        (b"\xFF\xFE;\0;".into(), (1, 2), "UTF-16 text is damaged"),
        ("(defn f [] [] Str\r “hi”)".into(), (2, 2), "typographic quote"),
        ("(defn f [] [] Str \"hi”)".into(), (1, 19), "typographic quote"),
        ("(defn\u{A0}f [] [] Str \"a\u{A0}b\")".into(), (1, 19), "non-breaking space"),
        ("(defn f\u{200B} [] [] Int 1)".into(), (1, 8), "U+200B"),
        ("(defn f [] [] Int 1)\n\x1A".into(), (2, 1), "U+001A"),
    ];
    for (bytes, place, cause) in cases {
        let error = read(bytes).unwrap_err();
        assert!(error.message.contains(cause) && error.file == "größe.oath", "{error}");
        assert_eq!((error.line, error.column), place, "{error}");
    }
}

#[test]
fn a_string_keeps_its_own_typography() {
    assert_eq!(Program::new("").eval("\"“\u{A0}\""), "(SCons 8220 (SCons 160 SNil)) : Str");
}

#[test]
fn a_form_knows_its_lines() {
    let source =
        Source::new("f", "\r(defn f [] [] Int 1\r (prop a [] true)\r\r (prop b [] true))").unwrap();
    let form = &source.forms().unwrap()[0];
    assert_eq!((form.name(), form.line(), form.prop_lines()), ("f", 2, vec![3, 5]));
}
