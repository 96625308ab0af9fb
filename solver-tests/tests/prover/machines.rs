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
