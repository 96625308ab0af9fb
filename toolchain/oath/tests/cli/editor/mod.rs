//! `oath lsp` in headless Neovim, with the settings that `editors/` ships.

use std::path::Path;

use crate::{
    sandbox::{OATH, Ran, Sandbox, workspace},
    why::{FLOATS, SHIFT, stand_in},
};

/// Runs `script` in Neovim, after `helpers.lua`.
#[track_caller]
fn edit(sandbox: &Sandbox, script: &str) {
    sandbox.write(".test.lua", [include_str!("helpers.lua"), script].concat());
    let run = "lua local ok, why = xpcall(dofile, debug.traceback, '.test.lua') \
        io.stdout:write(ok and 'passed' or why) vim.cmd('qa!')";
    let folder = Path::new(OATH).parent().unwrap().display();
    let mut command = sandbox.command("nvim", &["--headless", "--clean", "-n", "-c", run]);
    command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
    command.env("SETTINGS", workspace().join("editors/neovim/oath.lua"));
    command.envs(["XDG_CACHE_HOME", "XDG_STATE_HOME"].map(|name| (name, sandbox.path(".nvim"))));
    command.envs(sandbox.path("solver").exists().then(|| ("OATH_Z3", sandbox.path("to-solver"))));
    Ran::from(command.output().expect("this test needs `nvim` on PATH")).prints("passed");
}

