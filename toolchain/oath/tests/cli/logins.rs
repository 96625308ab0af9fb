//! Credentials and TLS, as the `nats` command line takes them.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use nkeys::KeyPair;
use serde_json::{Value, json};

use crate::{
    cluster::Nats,
    functions,
    sandbox::{OATH, Ran, Sandbox},
};

fn server<'a>(sandbox: &'a Sandbox, config: &str) -> Nats<'a> {
    Nats::with_config(sandbox, &format!("jetstream {{ store_dir: jetstream }}\n{config}"))
}

fn prove(sandbox: &Sandbox, url: &str, variables: &[(&str, &str)]) -> Ran {
    sandbox.write("f.oath", functions("f", 0, 1));
    let args = ["prove", "f.oath", "--require-proven", "--no-cache", "-j0", "--nats", url];
    sandbox.command(OATH, &args).envs(variables.iter().copied()).output().unwrap().into()
}

#[track_caller]
fn assert_needed_and_enough(sandbox: &Sandbox, config: &str, variables: &[(&str, &str)]) {
    let nats = server(sandbox, config);
    prove(sandbox, &nats.url(), &[]).exits(1).complains("NATS at 127.0.0.1");
    let _worker = nats.worker_with(variables, &["-j1"]);
    prove(sandbox, &nats.url(), variables).exits(0);
}

#[test]
fn a_password_comes_from_the_url_or_a_variable_and_is_never_shown() {
    let sandbox = Sandbox::new();
    let nats = server(&sandbox, r#"authorization { user: ci, password: "s3cret@" }"#);
    let worker = nats.worker_with(&[("NATS_USER", "ci"), ("NATS_PASSWORD", "s3cret@")], &["-j1"]);
    let url = |login: &str| format!("nats://{login}@127.0.0.1:{}", nats.port);
    prove(&sandbox, &url("ci:s3cret%40"), &[]).exits(0);
    let wrong = prove(&sandbox, &url("ci:s3cret"), &[]).exits(1).complains("authorization");
    assert!(!(wrong.err + &sandbox.read(&worker.log)).contains("s3cret"));
}

#[test]
fn a_token_logs_in() {
    let config = "authorization { token: open-sesame }";
    assert_needed_and_enough(&Sandbox::new(), config, &[("NATS_TOKEN", "open-sesame")]);
}

#[test]
fn an_nkey_logs_in() {
    let (sandbox, user) = (Sandbox::new(), KeyPair::new_user());
    sandbox.write_secret("user.nk", user.seed().unwrap());
    let config = format!("authorization {{ users: [{{ nkey: {} }}] }}", user.public_key());
    assert_needed_and_enough(&sandbox, &config, &[("NATS_NKEY", "user.nk")]);
}

fn jwt(issuer: &KeyPair, subject: &KeyPair, mut claims: Value) -> String {
    claims["version"] = json!(2);
    let header = json!({"typ": "JWT", "alg": "ed25519-nkey"});
    let body =
        json!({"iat": 1, "iss": issuer.public_key(), "sub": subject.public_key(), "nats": claims});
    let signed = [header, body].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    format!("{signed}.{}", URL_SAFE_NO_PAD.encode(issuer.sign(signed.as_bytes()).unwrap()))
}

#[test]
fn a_credentials_file_logs_in() {
    let sandbox = Sandbox::new();
    let (operator, user) = (KeyPair::new_operator(), KeyPair::new_user());
    let (system, account) = (KeyPair::new_account(), KeyPair::new_account());
    let limits = ["subs", "data", "payload", "conn", "mem_storage", "disk_storage"];
    let limits = Value::from_iter(limits.map(|limit| (limit, -1)));
    let config = format!(
        "operator: {}\nsystem_account: {system}\nresolver: MEMORY\n\
         resolver_preload {{ {system}: {}, {}: {} }}",
        jwt(&operator, &operator, json!({"type": "operator"})),
        jwt(&operator, &system, json!({"type": "account"})),
        account.public_key(),
        jwt(&operator, &account, json!({"type": "account", "limits": limits})),
        system = system.public_key(),
    );
    let block = |what, text| format!("-----BEGIN {what}-----\n{text}\n------END {what}------\n");
    let claims = json!({"type": "user", "subs": -1, "data": -1, "payload": -1});
    let credentials = block("NATS USER JWT", jwt(&account, &user, claims))
        + &block("USER NKEY SEED", user.seed().unwrap());
    sandbox.write("user.creds", &credentials);
    let nats = server(&sandbox, "");
    prove(&sandbox, &nats.url(), &[("NATS_CREDS", "user.creds")]).exits(1).complains("mode 600");
    drop(nats);
    sandbox.write_secret("user.creds", credentials);
    assert_needed_and_enough(&sandbox, &config, &[("NATS_CREDS", "user.creds")]);
}

#[test]
fn tls_checks_both_ends() {
    let sandbox = Sandbox::new();
    let script = "new='openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256'
        $new -subj /CN=ca -keyout ca.key -out ca.pem &&
        $new -subj /CN=end -keyout end.key -out end.pem -CA ca.pem -CAkey ca.key \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    Ran::from(sandbox.command("sh", &["-c", script]).output().unwrap()).exits(0);
    let config = "tls { cert_file: end.pem, key_file: end.key, ca_file: ca.pem, verify: true }";
    let variables = [("NATS_CA", "ca.pem"), ("NATS_CERT", "end.pem"), ("NATS_KEY", "end.key")];
    assert_needed_and_enough(&sandbox, config, &variables);
}

#[test]
fn a_server_without_jetstream_and_a_bad_url_are_explained() {
    let sandbox = Sandbox::new();
    let nats = Nats::with_config(&sandbox, "jetstream: false");
    prove(&sandbox, &nats.url(), &[]).exits(1).complains("nats-server -js");
    sandbox.oath(&["worker", "--nats", &nats.url()]).exits(1).complains("nats-server -js");
    prove(&sandbox, "nats://", &[]).exits(1).complains("--nats takes URLs");
}
