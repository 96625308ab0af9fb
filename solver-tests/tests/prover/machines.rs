//! Programs that read what others wrote, or that go through phases.

use crate::support::proven_by_discovery;

#[test]
fn a_reader_of_escaped_text_ends_with_the_text() {
    let program = "
        (type Reader {escaped Bool seen (List Int)})
        (defn quote [] [(text (List Int))] (List Int)
          (match text
            ((Nil) text)
            ((Cons c r) (if (or (== c 34) (== c 92)) (Cons 92 (Cons c (quote r))) (Cons c (quote r))))))
        (defn feed [] [(s Reader) (c Int)] Reader
          (if (and (not (. s escaped)) (== c 92))
            {escaped true seen (. s seen)}
            {escaped false seen (cat (. s seen) (list c))}))
        (defn read [] [(s Reader) (text (List Int))] Reader
          (match text ((Nil) s) ((Cons c r) (read (feed s c) r))))";
    let claim = "(== (. (read {escaped false seen (Nil [Int])} (quote text)) seen) text)";
    proven_by_discovery(program, "(text (List Int))", claim);
}

#[test]
fn what_a_scanner_makes_of_two_texts_in_a_row_is_shown_for_every_phase() {
    let program = "
        (data Place [] (Text) (Tag) (Attribute))
        (defn after [] [(place Place) (c Int)] Place
          (match place
            ((Text) (if (== c 60) (Tag) place))
            ((Tag) (cond ((== c 62) (Text)) ((== c 34) (Attribute)) (else place)))
            ((Attribute) (if (== c 34) (Tag) place))))
        (defn visible [] [(place Place) (page (List Int))] (List Int)
          (match page
            ((Nil) page)
            ((Cons c r)
              (if (and (== place (Text)) (!= c 60)) (Cons c (visible place r)) (visible (after place c) r)))))
        (defn ending [] [(place Place) (page (List Int))] Place
          (match page ((Nil) place) ((Cons c r) (ending (after place c) r))))";
    let claim = "(=> (== (ending (Text) a) (Text))
                     (== (visible (Text) (cat a b)) (cat (visible (Text) a) (visible (Text) b))))";
    proven_by_discovery(program, "(a (List Int)) (b (List Int))", claim);
}

#[test]
fn each_phase_of_a_machine_gets_bounds_of_its_own() {
    let program = "
        (data Stage [] (Idle) (Filling) (Washing Int) (Draining))
        (type Washer {stage Stage water Int spilt Int})
        (defn tick [] [(w Washer) (start Bool)] Washer
          (match (. w stage)
            ((Idle) (if start (with w stage (Filling)) (with w spilt (+ (. w spilt) (. w water)))))
            ((Filling)
              (if (== (. w water) 4) (with w stage (Washing 3)) (with w water (+ (. w water) 1))))
            ((Washing left)
              (with w stage (if (== left 0) (Draining) (Washing (- left 1)))))
            ((Draining)
              (if (== (. w water) 1)
                {stage (Idle) water (- (. w water) 1) spilt (. w spilt)}
                (with w water (- (. w water) 1))))))
        (defn wash [] [(w Washer) (presses (List Bool))] Washer
          (match presses ((Nil) w) ((Cons p r) (wash (tick w p) r))))";
    let claim = "(let (w Washer (wash {stage (Idle) water 0 spilt 0} presses))
                   (and (== (. w spilt) 0) (<= 0 (. w water)) (<= (. w water) 4)))";
    proven_by_discovery(program, "(presses (List Bool))", claim);
}

#[test]
fn a_cell_that_a_formula_does_not_read_cannot_change_it() {
    let program = "
        (data Formula [] (Number Int) (Cell Int) (Plus Formula Formula) (Given Int Formula Formula))
        (data Sheet [] (Blank) (Entry Int Int Sheet))
        (defn cell [] [(name Int) (s Sheet)] Int
          (match s ((Blank) 0) ((Entry k v r) (if (== k name) v (cell name r)))))
        (defn value [] [(f Formula) (s Sheet)] Int
          (match f
            ((Number n) n)
            ((Cell name) (cell name s))
            ((Plus a b) (+ (value a s) (value b s)))
            ((Given name a b) (value b (Entry name (value a s) s)))))
        (defn reads [] [(f Formula) (name Int)] Bool
          (match f
            ((Number n) false)
            ((Cell k) (== k name))
            ((Plus a b) (or (reads a name) (reads b name)))
            ((Given k a b) (or (reads a name) (and (!= k name) (reads b name))))))";
    let claim = "(=> (not (reads f name)) (== (value f (Entry name v s)) (value f s)))";
    proven_by_discovery(program, "(f Formula) (name Int) (v Int) (s Sheet)", claim);
}

