//! Drives a headless Chromium over its DevTools pipe, with real key and mouse events.

use std::{
    io::{BufRead, BufReader, Write},
    os::unix::fs::MetadataExt,
    path::Path,
    process::{Child, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Only so that a failure ends.
const PATIENCE: Duration = Duration::from_secs(60);
const FLAGS: &str = "--headless --remote-debugging-pipe --user-data-dir=profile --disable-gpu \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update \
    --disable-sync --disable-dev-shm-usage --window-size=1280,800";

pub struct Chromium {
    child: Child,
    messages: Receiver<Value>,
    session: Option<String>,
    calls: u64,
    /// Everything that the browser said unasked.
    pub events: Vec<Value>,
}

impl Chromium {
    pub fn open(sandbox: &Sandbox, page: &Path) -> Self {
        let program = std::env::var("CHROMIUM").unwrap_or_else(|_| "chromium".to_owned());
        // Chromium refuses to start as root with its own sandbox.
        let as_root = if page.metadata().unwrap().uid() == 0 { "--no-sandbox" } else { "" };
        let script =
            format!("exec \"$0\" {FLAGS} {as_root} 3<&0 4>&1 </dev/null >browser.log 2>&1");
        let mut command = sandbox.command("sh", &["-c", &script, &program]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (reader, (sender, messages)) =
            (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            let mut messages = reader.split(0).map_while(Result::ok);
            messages.try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let mut browser = Self { child, messages, session: None, calls: 0, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": target["targetId"], "flatten": true});
        let attached = browser.call("Target.attachToTarget", attach);
        browser.session = attached["sessionId"].as_str().map(str::to_owned);
        for domain in ["Page", "Runtime", "Network", "Log"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser.until("location.protocol == 'file:' && document.readyState == 'complete'");
        browser
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": params});
        self.session.iter().for_each(|session| call["sessionId"] = json!(session));
        let needed = "this test needs `chromium` on PATH, or its path in CHROMIUM";
        let stdin = self.child.stdin.as_mut().unwrap();
        stdin.write_all(format!("{call}\0").as_bytes()).expect(needed);
        loop {
            let message = self.messages.recv_timeout(PATIENCE).expect(needed);
            assert_ne!(message["method"], "Page.javascriptDialogOpening", "a name ran as a script");
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].clone();
            }
            self.events.push(message);
        }
    }

    pub fn eval(&mut self, expression: &str) -> Value {
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let result = self.call("Runtime.evaluate", params);
        assert!(result["exceptionDetails"].is_null(), "{expression}: {result}");
        result["result"]["value"].clone()
    }

    #[track_caller]
    pub fn until(&mut self, condition: &str) {
        let started = Instant::now();
        while self.eval(condition) != true {
            assert!(started.elapsed() < PATIENCE, "never true: {condition}");
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits until the element shows `text`.
    #[track_caller]
    pub fn sees(&mut self, selector: &str, text: &str) {
        let (selector, text) = (json!(selector), json!(text));
        self.until(&format!("document.querySelector({selector})?.innerText.includes({text})"));
    }

    pub fn count(&mut self, selector: &str) -> Value {
        self.eval(&format!("document.querySelectorAll({}).length", json!(selector)))
    }

    pub fn click(&mut self, selector: &str) {
        let at = self.eval(&format!(
            "{{ const it = document.querySelector({}); it.scrollIntoView({{block: 'center'}});
                const box = it.getClientRects()[0]; [box.x + box.width / 2, box.y + box.height / 2] }}",
            json!(selector)
        ));
        for kind in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event);
        }
    }

    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Enter" => (13, "\r"),
            "Tab" => (9, ""),
            _ => (0, if key.len() == 1 { key } else { "" }),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// What the clipboard holds.
    pub fn paste(&mut self) -> String {
        self.call(
            "Browser.grantPermissions",
            json!({"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}),
        );
        self.eval("navigator.clipboard.readText()").as_str().unwrap().to_owned()
    }

    /// Replaces what is in the field that has the focus.
    pub fn write(&mut self, text: &str) {
        self.eval("document.activeElement.select()");
        self.call("Input.insertText", json!({"text": text}));
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}
