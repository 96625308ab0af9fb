//! Every number that steers the search, with its reason.
//!
//! *Work* is counted, never timed, so that no clock decides a verdict. One unit is about a
//! microsecond. A *level* says how far-fetched an instance is: the costs of the instances that led
//! to its terms, plus its own. A *cost* orders the steps of the goal graph.

/// A way to guess. Which guesses a search meets first decides much, and one that has not succeeded
/// soon seldom does. So a dear search is a few short ones, each in its own manner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Summaries alone: one function at a time, in the words of the program's observers.
    Modular,
    /// The same, with what is said of a list turned into facts about single items.
    Itemwise,
    /// Whatever speaks against the failing branch, in its own words.
    Direct,
    /// The same without the library, whose lemmas bring in terms that draw the guesses away.
    Bare,
}

impl Manner {
    /// Whether it takes one function at a time.
    pub fn is_modular(self) -> bool {
        matches!(self, Self::Modular | Self::Itemwise)
    }
}

/// See the module.
pub struct Tuning {
    /// The work for one property in each round of a run. Cheap rounds come first, so that easy
    /// properties are lemmas for hard ones. A round that is no dearer than an earlier one is only
    /// for properties that have been offered a new lemma since.
    pub rounds: [u64; 15],
    /// How many of those rounds quick, normal and deep effort take.
    pub efforts: [usize; 3],
    /// A search with no more work than this is made in one manner. It is also the least that a
    /// function's totality gets, since every property of the function waits for that.
    pub cheap_work: u64,
    /// The manners of a dear search, with their shares of its work. That of `Itemwise` comes on top,
    /// since it is only for claims that test the items of a list.
    pub manners: [(Manner, u64); 4],
    /// The share of a round, in hundredths, that goes to tests, and again to bounded unfolding.
    /// Most properties are true.
    pub refuting_share: u64,
    /// The work for the tests before any search, which find most false properties.
    pub first_tests: u64,
    /// The work of a fresh solver call, which is mostly Z3's reset.
    pub call_work: u64,
    /// The work of one exchange in a dialogue, before its size is counted.
    pub exchange_work: u64,
    /// Z3's resource units to one of work.
    pub units_per_work: u64,
    /// The evaluator's steps to one of work.
    pub steps_per_work: u64,
    /// Z3's resource limit for a leaf. It is generous, since the leaf is known to close.
    pub leaf_budget: u64,

    /// How many definitions near one may lend it theorems, which keeps large stores linear.
    pub neighbourhood: usize,
    /// The most statements that a definition borrows from outside what it reaches.
    pub lenders: usize,
    /// The most lemmas offered to one search. Each costs matching in every exchange.
    pub offered: usize,
    /// With more lemmas than this, a search is also made without them.
    pub crowd: usize,
    /// How many functions around a claim are looked at.
    pub horizon: usize,
    /// How many of them a guess may be built from. Terms grow with its cube.
    pub signature: usize,
    /// A body up to this size is always unfolded: a contract could say no less.
    pub transparent_size: u32,

    /// The level that unfolding adds where the formula already tests the argument.
    pub tested_level: u8,
    /// Where the recursion is on a number, whose tests the solver decides cheaply.
    pub counting_level: u8,
    /// Where nothing is known of the argument, so that the solver must guess its shape.
    pub speculative_level: u8,
    /// The level that a lemma adds when it fires on the terms that it is about.
    pub lemma_level: u8,
    /// When an equation fires on its right side, which tends to make terms larger.
    pub backward_level: u8,
    /// When it fires on smaller terms. A call with a lemma waits as long to unfold.
    pub wide_level: u8,
    /// The level up to which a case is worked before guessing: all but speculation.
    pub guessing_reach: u8,
    /// The level at which a step without guesses gives way to one with them: one speculation.
    pub plain_reach: u8,
    /// The level at which a case is given up: two speculations and a lemma.
    pub usual_reach: u8,
    /// The same for the step that unrolls a bounded recursion.
    pub deep_reach: u8,
    /// A count above this is generalised sooner than unrolled, if each step of it branches.
    pub longest_unrolling: i64,
    /// The work of the solver's checks after which a case with many paths is divided.
    pub undivided_work: u64,
    /// How many paths through its code a heavy case is divided down to.
    pub paths_per_dialogue: usize,
    /// The most instances in one exchange, so that one wide match cannot swamp a model.
    pub batch: usize,

    /// The work for a step with no guessing. One that runs out is tried again with more.
    pub plain_work: u64,
    /// The work for evaluating a case before its dialogue, and again for solving it. It is small, since it often fails.
    pub first_sight_work: u64,
    /// The same for a claim about floats, whose every try starts from nothing.
    pub bitwise_work: u64,
    /// The same with guessing.
    pub guessing_work: u64,
    /// The same with summaries, which are few.
    pub summarising_work: u64,
    /// The work for finding which guesses a closed case can do without.
    pub sparing_work: u64,
    /// How often one case may guess. Each failing branch may need facts of its own.
    pub guesses: usize,
    /// How many calls of a failing branch get contracts, and how many patterns get laws.
    pub subjects: usize,
    /// What it adds to a step's cost to try it again, with more work or other guesses.
    pub retry_cost: u32,
    /// What each lemma between a step and the property adds to the step's cost.
    pub depth_cost: u32,
    /// What each reduction that a statement already has adds to the cost of its other steps.
    pub detour_cost: u32,
    /// How much dearer a reduction may be than another step and still go first, while none of its
    /// lemmas has resisted. Most such lemmas fall to their first step, at a tenth of the work.
    pub promise_cost: u32,
    /// The share of a round, in hundredths, that a manner may take from later ones to finish such
    /// a reduction, since a change of manner forgets it. A short round may double.
    pub overtime_share: u64,
    /// The dearest step on a stated goal that is taken with summaries. They work at once or not at
    /// all, and the next manner has more use for the work.
    pub dearest_modular_step: u32,
    /// How many inductions are tried on one statement.
    pub inductions: usize,

