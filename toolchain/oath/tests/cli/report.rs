//! `oath report`, as a file.

use serde_json::Value;

use crate::{WRONG, sandbox::Sandbox};

/// The last property follows from the one before, which stands under an opaque call.
const PROGRAM: &str = "\
(data List [a] (Nil) (Cons a (List a)))
(defn size [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x rest) (+ 1 (size rest))))
  (prop non-negative [(xs (List Int))] (<= 0 (size xs))))
(defn doubled [] [(xs (List Int))] Int (* 2 (size xs))
  (prop grows [(xs (List Int))] (<= (size xs) (doubled xs))))
(defn </script><!--x [] [(n Int)] Int (/ n n) (prop one [(n Int)] (== (</script><!--x n) 1)))
(defn thrice [] [(n Int)] Int (* n 3) (prop grows [(n Int)] (< n (thrice n))))
";

/// A sandbox whose store holds each verdict and `more`, and has been proven and reported.
pub fn reported(more: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", [PROGRAM, WRONG, more].concat());
    sandbox.oath(&["prove", "a.oath", "--effort=quick"]).exits(2);
    sandbox.oath(&["report", "--effort=quick"]).exits(2).prints("2 refuted");
    sandbox
}

fn embedded(page: &str, id: &str) -> Value {
    let (_, rest) = page.split_once(&format!("id=\"{id}\">")).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn the_page_holds_the_rows_of_why_and_the_last_run() {
    let sandbox = reported("");
    let page = sandbox.read("oath-report.html");
    assert!(!page.contains("<!--"));
    let why = sandbox.oath(&["why", "--all", "--effort=quick", "--json"]).exits(2).json();
    let unmeasured = |mut rows: Value| {
        for row in rows.as_array_mut().unwrap() {
            for attempt in row["attempts"].as_array_mut().unwrap() {
                (attempt["seconds"], attempt["instances"]) = (Value::Null, Value::Null);
            }
        }
        // The page lays its terms out.
        rows.to_string().replace("\\n", " ").split_whitespace().collect::<String>()
    };
    assert_eq!(unmeasured(embedded(&page, "why-0")), unmeasured(why["properties"].clone()));
    assert_eq!(embedded(&page, "index")["run"]["command"], "oath prove");

    let args = ["report", "-o", "out/new.html", "--effort=quick", "--no-cache", "--json"];
    assert_eq!(sandbox.oath(&args).exits(2).json()["proven"], 2);
    assert_eq!(embedded(&sandbox.read("out/new.html"), "index")["run"]["command"], "oath report");
    sandbox
        .oath(&["report", "-o", "a.oath/x.html", "--effort=quick"])
        .exits(1)
        .complains("cannot write");
    sandbox.oath(&["report", "--store=absent"]).exits(1).complains("there is no store");
}
