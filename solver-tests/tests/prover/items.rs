//! Claims about the single items of lists: which there are, how often, and in what phase.

use crate::support::proven_by_discovery;

const ITEMS: &str = "
    (defn each [a] [(test (-> a Bool)) (xs (List a))] Bool
      (match xs ((Nil) true) ((Cons x r) (and (test x) (each test r)))))
    (defn those [a] [(test (-> a Bool)) (xs (List a))] (List a)
      (match xs ((Nil) xs) ((Cons x r) (if (test x) (Cons x (those test r)) (those test r)))))
    (defn among [] [(x Int) (xs (List Int))] Bool
      (match xs ((Nil) false) ((Cons y r) (or (== x y) (among x r)))))
    (defn all-differ [] [(xs (List Int))] Bool
      (match xs ((Nil) true) ((Cons x r) (and (not (among x r)) (all-differ r)))))";

const DEPOT: &str = "
    (data Event [] (Hire) (Return Int) (Service))
    (type Depot {ready (List Int) hired (List Int) dirty (List Int)})
    (defn handle [] [(d Depot) (e Event)] Depot
      (match e
        ((Hire) (match (. d ready) ((Nil) d) ((Cons van r) (with d ready r hired (Cons van (. d hired))))))
        ((Return van)
          (with d hired (those (fn [(v Int)] (!= v van)) (. d hired))
                  dirty (cat (. d dirty) (those (fn [(v Int)] (== v van)) (. d hired)))))
        ((Service) (with d ready (cat (. d ready) (. d dirty)) dirty (Nil)))))
    (defn day [] [(d Depot) (es (List Event))] Depot
      (match es ((Nil) d) ((Cons e r) (day (handle d e) r))))
    (defn hired [] [(fleet (List Int)) (es (List Event))] (List Int)
      (. (day {ready fleet hired (Nil) dirty (Nil)} es) hired))";

#[test]
fn items_that_only_move_between_lists_never_repeat() {
    let claim = "(=> (all-differ fleet) (all-differ (hired fleet es)))";
    proven_by_discovery(&format!("{ITEMS} {DEPOT}"), "(fleet (List Int)) (es (List Event))", claim);
}

#[test]
fn what_holds_of_one_list_of_a_state_is_shown_of_those_that_feed_it() {
    let (binders, claim) = (
        "(fleet (List Int)) (es (List Event)) (van Int)",
        "(=> (among van (hired fleet es)) (among van fleet))",
    );
    proven_by_discovery(&format!("{ITEMS} {DEPOT}"), binders, claim);
}

#[test]
fn the_members_of_a_state_get_an_invariant_over_their_phases() {
    let program = "
        (data Bolt [] (Drawn) (Shot))
        (data Mode [] (Stopped) (Moving))
        (data Order [] (Shut Int) (Lock Int) (Open Int) (Depart) (Arrive))
        (type Door {closed Bool bolt Bolt})
        (type Train {mode Mode doors (List Door)})
        (defn at [] [(i Int) (f (-> Door Door)) (ds (List Door))] (List Door)
          (match ds ((Nil) ds) ((Cons d r) (if (== i 0) (Cons (f d) r) (Cons d (at (- i 1) f r))))))
        (defn doors [] [(n Int)] (List Door)
          (if (<= n 0) (Nil) (Cons {closed false bolt (Drawn)} (doors (- n 1)))))
        (defn obey [] [(t Train) (o Order)] Train
          (match o
            ((Shut i) (with t doors (at i (fn [(d Door)] (with d closed true)) (. t doors))))
            ((Lock i)
              (with t doors (at i (fn [(d Door)] (if (. d closed) (with d bolt (Shot)) d)) (. t doors))))
            ((Open i)
              (if (== (. t mode) (Moving)) t
                (with t doors (at i (fn [(d Door)] {closed false bolt (Drawn)}) (. t doors)))))
            ((Depart)
              (if (each (fn [(d Door)] (== (. d bolt) (Shot))) (. t doors)) (with t mode (Moving)) t))
            ((Arrive) (with t mode (Stopped)))))
        (defn journey [] [(t Train) (os (List Order))] Train
          (match os ((Nil) t) ((Cons o r) (journey (obey t o) r))))";
    let claim = "(let (t Train (journey {mode (Stopped) doors (doors n)} os))
                   (=> (== (. t mode) (Moving)) (each (fn [(d Door)] (. d closed)) (. t doors))))";
    proven_by_discovery(&format!("{ITEMS} {program}"), "(n Int) (os (List Order))", claim);
}

