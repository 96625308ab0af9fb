//! JUnit, GitHub, Markdown and HTML, given names that look like markup.

use crate::{SHOP, locked};

#[test]
fn names_stay_text_in_every_format() {
    let sandbox = locked(SHOP);
    sandbox.write(
        "a,b:%.oath",
        "(defn <b>&`x` [] [] Int 1\n (prop </testcase> [(::error::x Int)] (== ::error::x <b>&`x`)))",
    );
    let ran = sandbox
        .oath(&["check", "--github", "--junit=out/j.xml", "--markdown=s.md", "--html=p.html"])
        .exits(2);

    let (commands, text) = ran.out.split_once("::stop-commands::").unwrap();
    assert!(
        commands.starts_with("::error file=a%2Cb%3A%25.oath,line=2,title=New refutations%3A "),
        "{commands}"
    );
    assert_eq!(commands.lines().filter(|line| line.trim().starts_with("::error")).count(), 1);
    assert!(text.ends_with(&format!("::{}::\n", text.lines().next().unwrap())));

    let xml = sandbox.read("out/j.xml");
    let document = roxmltree::Document::parse(&xml).unwrap();
    let failure = document.descendants().find(|node| node.has_tag_name("failure")).unwrap();
    let case = failure.parent().unwrap();
    assert_eq!(case.attribute("classname"), Some("<b>&`x`"));
    assert_eq!(case.attribute("name"), Some("</testcase>"));
    assert_eq!(case.parent().unwrap().attribute("tests"), Some("4"));

    let page = sandbox.read("p.html");
    assert!(page.contains("<td>&lt;b&gt;&amp;`x`.&lt;/testcase&gt;</td>") && !page.contains("<b>"));

    assert!(sandbox.read("s.md").contains("- **`` <b>&`x`.</testcase> ``** at `a,b:%.oath:2`"));
}

#[test]
fn a_source_error_is_annotated() {
    let sandbox = locked(SHOP);
    sandbox.edit("shop.oath", "(+ k k)", "(+ k q)");
    sandbox.oath(&["check", "--github"]).exits(1).complains("::error file=shop.oath,line=6,");
}
