//! Recursions that count: fuel, lengths read off the input, jumps, waits and rates.

use oath_prover::{Effort, Verdict};

use crate::support::{self, proven, proven_by_discovery};

#[test]
fn a_loop_that_is_given_its_lists_length_has_fuel_enough() {
    let program = "
        (defn strike [] [(k Int) (xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons x r) (if (== x k) (strike k r) (Cons x (strike k r))))))
        (defn worth [] [(k Int) (xs (List Int))] Int
          (match xs ((Nil) 0) ((Cons x r) (if (== x k) (+ x (worth k r)) (worth k r)))))
        (defn total [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ x (total r)))))
        (defn drain [] [(fuel Int) (xs (List Int))] Int
          (match xs
            ((Nil) 0)
            ((Cons x r) (if (<= fuel 0) 0 (+ (worth x xs) (drain (- fuel 1) (strike x xs)))))))";
    proven_by_discovery(program, "(xs (List Int))", "(== (drain (len xs) xs) (total xs))");
}

#[test]
fn a_parser_that_is_told_a_count_gets_back_what_was_written() {
    let program = "
        (data Read [] (Short) (Read (List Int) (List Int)))
        (defn masked [] [(key Int) (xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons x r) (Cons (+ x key) (masked x r)))))
        (defn unmask [] [(count Int) (key Int) (wire (List Int))] Read
          (if (<= count 0)
            (Read (Nil) wire)
            (match wire
              ((Nil) (Short))
              ((Cons w r)
                (match (unmask (- count 1) (- w key) r)
                  ((Short) (Short))
                  ((Read xs rest) (Read (Cons (- w key) xs) rest)))))))
        (defn send [] [(a (List Int)) (b (List Int))] (List Int)
          (Cons (len a) (cat (masked 7 a) (Cons (len b) (masked 7 b)))))
        (defn field [] [(wire (List Int))] Read
          (match wire ((Nil) (Short)) ((Cons n r) (unmask n 7 r))))";
    let claim = "(match (field (send a b))
                   ((Short) false)
                   ((Read first rest) (and (== first a) (== (field rest) (Read b (Nil))))))";
    proven_by_discovery(program, "(a (List Int)) (b (List Int))", claim);
}

#[test]
fn a_jump_passes_over_as_many_instructions_as_it_counts() {
    let program = "
        (data Script [] (Add Int) (Then Script Script) (If-low Script))
        (defn meaning [] [(s Script) (n Int)] Int
          (match s
            ((Add k) (+ n k))
            ((Then a b) (meaning b (meaning a n)))
            ((If-low a) (if (< n 10) (meaning a n) n))))
        (data Op [] (Plus Int) (Unless-low Int))
        (defn ops [] [(xs (List Op))] Int (match xs ((Nil) 0) ((Cons x r) (+ 1 (ops r)))))
        (defn join [] [(xs (List Op)) (ys (List Op))] (List Op)
          (match xs ((Nil) ys) ((Cons x r) (Cons x (join r ys)))))
        (defn code [] [(s Script)] (List Op)
          (match s
            ((Add k) (list (Plus k)))
            ((Then a b) (join (code a) (code b)))
            ((If-low a) (Cons (Unless-low (ops (code a))) (code a)))))
        (defn go [] [(xs (List Op)) (skip Int) (n Int)] Int
          (match xs
            ((Nil) n)
            ((Cons op r)
              (if (> skip 0)
                (go r (- skip 1) n)
                (match op ((Plus k) (go r 0 (+ n k))) ((Unless-low k) (go r (if (< n 10) 0 k) n)))))))";
    proven_by_discovery(program, "(s Script) (n Int)", "(== (go (code s) 0 n) (meaning s n))");
}