#[test]
fn a_scanner_gets_a_law_for_each_phase_that_it_stays_in() {
    let program = "
        (data Mode [] (Outside) (Inside) (Escaping))
        (defn quote [] [(text (List Int))] (List Int)
          (match text
            ((Nil) text)
            ((Cons c r) (if (or (== c 34) (== c 92)) (Cons 92 (Cons c (quote r))) (Cons c (quote r))))))
        (defn strings [] [(text (List Int)) (mode Mode) (seen (List Int))] (List (List Int))
          (match text
            ((Nil) (Nil))
            ((Cons c r)
              (match mode
                ((Outside) (strings r (if (== c 34) (Inside) (Outside)) (Nil)))
                ((Escaping) (strings r (Inside) (cat seen (list c))))
                ((Inside)
                  (cond ((== c 34) (Cons seen (strings r (Outside) (Nil))))
                        ((== c 92) (strings r (Escaping) seen))
                        (else (strings r (Inside) (cat seen (list c))))))))))";
    let claim =
        "(== (strings (cat (list 34) (cat (quote text) (list 34))) (Outside) (Nil)) (list text))";
    proven_by_discovery(program, "(text (List Int))", claim);
}

#[test]
fn phases_that_never_meet_make_an_invariant() {
    let program = "
        (data Place [] (Away) (Waiting) (Crossing))
        (type Bridge {east Place west Place easts-turn Bool})
        (defn next [] [(own Place) (other Place) (has-turn Bool)] Place
          (match own
            ((Away) (Waiting))
            ((Waiting) (if (or (== other (Away)) has-turn) (Crossing) own))
            ((Crossing) (Away))))
        (defn move [] [(b Bridge) (is-east Bool)] Bridge
          (if is-east
            (with b east (next (. b east) (. b west) (. b easts-turn))
                    easts-turn (and (. b easts-turn) (!= (. b east) (Away))))
            (with b west (next (. b west) (. b east) (not (. b easts-turn)))
                    easts-turn (or (. b easts-turn) (== (. b west) (Away))))))
        (defn traffic [] [(b Bridge) (moves (List Bool))] Bridge
          (match moves ((Nil) b) ((Cons m r) (traffic (move b m) r))))";
    let claim = "(let (b Bridge (traffic {east (Away) west (Away) easts-turn true} moves))
                   (not (and (== (. b east) (Crossing)) (== (. b west) (Crossing)))))";
    proven_by_discovery(program, "(moves (List Bool))", claim);
}

#[test]
fn every_ticket_is_below_the_next_number() {
    let program = "
        (type Desk {next Int queue (List Int)})
        (defn serve [] [(d Desk) (arrives Bool)] Desk
          (if arrives
            {next (+ (. d next) 1) queue (cat (. d queue) (list (. d next)))}
            (with d queue (drop 1 (. d queue)))))
        (defn day [] [(d Desk) (events (List Bool))] Desk
          (match events ((Nil) d) ((Cons e r) (day (serve d e) r))))";
    let claim = "(sorted (. (day {next 0 queue (Nil)} events) queue))";
    proven_by_discovery(program, "(events (List Bool))", claim);
}

#[test]
fn what_is_left_to_do_pays_for_what_is_logged() {
    let program = "
        (type Chores {done (List Int) left (List Int)})
        (defn strike [] [(x Int) (xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons h t) (if (== h x) (strike x t) (Cons h (strike x t))))))
        (defn work [] [(c Chores) (tries (List Int))] Chores
          (match tries
            ((Nil) c)
            ((Cons x r)
              (work (if (has x (. c left)) {done (Cons x (. c done)) left (strike x (. c left))} c) r))))";
    let claim = "(<= (len (. (work {done (Nil) left all} tries) done)) (len all))";
    proven_by_discovery(program, "(all (List Int)) (tries (List Int))", claim);
}

#[test]
fn a_field_does_not_depend_on_those_that_it_never_reads() {
    let program = "
        (type Meter {peak Int total Int})
        (defn plain [] [(m Meter) (xs (List Int))] Meter
          (match xs
            ((Nil) m)
            ((Cons x r)
              (plain {peak (if (< (. m peak) x) x (. m peak)) total (+ (. m total) x)} r))))
        (defn capped [] [(m Meter) (xs (List Int))] Meter
          (match xs
            ((Nil) m)
            ((Cons x r)
              (capped {peak (if (< (. m peak) x) x (. m peak)) total (if (< x 9) x (. m total))} r))))";
    let claim = "(== (. (plain m xs) peak) (. (capped m xs) peak))";
    proven_by_discovery(program, "(m Meter) (xs (List Int))", claim);
}

