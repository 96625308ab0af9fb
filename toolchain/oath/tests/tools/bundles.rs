//! `export` and `import`.

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader, Read, Write},
    net::TcpListener,
    thread,
};

use oath_bundle::Bundle;
use oath_kernel::lang::{Def, Env, Func, Hash, Term, Ty};
use serde_json::json;

use crate::{
    FEE, LISTS, NEW_LENGTH, bindings, contents, put, run,
    sandbox::{Ran, Sandbox},
    with,
};

type Members = BTreeMap<String, Vec<u8>>;

fn exported(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    run(sandbox, &format!("export {name}")).exits(0);
    fs::read(sandbox.path(&format!("{name}.oathpkg"))).unwrap()
}

fn unpack(bytes: &[u8]) -> Members {
    let mut archive = tar::Archive::new(bytes);
    let members = archive.entries().unwrap().map(|entry| {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        (entry.path().unwrap().display().to_string(), bytes)
    });
    members.collect()
}

/// Writes paths as they are given, which the library's own setters would refuse to.
fn pack(members: &Members) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (path, bytes) in members {
        let mut header = tar::Header::new_ustar();
        header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_entry_type(if path == "link" {
            tar::EntryType::Symlink
        } else {
            tar::EntryType::Regular
        });
        header.set_cksum();
        builder.append(&header, &bytes[..]).unwrap();
    }
    builder.into_inner().unwrap()
}

#[test]
fn an_import_has_the_same_hashes_and_earns_the_same_verdicts() {
    let sandbox = with(LISTS);
    let proved = run(&sandbox, "prove --all --require-proven --json").exits(0);
    assert_eq!(exported(&sandbox, "reverse"), exported(&sandbox, "reverse"));
    let imported = run(&sandbox, "import reverse.oathpkg --store new --json").exits(0);
    assert!(imported.json()["plans"].as_u64().unwrap() >= 4);
    assert_eq!(bindings(&sandbox, "new"), bindings(&sandbox, "codebase"));
    assert!(!run(&sandbox, "ls --store new").out.to_lowercase().contains("proven"));
    assert_eq!(
        run(&sandbox, "log --store new --json").column("entries", "context"),
        ["import:reverse.oathpkg"; 4]
    );

    // A search would write its plans again.
    let plans = sandbox.read("new/notes/proofs.jsonl");
    let again = run(&sandbox, "prove --all --store new --no-cache --json").exits(0);
    assert_eq!(again.column("properties", "verdict"), proved.column("properties", "verdict"));
    assert_eq!(sandbox.read("new/notes/proofs.jsonl"), plans);

    let before = contents(sandbox.path("new"));
    run(&sandbox, "import reverse.oathpkg --store new")
        .exits(0)
        .prints("0 submitted, 4 already here");
    assert_eq!(contents(sandbox.path("new")), before);
}

#[test]
fn every_flipped_byte_and_every_cut_is_refused() {
    let sandbox = with(&FEE.replace("-1", "2"));
    run(&sandbox, "prove fee").exits(0);
    let bytes = exported(&sandbox, "fee");
    let passes = |bytes: &[u8]| {
        Bundle::read(bytes)
            .is_ok_and(|bundle| oath_bundle::admit(&mut Env::new(), &bundle.objects).is_ok())
    };
    assert!(passes(&bytes) && unpack(&bytes).contains_key("plans.jsonl"));
    for at in 0..bytes.len() {
        for bits in [0x01, 0xFF] {
            let mut flipped = bytes.clone();
            flipped[at] ^= bits;
            assert!(!passes(&flipped), "byte {at} ^ {bits}");
        }
        assert!(!passes(&bytes[..at]), "cut at {at}");
    }
}

