//! The adapter of `examples/loop`, against a mock endpoint on loopback.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use crate::{
    CAPPED_SHARE, Ran, SHOP, outcomes, project,
    sandbox::{OATH, Sandbox, workspace},
};

/// Gives each of `answers`, a status and a body, to one request. The head and the body of each
/// request arrive on the channel.
fn mock(answers: Vec<(u16, String)>) -> (String, Receiver<(String, Value)>) {
    let (listener, (sender, requests)) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let url = format!("http://{}/v1/", listener.local_addr().unwrap());
    thread::spawn(move || {
        for ((status, answer), stream) in answers.into_iter().zip(listener.incoming()) {
            let (mut stream, mut head) = (BufReader::new(stream.unwrap()), String::new());
            while stream.read_line(&mut head).unwrap() > 2 {}
            let length = head.lines().find_map(|line| line.strip_prefix("Content-Length: "));
            let mut body = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            sender.send((head, serde_json::from_slice(&body).unwrap())).unwrap();
            let length = answer.len();
            write!(
                stream.get_mut(),
                "HTTP/1.0 {status} X\r\nContent-Length: {length}\r\n\r\n{answer}"
            )
            .unwrap();
        }
    });
    (url, requests)
}

/// Runs the loop with these settings and no others, so that no proxy or real endpoint is reached.
fn run(sandbox: &Sandbox, rounds: &str, settings: &[(&str, &str)]) -> Ran {
    std::fs::copy(workspace().join("examples/loop/openai_author.py"), sandbox.path("author.py"))
        .unwrap();
    let args = ["loop", "fee", "--with", "python3 author.py", "--json", "--rounds", rounds];
    let mut oath = sandbox.command(OATH, &args);
    oath.env_remove("OPENAI_BASE_URL").env_remove("OPENAI_MODEL").env_remove("OPENAI_API_KEY");
    oath.env("no_proxy", "*").envs(settings.iter().copied()).output().unwrap().into()
}

#[test]
fn a_model_behind_an_endpoint_mends_the_code() {
    let says = |content: &str, finish: &str| {
        let choice = json!({"message": {"content": content}, "finish_reason": finish});
        (200, json!({"choices": [choice]}).to_string())
    };
    let (url, requests) = mock(vec![
        (429, "slow down".to_owned()),
        (200, "<html>".to_owned()),
        says("(defn", "length"),
        says(&format!("Voilà:\n```lisp\n{CAPPED_SHARE}\n```\nThat caps it."), "stop"),
    ]);
    let settings =
        [("OPENAI_BASE_URL", &*url), ("OPENAI_MODEL", "m"), ("OPENAI_API_KEY", "test-key")];
    let ran = run(&project(&[("main.oath", SHOP)]), "4", &settings).exits(0);
    assert_eq!(outcomes(&ran), ["failed", "failed", "failed", "taken"]);
    let ran = ran.prints("answered 429: slow down").prints("gave no answer").prints("cut short");
    assert!(!ran.out.contains("test-key"));

    let (head, body) = requests.try_iter().last().unwrap();
    assert!(head.starts_with("POST /v1/chat/completions "), "{head}");
    assert!(head.contains("Authorization: Bearer test-key"), "{head}");
    let content = |at: usize| body["messages"][at]["content"].as_str().unwrap();
    assert!(content(0).starts_with("You write Oath"));
    let task: Value = serde_json::from_str(content(1)).unwrap();
    assert_eq!((&body["model"], &task["source"][0]["text"]), (&json!("m"), &json!(SHOP)));
}

#[test]
fn there_is_no_default_endpoint() {
    let ran = run(&project(&[("main.oath", SHOP)]), "1", &[("OPENAI_MODEL", "m")]).exits(2);
    assert_eq!(ran.column("rounds", "stderr"), ["set OPENAI_BASE_URL; it has no default"]);
}
