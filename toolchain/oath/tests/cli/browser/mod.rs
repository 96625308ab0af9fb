//! The report in a real browser.

mod chromium;
mod reading;

use serde_json::json;

use crate::{functions, report::reported};
use chromium::Chromium;

#[test]
fn a_reader_searches_opens_a_goal_and_follows_a_lemma() {
    let sandbox = reported(&functions("f", 0, 210));
    let mut browser = Chromium::open(&sandbox, &sandbox.path("oath-report.html"));
    browser.sees("#counts", "proven 212");
    browser.sees("#detail", "(thrice n) gives");
    assert_eq!(browser.count("#rows tr"), 200);
    browser.click("#more");
    assert_eq!(browser.count("#rows tr"), 215);

    // By keyboard alone, from the search to the lemma that the proof uses.
    browser.press("/");
    browser.write("DOUBLED");
    browser.sees("#matches", "1 of 215");
    browser.press("ArrowDown");
    browser.sees("#detail h2", "doubled.grows");
    browser.press("Enter");
    browser.until("document.activeElement.id == 'detail'");
    browser.press("Tab");
    browser.press("Enter");
    browser.sees("#detail h2", "size.non-negative");
    browser.click(".attempt summary");
    browser.sees(".attempt[open]", "(check-sat)");
    browser.sees(".attempt[open]", "definition of size");

    browser.click("#to-graph");
    browser.until("document.querySelectorAll('#view-graph .edge').length > 0");
    browser.click("#view-graph [href$='doubled.grows'] rect");
    browser.sees("#detail h2", "doubled.grows");

    browser.press("/");
    browser.write("");
    browser.click("#counts [value=no-verdict]");
    browser.sees("#matches", "1 of 215");
    browser.click("#rows a");
    browser.sees("#detail", "division by zero");

    browser.click("#counts [value='']");
    browser.click("#to-timeline");
    browser.sees("#view-timeline", "oath prove");
    assert_ne!(browser.count("#view-timeline .turn"), 0);

    let background = |browser: &mut Chromium, scheme: &str| {
        let features = json!([{"name": "prefers-color-scheme", "value": scheme}]);
        browser.call("Emulation.setEmulatedMedia", json!({"features": features}));
        browser.eval("getComputedStyle(document.body).backgroundColor")
    };
    assert_ne!(background(&mut browser, "light"), background(&mut browser, "dark"));
    assert_is_quiet(&browser);
}

#[test]
fn a_name_that_looks_like_markup_stays_text() {
    const NAME: &str = "<script>alert(1)</script>";
    let sandbox =
        reported("(defn victim [] [(n Int)] Int (+ n 7) (prop p [(n Int)] (< n (victim n))))");
    // Source cannot spell parentheses in a name, but a store from elsewhere can hold them.
    let hash = crate::hash(&sandbox, "victim");
    for file in [
        "codebase/names.json",
        "codebase/notes/sources.jsonl",
        &format!("codebase/meta/{hash}.json"),
    ] {
        sandbox.write(file, sandbox.read(file).replace("victim", NAME));
    }
    sandbox.oath(&["report", "--effort=quick"]).exits(2);
    let mut browser = Chromium::open(&sandbox, &sandbox.path("oath-report.html"));
    browser.press("/");
    browser.write("alert");
    browser.press("Enter");
    browser.sees("#rows", NAME);
    browser.sees("#detail h2", NAME);
    browser.sees("#detail", &format!("(< n ({NAME} n))"));
    browser.click(".attempt summary");
    browser.sees(".attempt[open]", &format!("; goal:   {NAME}.p"));
    assert_eq!(browser.count("script:not([type])"), 1);
    assert_is_quiet(&browser);
}

/// The page threw nothing, logged nothing, and asked for nothing but itself.
fn assert_is_quiet(browser: &Chromium) {
    let events = |method: &'static str| {
        Vec::from_iter(browser.events.iter().filter(move |event| event["method"] == method))
    };
    let troubles = [events("Runtime.exceptionThrown"), events("Log.entryAdded")].concat();
    assert!(troubles.is_empty(), "{troubles:?}");
    assert_eq!(events("Network.requestWillBeSent").len(), 1);
}