#[test]
fn a_bad_archive_leaves_the_store_unchanged() {
    let sandbox = with(LISTS);
    let sealed = unpack(&exported(&sandbox, "append"));
    let mut plain = sealed.clone();
    plain.remove("seal.json");
    let adding = |members: &Members, path: &str, bytes: &[u8]| {
        pack(&members.clone().into_iter().chain([(path.to_owned(), bytes.to_vec())]).collect())
    };
    let object = |bytes: &[u8]| adding(&plain, &format!("objects/{}.bin", Hash::of(bytes)), bytes);
    let constant = |ty| {
        Def::Func(Func { type_params: 0, ty, body: Term::Bool(true), props: Vec::new() }).encode()
    };
    let list = format!("objects/{}.bin", oath_kernel::lang::list_hash());
    let naming = |from: &str, to: &str| {
        String::from_utf8_lossy(&plain["naming.json"]).replace(from, to).into_bytes()
    };
    let cases = [
        (adding(&plain, &list, b"O1"), "does not match its hash"),
        (adding(&sealed, "naming.json", &naming("Cons", "Snoc")), "does not match its hash"),
        (adding(&plain, "naming.json", &naming("Cons", "a b")), "cannot be a name"),
        (adding(&plain, "naming.json", &naming("\"Cons\"]", "\"Cons\",\"More\"]")), "do not fit"),
        (adding(&sealed, "seal.json", br#"{"format":"oath-bundle/2"}"#), "upgrade oath"),
        (adding(&plain, "../escaped", b""), "leads outside"),
        (adding(&plain, "link", b""), "not a plain file"),
        (adding(&plain, "README", b""), "does not belong"),
        (adding(&plain, "plans.jsonl", &vec![b'\n'; (16 << 20) + 1]), "limit of 16 MiB"),
        (vec![0; (64 << 20) + 1], "limit of 64 MiB"),
        (object(&[constant(Ty::Bool), vec![0]].concat()), "is not a definition"),
        (object(&constant(Ty::Int)), "is ill-typed"),
        (object(&constant(Ty::Bool)), "does not use"),
        (
            pack(&plain.clone().into_iter().filter(|(path, _)| *path != list).collect()),
            "incomplete",
        ),
        (LISTS.into(), "not a tar archive"),
    ];
    let target = with(FEE);
    let before = contents(target.path("codebase"));
    for (bytes, complaint) in cases {
        target.write("bad.oathpkg", bytes);
        run(&target, "import bad.oathpkg").exits(1).complains(complaint);
        assert_eq!(contents(target.path("codebase")), before, "{complaint}");
    }
    target.write("upstream.oathpkg", pack(&plain));
    run(&target, "import upstream.oathpkg").exits(0).prints("imported append");
}

#[test]
fn claims_and_borrowed_plans_prove_nothing() {
    let honest = with(&FEE.replace("-1", "2"));
    run(&honest, "prove fee").exits(0);
    let plan = Bundle::read(&exported(&honest, "fee")).unwrap().plans.into_values().next().unwrap();

    let sandbox = with(FEE);
    let (mut bundle, mut env) = (Bundle::read(&exported(&sandbox, "fee")).unwrap(), Env::new());
    oath_bundle::admit(&mut env, &bundle.objects).unwrap();
    let prop = &env.func(&bundle.root).unwrap().props[0];
    let claim = oath_kernel::proof::Claim::of_property(&env, bundle.root, prop).unwrap();
    bundle.plans.insert(claim.key().to_string(), plan);
    bundle.labels.get_mut(&bundle.root).unwrap().claimed_guarantee = json!("PROVEN");
    sandbox.write("forged.oathpkg", bundle.write().unwrap());
    run(&sandbox, "import forged.oathpkg --store new")
        .exits(0)
        .prints("tested")
        .prints("1 proof plan");
    run(&sandbox, "prove fee --store new").exits(2).prints("REFUTED");
}

#[test]
fn a_refuted_definition_is_stored_but_not_named() {
    let sandbox = with(FEE);
    run(&sandbox, "prove fee").exits(2);
    exported(&sandbox, "fee");
    run(&sandbox, "import fee.oathpkg --store new").exits(2).prints("counterexample: 1000");
    assert!(bindings(&sandbox, "new").is_empty());
}

#[test]
fn an_import_moves_no_name() {
    let (source, target) =
        (with(LISTS), with("(defn length [] [] Int 1) (defn append [] [] Int 2)"));
    let before = bindings(&target, "codebase");
    target.write("append.oathpkg", exported(&source, "append"));
    run(&target, "import append.oathpkg").exits(2).prints("the name is taken").prints("--as");
    target.oath(&["import", "append.oathpkg", "--as", "a)"]).exits(1).complains("cannot be a name");
    run(&target, "import append.oathpkg --as join").exits(0);
    let after = bindings(&target, "codebase");
    assert_eq!((&after["append"], &after["length"]), (&before["append"], &before["length"]));
    assert_eq!(after["join"], bindings(&source, "codebase")["append"]);
    run(&target, "prove join --require-proven").exits(0);
}

#[test]
fn of_two_versions_the_current_one_gets_the_name() {
    let sandbox = with(LISTS);
    put(
        &sandbox,
        &format!("{NEW_LENGTH} (defn a/b [] [(xs (List Int))] Int (length (append xs xs)))"),
    )
    .exits(0);
    run(&sandbox, "export a/b").exits(0).prints("a-b.oathpkg");
    run(&sandbox, "import a-b.oathpkg --store new").exits(0).prints("superseded");
    assert_eq!(bindings(&sandbox, "new")["length"], bindings(&sandbox, "codebase")["length"]);
}

/// Imports from a server on loopback that gives one response, never with TLS.
fn import_served(sandbox: &Sandbox, scheme: &str, status: &'static str, body: Vec<u8>) -> Ran {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{scheme}://{}/a.oathpkg?token=secret", listener.local_addr().unwrap());
    let is_plain = scheme == "http";
    let server = thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        if is_plain {
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty);
        } else {
            assert!(stream.read(&mut [0; 4096]).unwrap() > 0, "no TLS handshake began");
        }
        let head = format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\n\r\n", body.len());
        stream.write_all(&[head.into_bytes(), body].concat()).unwrap();
    });
    let ran = sandbox.oath(&["import", &url, "--store", "new"]);
    server.join().unwrap();
    ran
}

#[test]
fn a_bundle_can_come_from_a_url_whose_secrets_are_not_kept() {
    let sandbox = with(LISTS);
    let missing =
        import_served(&sandbox, "http", "404 Not Found", Vec::new()).exits(1).complains("404");
    assert!(!sandbox.path("new").exists() && !missing.err.contains("secret"));
    import_served(&sandbox, "https", "200 OK", Vec::new()).exits(1).complains("cannot fetch https");
    import_served(&sandbox, "http", "200 OK", exported(&sandbox, "length")).exits(0);
    let journal = sandbox.read("new/log.jsonl");
    assert!(journal.contains("import:http://127.0.0.1") && !journal.contains("secret"));
}