    /// How deep the solver looks for a counterexample to a guess that needs guesses of its own, and
    /// with how much work. That is a fraction of what a false guess would waste.
    pub first_challenge: (usize, u64),
    /// The same for a guess about a tree, once an induction on it has failed.
    pub second_challenge: (usize, u64),
    /// The fixed tests that sift a guess.
    pub few_tests: usize,
    /// The bred tests that a guess must pass once a proof would rest on it.
    pub many_tests: usize,
    /// The tests bred from the values of a model that stands against a guess.
    pub near_tests: usize,
    /// The bred tests that a contract must pass to be offered.
    pub contract_tests: usize,
    /// The inputs on which the goal is run, to see what its functions are called with.
    pub traced_tests: usize,
    /// How often one call's contracts are sought again after counterexamples.
    pub contract_rounds: usize,
    /// The most contracts offered for one call at a time.
    pub contracts_per_call: usize,
    /// How much more contrived than the plainest another may be.
    pub contract_slack: i32,
    /// How contrived a contract may be at a case's first guess. Each further guess adds the slack.
    pub first_weight: i32,
    /// The most contracts offered at one guess, since each breeds instances.
    pub contracts_per_guess: usize,
    /// How many of those are instantiated beyond the call that they were guessed for.
    pub contracts_as_laws: usize,
    /// The most premises in a contract.
    pub most_premises: usize,
    /// How many sets of premises are extended at each length.
    pub beam: usize,
    /// Premises that fewer rows meet prove nothing.
    pub least_support: u32,
    /// The weight that a contract gains each time that the rows it is about are halved.
    pub rarity_weight: f32,

    /// The highest level of a term that is summarised. Summaries bring in terms of their own.
    pub topic_level: u8,
    /// How many topics may add facts before the solver is asked again.
    pub topics_per_guess: usize,
    /// How often one case may ask for summaries.
    pub summary_rounds: usize,
    /// The most summaries of one topic: a number may need an equation and a bound for each side.
    pub summaries_per_topic: usize,
    /// The work after which no more cases of one topic are compared with every small term.
    pub synthesis_work: u64,
    /// How contrived a summary may be.
    pub heaviest_summary: i32,

    /// The most candidates for the invariant of a state machine. The solver weighs each in every check.
    pub phase_facts: usize,
    /// The work for finding which of them are inductive together.
    pub sifting_work: u64,
}

/// The values.
pub const TUNING: Tuning = Tuning {
    rounds: [
        40_000, 20_000, 20_000, 20_000, 20_000, 400_000, 160_000, 160_000, 4_500_000, 800_000,
        160_000, 160_000, 45_000_000, 8_000_000, 800_000,
    ],
    efforts: [8, 12, 15],
    cheap_work: 80_000,
    manners: [(Manner::Modular, 4), (Manner::Direct, 6), (Manner::Itemwise, 2), (Manner::Bare, 2)],
    refuting_share: 10,
    first_tests: 500,
    call_work: 2_500,
    exchange_work: 200,
    units_per_work: 4,
    steps_per_work: 30,
    leaf_budget: 60_000_000,

    neighbourhood: 96,
    lenders: 32,
    offered: 64,
    crowd: 24,
    horizon: 48,
    signature: 20,
    transparent_size: 32,

    tested_level: 1,
    counting_level: 2,
    speculative_level: 5,
    lemma_level: 2,
    backward_level: 6,
    wide_level: 3,
    guessing_reach: 4,
    plain_reach: 6,
    usual_reach: 12,
    deep_reach: 60,
    longest_unrolling: 4,
    undivided_work: 90_000,
    paths_per_dialogue: 2,
    batch: 24,

    plain_work: 100_000,
    first_sight_work: 3_000,
    bitwise_work: 1_000_000,
    guessing_work: 500_000,
    summarising_work: 400_000,
    sparing_work: 40_000,
    guesses: 16,
    subjects: 8,
    retry_cost: 5,
    depth_cost: 1,
    detour_cost: 2,
    promise_cost: 4,
    overtime_share: 25,
    dearest_modular_step: 7,
    inductions: 5,

    first_challenge: (3, 20_000),
    second_challenge: (5, 150_000),
    few_tests: 400,
    many_tests: 1_500,
    near_tests: 40,
    contract_tests: 200,
    traced_tests: 240,
    contract_rounds: 3,
    contracts_per_call: 3,
    contract_slack: 10,
    first_weight: 30,
    contracts_per_guess: 7,
    contracts_as_laws: 4,
    most_premises: 5,
    beam: 3,
    least_support: 5,
    rarity_weight: 2.0,

    topic_level: 7,
    topics_per_guess: 6,
    summary_rounds: 24,
    summaries_per_topic: 4,
    synthesis_work: 50_000,
    heaviest_summary: 32,

    phase_facts: 300,
    sifting_work: 400_000,
};
