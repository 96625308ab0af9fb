//! Types commands into one bash, as a reader would, so that `cd` and `export` last.

use std::{env, fs, path::PathBuf, process::Stdio};

use crate::sandbox::{OATH, Sandbox, workspace, z3};

pub struct Reply {
    /// Both streams, as a terminal shows them.
    pub output: String,
    pub status: i32,
}

/// Ends any server that a page started. `reply` keeps `$?`, which a page may go on to print.
const PRELUDE: &str = r#"
exec >../transcript 2>&1
trap 'kill $(jobs -p) 2>/dev/null' EXIT
reply() { local status=$?; printf '\037%s\036' $status; return $status; }
"#;

/// Runs `commands` in an empty folder. Gives fewer replies than commands if the shell ends early.
pub fn replies<'a>(commands: impl Iterator<Item = &'a str>) -> Vec<Reply> {
    let home = Sandbox::new();
    let script: String = commands.map(|command| format!("{command}\nreply\n")).collect();
    home.write("script", format!("{PRELUDE}{script}"));
    for folder in ["work", "oath"] {
        fs::create_dir(home.path(folder)).unwrap();
    }
    let mut copy = home.command("cp", &["-R"]);
    assert!(copy.arg(workspace().join("examples")).arg("oath").status().unwrap().success());

    let oath = env::var_os("OATH_MANUAL_BINARY").map_or(PathBuf::from(OATH), PathBuf::from);
    let path = format!("{}:{}", oath.parent().unwrap().display(), env::var("PATH").unwrap());
    let mut bash = home.command("bash", &["../script"]);
    for (name, _) in env::vars_os() {
        // The developer's own settings, or those of a git hook, would change what a page prints.
        if ["OATH_", "GIT_", "GITHUB_", "XDG_"]
            .iter()
            .any(|p| name.to_string_lossy().starts_with(p))
        {
            bash.env_remove(name);
        }
    }
    home.write(".gitconfig", "[user]\nname = Reader\nemail = reader@example.org\n");
    bash.env("HOME", home.path("")).env("PATH", path);
    bash.env("OATH_Z3", z3()).env("OATH_CACHE", home.path("cache"));
    bash.current_dir(home.path("work")).stdin(Stdio::null()).status().unwrap();

    let transcript = home.read("transcript");
    let replies = transcript.split('\x1e').filter_map(|reply| reply.split_once('\x1f'));
    replies
        .map(|(output, status)| Reply { output: output.into(), status: status.parse().unwrap() })
        .collect()
}
