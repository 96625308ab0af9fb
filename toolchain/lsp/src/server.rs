//! The loop that hears from the editor and from the provers, and tells the editor what has changed.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use crossbeam::channel::{Sender, at, never, select, unbounded};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use oath_workspace::{
    Error, Result,
    editing::{Draft, resolve},
};
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use crate::{
    document::{Change, Document},
    project::Project,
    prover::{Letter, News, Running},
    requests::{self, View},
};

/// How long typing must pause before a prover starts, and how long verdicts wait for each other.
const PAUSE: Duration = Duration::from_millis(100);

struct Server<'a> {
    editor: &'a Connection,
    store: Option<&'a Path>,
    /// By root.
    projects: BTreeMap<PathBuf, Project>,
    /// The editor's name for each open file, and the version that it last sent.
    open: HashMap<PathBuf, (String, Value)>,
    /// What was last published about each file.
    published: HashMap<PathBuf, Value>,
    post: Sender<Letter>,
    /// How many provers have been started, and how many requests made of the editor.
    runs: u64,
    requests: i32,
    /// When to publish the verdicts that have come, and to start provers.
    due: Option<Instant>,
    refreshes_lenses: bool,
    /// The last thing that went wrong, which is not said twice.
    complaint: String,
}

/// Serves an editor on the standard streams, and says whether it shut the server down in order.
/// `store` is for every project, in place of its own.
pub fn serve(store: Option<&Path>) -> Result<bool> {
    let broken = |error: lsp_server::ProtocolError| Error::Refused(format!("the editor: {error}"));
    let (editor, threads) = Connection::stdio();
    let (id, client) = editor.initialize_start().map_err(broken)?;
    let about = json!({"name": "oath", "version": env!("CARGO_PKG_VERSION")});
    let result = json!({"capabilities": requests::capabilities(), "serverInfo": about});
    editor.initialize_finish(id, result).map_err(broken)?;

    let ((post, letters), (projects, open, published, complaint)) =
        (unbounded(), Default::default());
    let refreshes_lenses =
        client["capabilities"]["workspace"]["codeLens"]["refreshSupport"] == true;
    let (runs, requests, due) = (0, 0, None);
    let mut server = Server {
        editor: &editor,
        store,
        projects,
        open,
        published,
        post,
        runs,
        requests,
        due,
        refreshes_lenses,
        complaint,
    };
    let is_shut_down = loop {
        // Edits that came together are read together.
        let message = editor.receiver.try_recv().ok().or_else(|| {
            server.read();
            loop {
                select! {
                    recv(editor.receiver) -> message => break message.ok(),
                    recv(letters) -> letter => letter.into_iter().for_each(|it| server.hear(it)),
                    recv(server.due.map_or_else(never, at)) -> _ => server.catch_up(),
                }
            }
        });
        match message {
            Some(Message::Request(request)) if request.method == "shutdown" => {
                server.projects.clear();
                // Some editors close the stream without a last word.
                _ = editor.handle_shutdown(&request);
                break true;
            }
            Some(Message::Request(request)) => server.answer(request),
            Some(Message::Notification(note)) if note.method != "exit" => server.note(&note),
            Some(Message::Response(_)) => {}
            _ => break false,
        }
    };
    drop(server);
    drop(editor);
    threads.join().map_err(|error| Error::Refused(format!("the editor: {error}")))?;
    Ok(is_shut_down)
}

/// Text that has no file, such as a new tab's, goes by its address.
fn file_of(params: &Value) -> Option<PathBuf> {
    let uri = params["textDocument"]["uri"].as_str()?;
    let path = Url::parse(uri)
        .ok()
        .filter(|url| url.scheme() == "file")
        .and_then(|it| it.to_file_path().ok());
    Some(path.map_or_else(|| uri.into(), |path| resolve(&path)))
}

