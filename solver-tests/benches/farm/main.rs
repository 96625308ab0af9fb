//! What a small goal costs in the farm.
//!
//! The alternatives take turns on each goal, and each keeps its best time, so that other load on
//! the machine falls on all of them alike.

mod goals;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use oath_scheduler::{Answer, Config, Farm, Query, find_solver};

const TRIGGERS_ONLY: &str = "auto_config=false smt.mbqi=false smt.case_split=3";

/// A way to answer a goal, given its text and the round.
type Contender<'a> = Box<dyn FnMut(&str, usize) + 'a>;

/// The comment makes each round's goal new to the cache.
fn query(text: &str, round: usize) -> Query {
    let options = TRIGGERS_ONLY.split(' ').filter_map(|option| option.split_once('='));
    Query {
        options: options.map(|(name, value)| (name.into(), value.into())).collect(),
        ..Query::new(format!("; round {round}\n{text}"), 100_000)
    }
}

/// Each contender's mean, over the goals, of its best time in milliseconds.
fn race(contenders: &mut [Contender], goals: &[String], rounds: usize) -> Vec<f64> {
    let mut means = vec![0.0; contenders.len()];
    for goal in goals {
        let mut best = vec![f64::MAX; contenders.len()];
        for round in 1..=rounds {
            for (contender, best) in contenders.iter_mut().zip(&mut best) {
                let started = Instant::now();
                contender(goal, round);
                *best = best.min(started.elapsed().as_secs_f64() * 1e3);
            }
        }
        means.iter_mut().zip(best).for_each(|(mean, best)| *mean += best / goals.len() as f64);
    }
    means
}

/// Z3 on a pipe, with none of the farm around it.
struct Bare(Child, BufReader<ChildStdout>);

impl Bare {
    fn start(config: &Config) -> Self {
        let mut command = Command::new(&config.solver);
        command.arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        Self(child, stdout)
    }

    fn ask(&mut self, commands: &str) -> Vec<String> {
        let commands = format!("{commands}(echo \"end\")\n");
        self.0.stdin.as_ref().unwrap().write_all(commands.as_bytes()).unwrap();
        (&mut self.1).lines().map(Result::unwrap).take_while(|line| line != "end").collect()
    }
}

impl Drop for Bare {
    fn drop(&mut self) {
        self.0.wait().unwrap();
    }
}

fn overhead(config: &Config, farm: &Farm, goals: &[String]) {
    let script = |goal: &str| farm.script(&query(goal, 0));
    let mut warm = Bare::start(config);
    // The farm's solver resets after its answer, so each turn takes four goals to count that too.
    let names = ["a new Z3 for each goal", "bare Z3 with (reset)", "the farm", "the farm, cached"];
    let mut contenders: [Contender; 4] = [
        Box::new(|goal, _| (0..4).for_each(|_| drop(Bare::start(config).ask(&script(goal))))),
        Box::new(|goal, _| (0..4).for_each(|_| drop(warm.ask(&(script(goal) + "(reset)"))))),
        Box::new(|goal, n| (0..4).for_each(|k| drop(farm.solve(&query(goal, 100 * n + k))))),
        Box::new(|goal, _| (0..4).for_each(|_| drop(farm.solve(&query(goal, 0))))),
    ];
    let times = race(&mut contenders, goals, 3);
    println!(
        "{:<26}{:>10}{:>8}",
        format!("{} goals that close", goals.len()),
        "ms a goal",
        "ratio"
    );
    for (name, time) in names.iter().zip(&times) {
        println!("{name:<26}{:>10.3}{:>8.3}", time / 4.0, time / times[1]);
    }
}

fn closes(farm: &Farm, goal: &str) -> bool {
    match farm.solve(&query(goal, 0)).answer {
        Answer::Fault(fault) => panic!("{fault}"),
        answer => matches!(answer, Answer::Unsat { .. }),
    }
}

/// Shows why the farm resets its solvers, though `push` and `pop` are quicker.
fn history(config: &Config, farm: &Farm, goals: &[String]) {
    let costs = |order: Vec<&String>| -> Vec<u64> {
        let mut z3 = Bare::start(config);
        z3.ask(&farm.script(&query("", 0)));
        let count = |line: &str| line.trim_matches(|c: char| !c.is_ascii_digit()).parse::<u64>();
        let cost = |goal| {
            let info = "(get-info :rlimit)";
            let lines = z3.ask(&format!("(push){info}{goal}(check-sat){info}(pop)"));
            count(&lines[2]).unwrap() - count(&lines[0]).unwrap()
        };
        order.into_iter().map(cost).collect()
    };
    let (forward, backward) = (costs(goals.iter().collect()), costs(goals.iter().rev().collect()));
    let changed = forward.iter().zip(backward.iter().rev()).filter(|(a, b)| a != b).count();
    println!(
        "\nunder push and pop, reversing the order changes {changed} of {} costs",
        goals.len()
    );
}

fn main() {
    let cache = tempfile::tempdir().unwrap();
    let solver = find_solver(None).unwrap();
    let config = Config { jobs: 1, cache: Some(cache.path().into()), ..Config::new(solver) };
    let farm = Farm::start(config.clone()).unwrap();
    let goals = goals::goals();
    let closing = Vec::from_iter(goals.iter().filter(|goal| closes(&farm, goal)).cloned());
    overhead(&config, &farm, &closing);
    history(&config, &farm, &goals);
}