#[test]
fn enough_ticks_end_any_wait() {
    let program = "
        (data Lamp [] (Dark) (Lit Int))
        (data Event [] (Motion) (Second))
        (type Timer {delay Int})
        (defn react [] [(t Timer) (lamp Lamp) (e Event)] Lamp
          (match e
            ((Motion) (Lit (. t delay)))
            ((Second) (match lamp ((Dark) lamp) ((Lit n) (if (<= n 1) (Dark) (Lit (- n 1))))))))
        (defn watch [] [(t Timer) (lamp Lamp) (es (List Event))] Lamp
          (match es ((Nil) lamp) ((Cons e r) (watch t (react t lamp e) r))))
        (defn quiet [] [(n Int)] (List Event) (if (<= n 0) (Nil) (Cons (Second) (quiet (- n 1)))))";
    let claim =
        "(=> (> (. t delay) 0) (== (watch t (watch t (Dark) es) (quiet (. t delay))) (Dark)))";
    proven_by_discovery(program, "(t Timer) (es (List Event))", claim);
}

#[test]
fn a_measure_is_compared_through_a_function_that_only_rises() {
    let program = "
        (data Tree [] (Tip) (Fork Tree Tree))
        (defn power [] [(n Int)] Int (if (<= n 0) 1 (* 2 (power (- n 1)))))
        (defn tips [] [(t Tree)] Int (match t ((Tip) 1) ((Fork l r) (+ (tips l) (tips r)))))
        (defn depth [] [(t Tree)] Int
          (match t ((Tip) 0) ((Fork l r) (+ 1 (if (< (depth l) (depth r)) (depth r) (depth l))))))";
    proven_by_discovery(program, "(t Tree)", "(<= (tips t) (power (depth t)))");
}

#[test]
fn a_checksum_notices_one_changed_digit() {
    let program = "
        (defn total [] [(xs (List Int))] Int (match xs ((Nil) 0) ((Cons x r) (+ x (total r)))))
        (defn check [] [(xs (List Int))] Int (% (- 97 (% (total xs) 97)) 97))";
    let claim = "(=> (and (<= 0 a) (< a b) (< b 97))
                     (!= (check (cat xs (Cons a ys))) (check (cat xs (Cons b ys)))))";
    proven(program, "(xs (List Int)) (a Int) (b Int) (ys (List Int))", claim);
}

#[test]
fn a_count_of_a_machines_replies_is_bounded_by_a_count_of_its_events() {
    let program = "
        (data Reply [] (Admitted) (Barred))
        (data Gate [] (Trusting Int) (Wary))
        (defn after [] [(limit Int) (gate Gate) (ok Bool)] Gate
          (match gate
            ((Wary) gate)
            ((Trusting n) (cond (ok (Trusting 0)) ((>= (+ n 1) limit) (Wary)) (else (Trusting (+ n 1)))))))
        (defn replies [] [(limit Int) (gate Gate) (tries (List Bool))] (List Reply)
          (match tries
            ((Nil) (Nil))
            ((Cons ok r)
              (Cons (if (== gate (Wary)) (Barred) (Admitted)) (replies limit (after limit gate ok) r)))))
        (defn barred [] [(rs (List Reply))] Int
          (match rs ((Nil) 0) ((Cons x r) (+ (if (== x (Barred)) 1 0) (barred r)))))
        (defn failures [] [(tries (List Bool))] Int
          (match tries ((Nil) 0) ((Cons ok r) (+ (if ok 0 1) (failures r)))))";
    let claim =
        "(=> (< (failures tries) limit) (== (barred (replies limit (Trusting 0) tries)) 0))";
    proven_by_discovery(program, "(limit Int) (tries (List Bool))", claim);
}