impl Server<'_> {
    fn send(&self, message: impl Into<Message>) {
        // If the editor is gone, the loop hears of it next.
        _ = self.editor.sender.send(message.into());
    }

    fn complain(&mut self, trouble: impl ToString) {
        if std::mem::replace(&mut self.complaint, trouble.to_string()) != self.complaint {
            let message = json!({"type": 1, "message": format!("oath: {}", self.complaint)});
            self.send(Notification::new("window/showMessage".into(), message));
        }
    }

    fn uri(&self, file: &Path) -> String {
        let own = || Url::from_file_path(file).map(String::from).unwrap_or_default();
        self.open.get(file).map_or_else(own, |(uri, _)| uri.clone())
    }

    fn note(&mut self, Notification { method, params }: &Notification) {
        let (file, about) = (file_of(params), &params["textDocument"]);
        match (&**method, file) {
            ("textDocument/didOpen", Some(file)) => {
                let [uri, text] =
                    ["uri", "text"].map(|it| about[it].as_str().unwrap_or_default().to_owned());
                self.open.insert(file.clone(), (uri, about["version"].clone()));
                self.regroup(Some((file, Document::new(text))));
            }
            ("textDocument/didChange", Some(file)) => {
                let project = self.projects.values_mut().find(|it| it.open.contains(&file));
                if let Ok(changes) = Vec::<Change>::deserialize(&params["contentChanges"])
                    && let Some((project, (_, version))) = project.zip(self.open.get_mut(&file))
                    && let Some(document) = project.documents.get_mut(&file)
                {
                    document.edit(changes);
                    (project.is_edited, *version) = (true, about["version"].clone());
                }
            }
            ("textDocument/didClose", Some(file)) => {
                self.open.remove(&file);
                self.regroup(None);
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => self.regroup(None),
            _ => {}
        }
    }

    /// Looks at the disk again: for the project of each open file, and for the files that are not open.
    fn regroup(&mut self, new: Option<(PathBuf, Document)>) {
        let mut documents = BTreeMap::new();
        for project in self.projects.values_mut() {
            let open = std::mem::take(&mut project.open);
            documents.extend(open.iter().filter_map(|file| project.documents.remove_entry(file)));
        }
        documents.extend(new);
        documents.retain(|file, _| self.open.contains_key(file));
        let mut drafts: BTreeMap<PathBuf, Draft> = BTreeMap::new();
        for (file, document) in documents {
            let known = drafts.values().find(|draft| draft.texts.contains_key(&file));
            let root = known.map(|draft| draft.root.clone()).unwrap_or_else(|| {
                let around = file.is_absolute().then(|| Draft::around(&file, self.store));
                let around =
                    around.and_then(|draft| draft.map_err(|error| self.complain(error)).ok());
                let draft = around.unwrap_or_else(|| Draft::lone(&file, self.store));
                drafts.entry(draft.root.clone()).or_insert(draft).root.clone()
            });
            let empty = || Project::new(Draft::lone(&file, None));
            let project = self.projects.entry(root).or_insert_with(empty);
            project.open.insert(file.clone());
            project.documents.insert(file, document);
        }
        self.projects.retain(|root, _| drafts.contains_key(root));
        let refreshed = self
            .projects
            .values_mut()
            .zip(drafts.into_values())
            .map(|(it, draft)| it.refresh(draft));
        Vec::from_iter(refreshed.filter_map(Result::err))
            .into_iter()
            .for_each(|it| self.complain(it));
        self.due = Some(Instant::now() + PAUSE);
    }

    /// Reads what has been edited, and publishes its errors at once.
    fn read(&mut self) {
        let edited = self.projects.values_mut().filter(|project| project.is_edited);
        let results: Vec<_> = edited.map(Project::read).collect();
        if !results.is_empty() {
            results.into_iter().filter_map(Result::err).for_each(|error| self.complain(error));
            self.publish();
            self.due = Some(Instant::now() + PAUSE);
        }
    }

    fn hear(&mut self, (number, news): Letter) {
        let is_its = |it: &&mut Project| it.run.as_ref().is_some_and(|run| run.number == number);
        match (self.projects.values_mut().find(is_its), news) {
            (Some(project), News::Found(finding)) => project.learn(finding),
            (Some(_), News::Failed(words)) => self.complain(words),
            (None, _) => return,
        }
        self.due.get_or_insert_with(|| Instant::now() + PAUSE);
    }

    fn catch_up(&mut self) {
        self.due = None;
        if let Err(error) = self.projects.values_mut().try_for_each(Project::read_whole) {
            self.complain(error);
        }
        self.publish();
        let start = |project: &mut Project| {
            let Some(order) = project.order() else { return Ok(()) };
            let wanted = order.wanted.clone();
            self.runs += 1;
            project.started(
                self.runs,
                wanted,
                Running::start(self.runs, order, self.post.clone())?,
            );
            io::Result::Ok(())
        };
        if let Err(error) = self.projects.values_mut().try_for_each(start) {
            self.complain(format!("cannot start the prover: {error}"));
        }
    }

    fn publish(&mut self) {
        let (uri, mut now) = (&|file: &Path| self.uri(file), HashMap::new());
        for project in self.projects.values() {
            let faulty = project.reading.errors.iter().map(|error| Path::new(&error.file));
            for file in BTreeSet::from_iter(faulty.chain(project.open.iter().map(|it| &**it))) {
                let Some(document) = project.documents.get(file) else { continue };
                let diagnostics = View { project, file, document, uri }.diagnostics();
                let version = self.open.get(file).map_or(Value::Null, |(_, it)| it.clone());
                let mut params = json!({"uri": uri(file), "version": version});
                params["diagnostics"] = diagnostics.into();
                params.as_object_mut().into_iter().for_each(|it| it.retain(|_, it| !it.is_null()));
                now.insert(file.to_owned(), params);
            }
        }
        let gone = self.published.iter().filter(|(file, _)| !now.contains_key(*file));
        let gone = gone.map(|(_, params)| json!({"uri": params["uri"], "diagnostics": []}));
        let changed = now.iter().filter(|(file, params)| self.published.get(*file) != Some(params));
        let news = Vec::from_iter(gone.chain(changed.map(|(_, params)| params.clone())));
        self.published = now;
        if self.refreshes_lenses && !news.is_empty() {
            self.requests = self.requests.wrapping_add(1);
            self.send(Request::new(self.requests.into(), "workspace/codeLens/refresh".into(), ()));
        }
        for params in news {
            self.send(Notification { method: "textDocument/publishDiagnostics".into(), params });
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) {
        self.read();
        let refuse = |code: ErrorCode, words| Response::new_err(id.clone(), code as i32, words);
        let response = match (requests::handler(&method), requests::Asked::deserialize(&params)) {
            (None, _) => {
                refuse(ErrorCode::MethodNotFound, format!("oath does not answer {method}"))
            }
            (_, Err(error)) => refuse(ErrorCode::InvalidParams, error.to_string()),
            (Some(handle), Ok(asked)) => {
                let (file, uri) =
                    (file_of(&params).unwrap_or_default(), &|file: &Path| self.uri(file));
                let view = self.projects.values().find_map(|project| {
                    let (file, document) = project.documents.get_key_value(&file)?;
                    Some(View { project, file, document, uri })
                });
                Response::new_ok(id.clone(), view.and_then(|view| handle(&view, &asked)))
            }
        };
        self.send(response);
    }
}
