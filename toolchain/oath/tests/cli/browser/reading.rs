//! Finding one's way in the report: the address, the history, copying, and a narrow window.

use serde_json::json;

use super::{Chromium, assert_is_quiet};
use crate::{functions, report::reported, sandbox::Sandbox, story::SHOP};

fn open(sandbox: &Sandbox) -> Chromium {
    Chromium::open(sandbox, &sandbox.path("oath-report.html"))
}

/// The view, the address and the title all name `property`.
#[track_caller]
fn is_at(browser: &mut Chromium, property: &str) {
    browser.until(&format!("location.hash.split('?')[0] == '#properties/{property}'"));
    assert_eq!(browser.eval("document.querySelector('#detail h2').checkVisibility()"), true);
    assert_eq!(browser.eval("document.querySelector('#detail h2').innerText"), property);
    assert_eq!(browser.eval("document.title"), format!("{property} · Properties · oath report"));
}

fn focused(browser: &mut Chromium) -> String {
    browser.eval("document.activeElement.textContent").as_str().unwrap().to_owned()
}

#[test]
fn the_view_and_the_address_agree_at_every_step() {
    let long = "a-property-with-a-name-that-is-longer-than-a-box-is-wide";
    let more = format!(
        "(defn af1 [] [(xs (List Int))] Int (* 3 (size xs))
           (prop grows [(n Int)] (< n (+ n 1)))
           (prop {long} [(xs (List Int))] (<= (size xs) (af1 xs))))"
    );
    let sandbox = reported(&(functions("f", 1, 30) + &more));
    let browser = &mut open(&sandbox);
    is_at(browser, "thrice.grows");

    // An exact name comes before what only holds it.
    browser.press("/");
    browser.write("f1.grows");
    browser.sees("#matches", "2 of");
    browser.press("ArrowDown");
    is_at(browser, "f1.grows");
    browser.press("ArrowDown");
    is_at(browser, "af1.grows");
    browser.press("/");
    browser.write("doubled");
    browser.press("Enter");
    is_at(browser, "doubled.grows");

    // Following a lemma and coming back keeps the scroll position, the focus and what was unfolded.
    browser.call("Emulation.setDeviceMetricsOverride", window(1280, 300));
    browser.click(".attempt summary");
    browser.until("document.querySelector('.attempt[open] pre') != null");
    browser.click("#detail .tree a");
    is_at(browser, "size.non-negative");
    browser.eval("history.back()");
    is_at(browser, "doubled.grows");
    assert_eq!(focused(browser), "size.non-negative");
    assert_eq!(browser.count(".attempt[open]"), 1);
    let scrolled = browser.eval("document.querySelector('#detail').scrollTop");
    assert_ne!(scrolled, 0);
    browser.press("Enter");
    is_at(browser, "size.non-negative");
    browser.eval("history.back()");
    is_at(browser, "doubled.grows");
    assert_eq!(browser.eval("document.querySelector('#detail').scrollTop"), scrolled);

    // Esc goes to the table from anywhere, and Back undoes it.
    browser.press("Escape");
    assert_eq!(focused(browser), "doubled.grows");
    is_at(browser, "doubled.grows");
    browser.click("#to-timeline");
    browser.until("document.title.includes('Timeline') && location.hash.startsWith('#timeline')");
    browser.press("Escape");
    is_at(browser, "doubled.grows");
    browser.eval("history.back()");
    browser.until("document.querySelector('#view-timeline').checkVisibility()");
    assert_eq!(browser.eval("location.hash"), "#timeline/doubled.grows?search=doubled");

    browser.eval("location.hash = '#properties/no.such'");
    browser.sees("#detail [role=alert]", "no property called no.such");
    assert_eq!(browser.count("#rows [aria-current]"), 0);

    browser.eval(&format!("location.hash = '#properties/af1.{long}'"));
    is_at(browser, &format!("af1.{long}"));
    browser.click("#to-graph");
    browser.until("document.title.includes('Lemma graph')");
    let node = "[...document.activeElement.querySelectorAll('text')]";
    assert_eq!(
        browser.eval(&format!("{node}.map(it => it.textContent).join('')")),
        format!("af1.{long}")
    );
    let fits = "it.getBoundingClientRect().right <= it.parentNode.querySelector('rect').getBoundingClientRect().right";
    assert_eq!(browser.eval(&format!("{node}.every(it => {fits})")), true);
    assert_is_quiet(browser);
}