#[test]
fn a_remainder_that_is_dealt_to_the_first_items_is_not_lost() {
    let program = "
        (defn widths [] [(base Int) (spare Int) (gaps (List Bool))] (List Int)
          (match gaps
            ((Nil) (Nil))
            ((Cons g r) (Cons (if (<= spare 0) base (+ base 2)) (widths base (- spare 1) r)))))
        (defn spread [] [(pairs Int) (gaps (List Bool))] (List Int)
          (widths (* 2 (/ pairs (len gaps))) (% pairs (len gaps)) gaps))";
    let claim =
        "(=> (and (>= pairs 0) (!= gaps (Nil))) (== (sum (spread pairs gaps)) (* 2 pairs)))";
    proven_by_discovery(program, "(pairs Int) (gaps (List Bool))", claim);
}

#[test]
fn a_mark_that_is_always_written_thrice_occurs_a_multiple_of_three_times() {
    let program = "
        (defn marks [] [(mark Int) (xs (List Int))] Int
          (match xs ((Nil) 0) ((Cons x r) (if (== x mark) (+ 1 (marks mark r)) (marks mark r)))))
        (defn stuff [] [(xs (List Int))] (List Int)
          (match xs
            ((Nil) xs)
            ((Cons x r) (if (== x 126) (Cons x (Cons x (Cons x (stuff r)))) (Cons x (stuff r))))))
        (defn packet [] [(parts (List (List Int)))] (List Int)
          (match parts
            ((Nil) (list 126 126 126))
            ((Cons p r) (cat (stuff p) (Cons 0 (packet r))))))
        (defn stream [] [(packets (List (List (List Int))))] (List Int)
          (match packets ((Nil) (Nil)) ((Cons p r) (cat (packet p) (stream r)))))";
    let claim = "(== (% (marks 126 (stream packets)) 3) 0)";
    proven_by_discovery(program, "(packets (List (List (List Int))))", claim);
}

#[test]
fn a_bound_that_is_a_multiple_of_a_long_count_follows_the_count() {
    let program = "
        (defn earned [] [(shifts Int) (hours (List Int))] Int
          (if (<= shifts 0)
            0
            (match hours
              ((Nil) 0)
              ((Cons h r) (cond ((< h 0) (earned (- shifts 1) r))
                                ((< h 8) (+ h (earned (- shifts 1) r)))
                                (else (+ 8 (earned (- shifts 1) (drop 1 r)))))))))";
    proven_by_discovery(program, "(hours (List Int))", "(<= (earned 52 hours) 416)");
}

#[test]
fn a_loop_that_keeps_a_measure_of_its_batch_never_overfills_one() {
    let program = "
        (defn every [] [(ok (-> (List Int) Bool)) (bs (List (List Int)))] Bool
          (match bs ((Nil) true) ((Cons b r) (and (ok b) (every ok r)))))
        (defn load [] [(most Int) (crate (List Int)) (weight Int) (xs (List Int))] (List (List Int))
          (match xs
            ((Nil) (list crate))
            ((Cons x r)
              (if (<= (+ weight (* 3 x)) most)
                (load most (cat crate (list x)) (+ weight (* 3 x)) r)
                (Cons crate (load most (list x) (* 3 x) r))))))
        (defn tripled [] [(xs (List Int))] (List Int) (map (fn [(x Int)] (* 3 x)) xs))
        (defn crates [] [(most Int) (xs (List Int))] (List (List Int))
          (match xs ((Nil) (Nil)) ((Cons x r) (load most (list x) (* 3 x) r))))";
    let body =
        "(every (fn [(c (List Int))] (or (== (len c) 1) (<= (sum (tripled c)) most))) (crates
        most xs))";
    proven_by_discovery(program, "(most Int) (xs (List Int))", body);
}

#[test]
fn two_loops_in_step_agree_where_one_counts_what_the_other_keeps() {
    let program = "
        (defn fits [] [(depth Int) (ops (List Int))] Bool
          (match ops
            ((Nil) true)
            ((Cons op r) (if (< 0 op) (fits (+ depth 1) r) (and (< 0 depth) (fits (- depth 1) r))))))
        (defn works [] [(pile (List Bool)) (ops (List Int))] Bool
          (match ops
            ((Nil) true)
            ((Cons op r)
              (if (< 0 op)
                (works (Cons (== op 1) pile) r)
                (match pile ((Nil) false) ((Cons top below) (works below r)))))))";
    let body = "(== (fits 1 ops) (works (list true) ops))";
    proven_by_discovery(program, "(ops (List Int))", body);
}

