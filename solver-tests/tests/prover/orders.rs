//! Search trees and sorts, read through their sorted lists.

use crate::support::{proven, proven_by_discovery};

const TREES: &str = "
    (data Tree [] (Tip) (Fork Tree Int Tree))
    (defn listed [] [(t Tree)] (List Int)
      (match t ((Tip) (Nil)) ((Fork l v r) (cat (listed l) (Cons v (listed r))))))
    (defn rises [] [(xs (List Int))] Bool
      (match xs ((Cons x (Cons y r)) (and (< x y) (rises (Cons y r)))) (_ true)))";

#[test]
fn an_insertion_that_rotates_its_key_to_the_root_keeps_the_order() {
    let program = format!(
        "{TREES} (defn lift [] [(x Int) (t Tree)] Tree
           (match t
             ((Tip) (Fork t x t))
             ((Fork l v r)
               (cond ((< x v) (match (lift x l) ((Tip) t) ((Fork a w b) (Fork a w (Fork b v r)))))
                     ((< v x) (match (lift x r) ((Tip) t) ((Fork a w b) (Fork (Fork l v a) w b))))
                     (else t)))))"
    );
    let claim = "(=> (rises (listed t)) (rises (listed (lift x t))))";
    proven_by_discovery(&program, "(x Int) (t Tree)", claim);
}

#[test]
fn two_sorts_that_recur_differently_agree() {
    let program = "
        (defn place [] [(x Int) (xs (List Int))] (List Int)
          (match xs ((Nil) (list x)) ((Cons y r) (if (<= x y) (Cons x xs) (Cons y (place x r))))))
        (defn placed [] [(xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons x r) (place x (placed r)))))
        (defn merge [] [(xs (List Int)) (ys (List Int))] (List Int)
          (match xs
            ((Nil) ys)
            ((Cons x a) (match ys
              ((Nil) xs)
              ((Cons y b) (if (<= x y) (Cons x (merge a ys)) (Cons y (merge xs b))))))))";
    let claim = "(== (placed (cat (rev xs) ys)) (merge (placed ys) (placed xs)))";
    proven_by_discovery(program, "(xs (List Int)) (ys (List Int))", claim);
}

#[test]
fn an_authors_function_is_not_taken_for_the_invention_that_it_resembles() {
    let program = "
        (defn among [] [(x Int) (xs (List Int))] Bool
          (match xs ((Nil) false) ((Cons y r) (or (== x y) (among x r)))))
        (defn apart [] [(xs (List Int))] Bool
          (match xs ((Nil) true) ((Cons x r) (and (not (among x r)) (apart r)))))
        (defn without [] [(x Int) (xs (List Int))] (List Int)
          (match xs ((Nil) xs) ((Cons y r) (if (== x y) (without x r) (Cons y (without x r))))))
        (type Dock {waiting (List Int) moored (List Int)})
        (data Move [] (Arrive Int) (Moor) (Leave Int))
        (defn act [] [(d Dock) (m Move)] Dock
          (match m
            ((Arrive b) (if (or (among b (. d waiting)) (among b (. d moored)))
                          d
                          (with d waiting (cat (. d waiting) (list b)))))
            ((Moor) (match (. d waiting) ((Nil) d) ((Cons b r) {waiting r moored (Cons b (. d moored))})))
            ((Leave b) (with d moored (without b (. d moored))))))
        (defn run [] [(d Dock) (ms (List Move))] Dock
          (match ms ((Nil) d) ((Cons m r) (run (act d m) r))))";
    proven(program, "(ms (List Move))", "(apart (. (run {waiting (Nil) moored (Nil)} ms) moored))");
}

#[test]
fn a_filter_and_a_sort_by_a_key_can_change_places() {
    let program = "
        (type Flight {gate Int leaves Int delayed Bool})
        (defn slot [] [(f Flight) (fs (List Flight))] (List Flight)
          (match fs
            ((Nil) (list f))
            ((Cons g r) (if (<= (. g leaves) (. f leaves)) (Cons g (slot f r)) (Cons f fs)))))
        (defn board [] [(fs (List Flight))] (List Flight)
          (match fs ((Nil) fs) ((Cons f r) (slot f (board r)))))
        (defn at [] [(gate Int) (fs (List Flight))] (List Flight)
          (keep (fn [(f Flight)] (== (. f gate) gate)) fs))";
    let claim = "(== (at gate (board fs)) (board (at gate fs)))";
    proven_by_discovery(program, "(gate Int) (fs (List Flight))", claim);
}
