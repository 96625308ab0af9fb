//! A generated crate, against the same rules in plain Rust over `BigInt`. `user/timing.rs` times both.

#[path = "../tests/compiler/crates.rs"]
mod crates;

fn main() {
    let sources =
        [include_str!("../../../examples/calling/shop.oath"), include_str!("user/rules.oath")];
    let crates::Loaded { env, names, exports } = crates::Loaded::new(&sources.map(str::to_owned));
    let exports = Vec::from_iter(exports.into_iter().map(|(_, export)| export));
    let (folder, _) = crates::write("timed", &env, &names, &exports);
    std::fs::write(folder.join("src/main.rs"), include_str!("user/timing.rs")).unwrap();
    print!("{}", crates::cargo(&folder, &["run", "--release"]));
}