#[test]
fn a_decoder_keeps_only_what_passed_its_tests_in_each_phase() {
    let program = "
        (data Phase [] (Rest) (High Int))
        (defn is-digit [] [(c Int)] Bool (or (and (<= 48 c) (<= c 57)) (and (<= 65 c) (<= c 70))))
        (defn worth [] [(c Int)] Int (if (< c 65) (- c 48) (- c 55)))
        (defn decode [] [(p Phase) (text (List Int))] (List Int)
          (match text
            ((Nil) text)
            ((Cons c r)
              (if (is-digit c)
                (match p
                  ((Rest) (decode (High c) r))
                  ((High h) (Cons (+ (* 16 (worth h)) (worth c)) (decode (Rest) r))))
                (decode (Rest) r)))))
        (defn are-bytes [] [(xs (List Int))] Bool
          (match xs ((Nil) true) ((Cons x r) (and (<= 0 x) (< x 256) (are-bytes r)))))";
    proven_by_discovery(program, "(text (List Int))", "(are-bytes (decode (Rest) text))");
}

#[test]
fn a_machine_that_can_fail_runs_two_programs_in_turn() {
    let program = "
        (data Maybe [] (Fault) (Fine (List Int)))
        (data Term [] (Atom Int) (Pair Term Term))
        (defn shape [] [(t Term)] (List Int)
          (match t ((Atom n) (list 7)) ((Pair a b) (cat (shape a) (cat (shape b) (list 0))))))
        (defn go [] [(ops (List Int)) (stack (List Int))] Maybe
          (match ops
            ((Nil) (Fine stack))
            ((Cons op r)
              (if (< 0 op)
                (go r (Cons op stack))
                (match stack
                  ((Nil) (Fault))
                  ((Cons a s) (match s ((Nil) (Fault)) ((Cons b below) (go r (Cons (- (+ a a) b) below))))))))))";
    let body = "(not (== (go (shape t) stack) (Fault)))";
    proven_by_discovery(program, "(t Term) (stack (List Int))", body);
}

#[test]
fn the_events_of_other_rooms_leave_a_rooms_bill_as_it_is() {
    let program = "
        (data Use [] (Use Int Int))
        (defn meter [] [(room Int) (ms (List Use))] Int
          (match ms ((Nil) 0) ((Cons (Use at n) r) (if (== at room) n (meter room r)))))
        (defn bill [] [(room Int) (uses (List Use)) (ms (List Use))] Int
          (match uses
            ((Nil) 0)
            ((Cons (Use at n) r)
              (+ (if (and (== at room) (< 10 (meter at ms))) n 0)
                 (bill room r (Cons (Use at (+ n (meter at ms))) ms))))))";
    let body = "(== (bill room uses ms) (bill room (keep (fn [(u Use)] (match u ((Use at n) (== at
        room)))) uses) ms))";
    proven_by_discovery(program, "(room Int) (uses (List Use)) (ms (List Use))", body);
}

#[test]
fn a_total_never_falls_in_a_run_that_goes_on_from_another() {
    let program = "
        (data Order [] (Quote Int) (Close))
        (defn trade [] [(s {price Int tax Int}) (os (List Order))] {price Int tax Int}
          (match os
            ((Nil) s)
            ((Cons (Quote p) r) (trade (if (< (. s price) p) {price p tax (. s tax)} s) r))
            ((Cons (Close) r) (trade {price 0 tax (+ (. s tax) (/ (. s price) 50))} r))))";
    let body =
        "(let (s {price Int tax Int} (trade {price 0 tax 0} early)) (<= (. s tax) (. (trade s
        late) tax)))";
    proven_by_discovery(program, "(early (List Order)) (late (List Order))", body);
}

#[test]
fn numbers_that_a_counter_hands_out_have_no_gaps() {
    let program = "
        (data Ask [] (Enter Bool) (Idle))
        (data Seat [] (Seat Int Bool))
        (defn counted [] [(n Int) (seats (List Seat))] Bool
          (match seats ((Nil) true) ((Cons (Seat own aisle) r) (and (== own n) (counted (+ n 1) r)))))
        (defn fill [] [(s {next Int seats (List Seat)}) (asks (List Ask))] {next Int seats (List Seat)}
          (match asks
            ((Nil) s)
            ((Cons (Idle) r) (fill s r))
            ((Cons (Enter aisle) r)
              (fill {next (+ (. s next) 1) seats (cat (. s seats) (list (Seat (. s next) aisle)))} r))))";
    let body = "(counted 10 (. (fill {next 10 seats (Nil [Seat])} asks) seats))";
    proven_by_discovery(program, "(asks (List Ask))", body);
}