#[test]
fn errors_and_verdicts_follow_unsaved_text_that_is_not_ascii() {
    let sandbox = Sandbox::new();
    let source =
        "(defn 😀größe [] [(é Int)] Int (+ é 1) (prop wächst [(n Int)] (< n (😀größe n))))\n";
    sandbox.write("maß #1.oath", source);
    edit(
        &sandbox,
        r#"Open('maß #1.oath')
        Equal(Marked('(prop wächst', 'PROVEN').severity, vim.diagnostic.severity.HINT)
        Equal(Ask('codeLens', 'wächst')[1].command.title, 'PROVEN (direct)')

        Replace('(+ é 1)', '(+ ü true)')
        local error = Marked('ü', 'unknown')
        Equal(error.end_col - error.col, #'ü')
        Marked('(+ ü', 'Bool')
        Equal(#vim.diagnostic.get(0), 2)

        Replace('(+ ü true)', '(if (== é 1000) é (+ é 1))')
        Equal(Marked('(prop wächst', 'REFUTED').severity, vim.diagnostic.severity.ERROR)
        Hover('wächst', 'n = 1000')

        Replace('(< n (😀größe n))', '(if (< n n) (< n (😀größe n)) true)')
        Marked('(prop wächst', 'vacuous')"#,
    );
    assert_eq!(sandbox.read("maß #1.oath"), source);
    assert!(!sandbox.path("codebase").exists());
}

const SHAPES: &str = "\
(data Größe [] (Größe Int Bool))
; The width, in 📏.
(defn width [] [(box Größe)] Int (match box ((Größe w tall) w)))
";
const USES: &str = "\
(defn 📐twice [] [(box Größe)] Int (+ (width box) (let (width Int 2) width)))
(defn made [] [] Größe (Größe 1 true))
";

#[test]
fn names_are_followed_across_a_project_even_while_it_has_errors() {
    let sandbox = Sandbox::new();
    sandbox.write("oath.toml", "");
    sandbox.write("src/shapes.oath", SHAPES);
    sandbox.write("src/uses.oath", USES);
    edit(
        &sandbox,
        r#"Open('src/uses.oath')
        Replace('1 true))', '1 true)')
        Until('an error', function() return #vim.diagnostic.get(0) == 1 end)

        Holds(Spot(Ask('definition', 'width box')), 'shapes.oath:3 width [] ')
        Equal(Spot(Ask('definition', 'width)))')), 'uses.oath:1 width Int 2) width)))')
        Equal(Spot(Ask('definition', 'Größe 1')), 'shapes.oath:1 Größe Int Bool))')
        Holds(Spot(Ask('definition', 'Größe)]')), 'shapes.oath:1 Größe [] ')
        local uses = Ask('references', 'width box', { context = { includeDeclaration = false } })
        Equal(vim.tbl_map(Spot, uses), { 'uses.oath:1 width box) (let (width Int 2) width)))' })

        Holds(Hover('width box', '(defn width [] [(box Größe)] Int'), '; The width, in 📏.')
        Hover('box) (let', 'box : Größe')
        local labels = vim.tbl_map(function(it) return it.label end, Ask('completion', '(width box'))
        for _, label in ipairs({ 'box', 'width', 'made', 'Größe', 'match' }) do
          assert(vim.tbl_contains(labels, label), label)
        end
        assert(not vim.tbl_contains(labels, 'tall'))

        Replace('1 true)', '1    true))')
        vim.lsp.util.apply_text_edits(Ask('formatting', 'made'), vim.fn.bufnr(), 'utf-16')
        Holds(Text(), '(Größe 1 true))')

        -- An unsaved edit here is an error there.
        local uses = vim.fn.bufnr()
        vim.cmd('split')
        Open('src/shapes.oath')
        Hover('tall', 'tall : Bool')
        Replace('defn width', 'defn breadth')
        Until('an error in the other file', function()
          local errors = vim.diagnostic.get(uses)
          return #errors == 1 and errors[1].message:find('width') ~= nil
        end)"#,
    );
}

#[test]
fn an_open_property_shows_its_branch_and_takes_a_lemma_and_a_skeleton() {
    let sandbox = Sandbox::new();
    let (lists, sheets) = (FLOATS.lines().take(1), FLOATS.lines().skip(5));
    sandbox.write("a.oath", Vec::from_iter(lists.chain(sheets)).join("\n"));
    edit(
        &sandbox,
        r#"Open('a.oath')
        Marked('(prop always', 'NO VERDICT')
        Holds(Hover('always', 'The branch that fails'), 'need  (ordered row)')

        Act('always', 'suggested lemmas')
        Marked('(lemma sheet-always-1', 'NO VERDICT')
        Act('always', 'proof skeleton')
        Holds(Text(), '(proof sheet.always\n  (induct rows)\n  (case (Nil))\n  (case (Cons row below)))')
        Replace('(ordered xs)', '(ordered (Nil))')
        Marked('(lemma sheet-always-1', 'PROVEN')"#,
    );
}

#[test]
fn modules_and_the_library_are_followed_and_a_proof_goes_with_its_steps() {
    let sandbox = Sandbox::new();
    sandbox.write("oath.toml", "");
    sandbox.write("a.oath", "(module a)\n(defn size [] [] Int 1)\n");
    sandbox.write("b.oath", "(module b)\n(defn size [] [] Int 2)\n");
    sandbox.write(
        "main.oath",
        "(import b)\n(import std/list)
(defn sum [] [(xs (List Int))] Int (+ (size) (a/size) (length xs))
  (prop large [(xs (List Int))] (< 2 (sum xs))))
(proof sum.large (have true))\n",
    );
    edit(
        &sandbox,
        r#"Open('main.oath')
        Holds(Spot(Ask('definition', 'size) (a')), 'b.oath:2')
        Holds(Spot(Ask('definition', 'a/size')), 'a.oath:2')
        Holds(Spot(Ask('definition', 'sum.large')), 'main.oath:3')
        Hover('length', '(defn length [a]')
        Marked('(prop large', 'PROVEN')
        Replace('(have true)', '(have (< 5 (length xs)))')
        Hover('large', '(have (< 5 (length xs))) is false')"#,
    );
}

#[test]
fn a_large_project_shows_no_error_that_the_whole_does_not_have() {
    let sandbox = Sandbox::new();
    let function =
        |n| format!("(defn f{n} [] [(box Box)] Int\n  (+ (. box size) (f{} box)))\n", n - 1);
    let head = "(module m)\n(import std/list)\n(type Box {size Int items (List Int)})
(defn f0 [] [(box Box)] Int (length (. box items)))\n";
    sandbox.write("a.oath", head.to_owned() + &String::from_iter((1..700).map(function)));
    edit(
        &sandbox,
        r#"local method, seen = 'textDocument/publishDiagnostics', {}
        local show = vim.lsp.handlers[method]
        vim.lsp.handlers[method] = function(error, news, ...)
          for _, it in ipairs(news.diagnostics) do seen[it.range.start.line .. ' ' .. it.message] = true end
          return show(error, news, ...)
        end
        Open('a.oath')
        Replace('(f600 box)', '(+ (f3 box) (m/f4 box) (length (. box items)))')
        Hover('f3 box) (m', '(defn f3 ')
        Replace('(m/f4 box)', '(m/f4 true)')
        local error = Marked('true', 'Bool')
        Replace('(m/f4 true)', '0')
        Until('no error', function() return #vim.diagnostic.get(0) == 0 end)
        Equal(vim.tbl_keys(seen), { error.lnum .. ' ' .. error.message })"#,
    );
}

#[test]
fn an_edit_ends_the_work_that_it_outdates() {
    let sandbox = Sandbox::new();
    sandbox.write("a.oath", SHIFT);
    // This solver says which process it is, and then never answers about the first text.
    stand_in(&sandbox, "case $line in *424242*) echo $$ >pid; mv pid stalled; sleep 600;; esac");
    let z3 = crate::sandbox::z3();
    sandbox.script("to-solver", &format!("OATH_Z3='{}' exec ./solver \"$@\"", z3.display()));
    edit(
        &sandbox,
        r#"Open('a.oath')
        Until('the solver to stall', function() return vim.fn.filereadable('stalled') == 1 end)
        local stalled = tonumber(vim.fn.readfile('stalled')[1])
        Replace('424242', '7')
        Marked('(prop grows', 'PROVEN')
        Until('the solver to end', function() return not vim.loop.kill(stalled, 0) end)"#,
    );
}

#[test]
fn a_request_that_makes_no_sense_is_answered_and_the_server_goes_on() {
    let sandbox = Sandbox::new();
    edit(
        &sandbox,
        r#"Open('new.oath')
        local function code(method, params)
          return vim.lsp.buf_request_sync(0, method, params, 60000)[Client().id].error.code
        end
        Equal(code('oath/nothing', { a = 1 }), -32601)
        Equal(code('textDocument/hover', { position = 'here' }), -32602)
        vim.api.nvim_buf_set_lines(0, 0, -1, true, { string.rep('(', 50000) .. '"é' })
        Until('an error', function() return #vim.diagnostic.get(0) > 0 end)
        Equal(Ask('hover', 'é', { position = { line = 70, character = 9 } }), nil)
        vim.api.nvim_buf_set_lines(0, 0, -1, true, { '(lemma same [] [(n Int)] (== n n))' })
        Marked('(lemma same', 'PROVEN')"#,
    );
}