fn window(width: u32, height: u32) -> serde_json::Value {
    json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false})
}

#[test]
fn an_open_property_shows_its_goals_and_everything_to_paste_can_be_copied() {
    let vacuous = "(defn idle [] [] Int 0 (prop never [(n Int)] (if (< n n) (< n 0) true)))";
    let sandbox = reported(&[SHOP.split_once('\n').unwrap().1, vacuous].concat());
    let browser = &mut open(&sandbox);
    browser.click("[aria-label='Copy the command']");
    browser.sees("[aria-label='Copy the command']", "Copied");
    let command = browser.paste().replacen("oath", crate::sandbox::OATH, 1);
    assert_eq!(
        sandbox.command("sh", &["-c", &command]).output().unwrap().stdout,
        b"false : Bool\n"
    );

    browser.eval("location.hash = '#properties/idle.never'");
    browser.sees("#detail .vacuous", "vacuous");
    browser.sees("#rows [aria-current]", "vacuous");

    browser.eval("location.hash = '#properties/day.stocked'");
    browser.sees(".goals .failing", "the branch that fails");
    browser.sees(".goals .failing", "induction on orders");
    browser.sees(".branch", "Nothing known rules them out");
    // What the tests were about stands with the property, well above any lemma.
    let text = browser.eval("document.querySelector('#detail').innerText");
    let before_branch = text.as_str().unwrap().split_once("The branch that fails").unwrap().0;
    assert!(before_branch.contains("No counterexample to the property in"), "{text}");

    browser.eval("document.querySelector(`[aria-label='Copy the lemma']`).focus()");
    browser.press("Enter");
    browser.sees("[aria-label='Copy the lemma']", "Copied");
    assert!(browser.paste().contains("(lemma day-stocked-1 [] ["));
    browser.click(".attempt summary");
    browser.sees(".attempt[open]", "(check-sat)");
    browser.click("[aria-label='Copy the transcript']");
    browser.sees("[aria-label='Copy the transcript']", "Copied");
    assert!(browser.paste().contains("(check-sat)"));

    browser.call("Emulation.setDeviceMetricsOverride", window(400, 700));
    for view in ["properties", "graph", "timeline"] {
        browser.click(&format!("#to-{view}"));
        browser.until(&format!("document.querySelector('#view-{view}').checkVisibility()"));
        let parts =
            "[...document.querySelectorAll('nav a, button, input, td, h2, p, pre, summary')]";
        let outside = format!("{parts}.filter(it => it.getBoundingClientRect().right > 400)");
        assert_eq!(
            browser.eval(&format!("{outside}.map(it => it.outerHTML)")),
            json!([]),
            "{view}"
        );
        assert_eq!(browser.eval("document.scrollingElement.scrollWidth <= 400"), true);
    }
    assert_is_quiet(browser);
}

#[test]
fn the_timeline_is_that_of_the_run_that_did_the_work() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", SHOP.to_owned() + &functions("f", 0, 3));
    let first = sandbox.oath(&["prove", "a.oath", "--effort=quick", "-j1"]).exits(0).out;
    sandbox.oath(&["prove", "a.oath", "--effort=quick"]).exits(0).prints(" 0 solver calls");
    sandbox.oath(&["report", "--effort=quick"]).exits(0);
    let browser = &mut open(&sandbox);
    browser.click("#to-timeline");
    browser.sees("#view-timeline tbody tr", "day.stocked");

    // Both are one measurement, written in two ways.
    let printed = first.rsplit_once("verdict (").unwrap().1.split_once(" s,").unwrap().0;
    assert_eq!(format!("{:.1}", browser.eval("run.length / 1e6").as_f64().unwrap()), printed);
    assert_eq!(
        browser.eval("document.querySelector('#total').innerText == duration(run.length)"),
        true
    );
    assert_eq!(
        browser.eval("run.turns.every(([, start, length]) => start + length <= run.length)"),
        true
    );
    assert_is_quiet(browser);
}