#[test]
fn a_search_may_skip_the_items_that_a_test_of_each_rules_out() {
    let program = "
        (type Job {start Int length Int})
        (defn end [] [(j Job)] Int (+ (. j start) (. j length)))
        (data Agenda [] (Free) (Booked Int Agenda Job Agenda))
        (defn join [] [(xs (List Job)) (ys (List Job))] (List Job)
          (match xs ((Nil) ys) ((Cons x r) (Cons x (join r ys)))))
        (defn jobs [] [(a Agenda)] (List Job)
          (match a ((Free) (Nil)) ((Booked last l j r) (join (jobs l) (Cons j (jobs r))))))
        (defn is-sound [] [(a Agenda)] Bool
          (match a
            ((Free) true)
            ((Booked last l j r)
              (and (each (fn [(k Job)] (<= (end k) last)) (jobs l)) (is-sound l) (is-sound r)))))
        (defn covers [] [(t Int) (j Job)] Bool (and (<= (. j start) t) (< t (end j))))
        (defn running [] [(t Int) (a Agenda)] (List Job)
          (match a
            ((Free) (Nil))
            ((Booked last l j r)
              (join (if (<= last t) (Nil) (running t l))
                    (if (covers t j) (Cons j (running t r)) (running t r))))))";
    let claim = "(=> (is-sound a) (== (running t a) (those (covers t) (jobs a))))";
    proven_by_discovery(&format!("{ITEMS} {program}"), "(t Int) (a Agenda)", claim);
}

#[test]
fn a_members_distance_from_the_clock_is_bounded_stage_by_stage() {
    let program = "
        (type Bay {car Int until Int top-ups Int})
        (type Lot {now Int bays (List Bay)})
        (data Event [] (Park Int) (Top-up Int) (Tick))
        (defn top-up [] [(car Int) (bays (List Bay))] (List Bay)
          (match bays
            ((Nil) bays)
            ((Cons b r)
              (if (and (== (. b car) car) (< (. b top-ups) 3))
                (Cons (with b until (+ (. b until) 15) top-ups (+ (. b top-ups) 1)) r)
                (Cons b (top-up car r))))))
        (defn step [] [(l Lot) (e Event)] Lot
          (match e
            ((Park car) (with l bays (Cons {car car until (+ (. l now) 30) top-ups 0} (. l bays))))
            ((Top-up car) (with l bays (top-up car (. l bays))))
            ((Tick) (with l now (+ (. l now) 1)))))
        (defn run [] [(l Lot) (es (List Event))] Lot
          (match es ((Nil) l) ((Cons e r) (run (step l e) r))))
        (defn all-end-by [] [(limit Int) (bays (List Bay))] Bool
          (match bays ((Nil) true) ((Cons b r) (and (<= (. b until) limit) (all-end-by limit r)))))";
    let claim = "(let [(l (run {now 0 bays (Nil)} es))] (all-end-by (+ (. l now) 75) (. l bays)))";
    proven_by_discovery(program, "(es (List Event))", claim);
}