#[test]
fn a_bisection_keeps_its_answer_between_its_ends() {
    let program = "
        (defn narrow [] [(area Int) (low Int) (high Int)] Int
          (if (<= high (+ low 1))
            high
            (let (mid Int (+ low (/ (- high low) 2)))
              (if (< (* mid mid) area) (narrow area mid high) (narrow area low mid)))))";
    let body =
        "(if (< 0 area) (let (side Int (narrow area 0 area)) (and (<= area (* side side)) (< (*
        (- side 1) (- side 1)) area))) true)";
    proven_by_discovery(program, "(area Int)", body);
}

#[test]
fn a_count_of_steps_is_compared_with_a_size_that_the_program_has_no_word_for() {
    let program = "
        (data Pile [] (Bare) (Stack Int Pile Pile))
        (defn onto [] [(a Pile) (b Pile)] Pile (match a ((Bare) b) ((Stack x l r) (Stack x l (onto r b)))))
        (defn pile [] [(xs (List Int))] Pile (match xs ((Nil) (Bare)) ((Cons x r) (onto (pile r) (Stack x (Bare) (Bare))))))
        (defn deal [] [(n Int) (p Pile)] (List Int)
          (if (<= n 0) (Nil) (match p ((Bare) (Nil)) ((Stack x l r) (Cons x (deal (- n 1) (onto r l)))))))";
    let body = "(if (and (<= 0 n) (<= n (len xs))) (== (len (deal n (pile xs))) n) true)";
    proven_by_discovery(program, "(n Int) (xs (List Int))", body);
}

#[test]
fn a_count_of_positions_is_generalised_with_its_weight() {
    let program = "
        (defn growth [] [(rate Int) (years Int)] Int (if (< 0 years) (* (growth rate (- years 1)) rate) 1))
        (defn worth [] [(rate Int) (year Int) (deposits (List Int))] Int
          (match deposits ((Nil) 0) ((Cons d r) (+ (worth rate (+ year 1) r) (* (growth rate year) d)))))
        (defn rolled [] [(rate Int) (deposits (List Int))] Int
          (match deposits ((Nil) 0) ((Cons d r) (+ (* (rolled rate r) rate) d))))";
    let claim = "(== (worth rate 0 ds) (rolled rate ds))";
    proven_by_discovery(program, "(rate Int) (ds (List Int))", claim);
}

#[test]
fn what_is_inherited_from_above_counts_for_both_sides() {
    let program = "
        (data Colour [] (Unset) (Rgb Int))
        (data Box [] (Text Colour) (Row Colour Box Box))
        (defn either [] [(own Colour) (outer Colour)] Colour (if (== own (Unset)) outer own))
        (defn shown [] [(path (List Bool)) (b Box)] Colour
          (match b
            ((Text c) c)
            ((Row c l r) (match path ((Nil) c) ((Cons right more) (either (shown more (if right r l)) c))))))
        (defn spare [] [(outer Colour) (c Colour)] Colour (if (== c outer) (Unset) c))
        (defn minify [] [(outer Colour) (b Box)] Box
          (match b
            ((Text c) (Text (spare outer c)))
            ((Row c l r) (Row (spare outer c) (minify (either c outer) l) (minify (either c outer) r)))))";
    let claim = "(== (shown path (minify (Unset) b)) (shown path b))";
    let source = program.to_owned() + &support::claim("(path (List Bool)) (b Box)", claim);
    let verdict = support::run(&source, |request| request.effort = Effort::Quick).verdict;
    assert!(matches!(verdict, Verdict::Proven(_)), "{verdict:?}");
}