#[test]
fn a_count_follows_the_item_that_a_lookup_finds_and_another_replaces() {
    let program = "
        (data Lamp [] (Lamp Int Bool))
        (data Found [] (Missing) (Found Lamp))
        (defn lit [] [(ls (List Lamp))] Int (len (keep (fn [(l Lamp)] (match l ((Lamp id on) on))) ls)))
        (defn look [] [(id Int) (ls (List Lamp))] Found
          (match ls ((Nil) (Missing)) ((Cons (Lamp own on) r) (if (== own id) (Found (Lamp own on)) (look id r)))))
        (defn swap [] [(new Lamp) (ls (List Lamp))] (List Lamp)
          (match ls
            ((Nil) ls)
            ((Cons (Lamp own on) r)
              (match new ((Lamp id now) (if (== own id) (Cons new r) (Cons (Lamp own on) (swap new r))))))))
        (defn toggle [] [(most Int) (ids (List Int)) (ls (List Lamp))] (List Lamp)
          (match ids
            ((Nil) ls)
            ((Cons id r)
              (match (look id ls)
                ((Missing) (toggle most r (Cons (Lamp id false) ls)))
                ((Found (Lamp own on)) (toggle most r (if (or on (< (lit ls) most)) (swap (Lamp id (not on)) ls) ls)))))))";
    let body = "(or (< most 0) (<= (lit (toggle most ids (Nil [Lamp]))) most))";
    proven_by_discovery(program, "(most Int) (ids (List Int))", body);
}

#[test]
fn the_front_of_a_queue_keeps_the_bounds_of_its_members() {
    let program = "
        (data Event [] (Write Int) (Ship) (Apply) (Drop))
        (type Pair {log (List Int) marks (List Int) copied Int})
        (defn step [] [(p Pair) (e Event)] Pair
          (match e
            ((Write n) (with p log (Cons n (. p log))))
            ((Ship) (with p marks (cat (. p marks) (list (len (. p log))))))
            ((Apply) (match (. p marks) ((Nil) p) ((Cons m r) (with p marks r copied m))))
            ((Drop) (with p marks (drop 1 (. p marks))))))
        (defn run [] [(p Pair) (es (List Event))] Pair
          (match es ((Nil) p) ((Cons e r) (run (step p e) r))))
        (defn lag [] [(p Pair)] Int (- (len (. p log)) (. p copied)))";
    let claim = "(<= 0 (lag (run {log (Nil) marks (Nil) copied 0} es)))";
    proven_by_discovery(program, "(es (List Event))", claim);
}

#[test]
fn a_run_from_a_roster_reaches_phases_that_take_many_events() {
    let program = "
        (data Stage [] (Invited) (Signed) (Paid) (Seated) (Refunded))
        (data Show [] (Selling) (Running) (CalledOff))
        (data Event [] (Sign Int) (Quit Int) (Pay Int) (Serve Int) (Start) (CallOff))
        (type Guest {id Int stage Stage})
        (type Hall {show Show guests (List Guest)})
        (defn moved [] [(show Show) (e Event) (g Guest)] Guest
          (cond ((and (== e (Sign (. g id))) (== (. g stage) (Invited))) (with g stage (Signed)))
                ((and (== e (Pay (. g id))) (== (. g stage) (Signed))) (with g stage (Paid)))
                ((and (== e (Serve (. g id))) (== (. g stage) (Paid)) (!= show (Selling)))
                  (with g stage (if (== show (Running)) (Seated) (Refunded))))
                ((and (== e (Quit (. g id))) (== (. g stage) (Signed))) (with g stage (Invited)))
                (else g)))
        (defn some [] [(stage Stage) (gs (List Guest))] Bool
          (match gs ((Nil) false) ((Cons g r) (or (== (. g stage) stage) (some stage r)))))
        (defn step [] [(h Hall) (e Event)] Hall
          {guests (map (fn [(g Guest)] (moved (. h show) e g)) (. h guests))
           show (cond ((!= (. h show) (Selling)) (. h show))
                      ((and (== e (Start)) (not (some (Invited) (. h guests))) (not (some (Signed) (. h guests))))
                        (Running))
                      ((== e (CallOff)) (CalledOff))
                      (else (Selling)))})
        (defn run [] [(h Hall) (es (List Event))] Hall
          (match es ((Nil) h) ((Cons e r) (run (step h e) r))))
        (defn guests [] [(ids (List Int)) (es (List Event))] (List Guest)
          (. (run {show (Selling) guests (map (fn [(id Int)] {id id stage (Invited)}) ids)} es) guests))";
    let claim = "(not (and (some (Seated) (guests ids es)) (some (Signed) (guests ids es))))";
    proven_by_discovery(program, "(ids (List Int)) (es (List Event))", claim);
}
