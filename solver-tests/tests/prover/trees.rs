//! Trees: their balance, their order, and rewrites of them.

use crate::support::proven_by_discovery;

const LEVELLED: &str = include_str!("levelled.oath");

#[test]
fn an_insertion_keeps_a_tree_balanced_by_height() {
    let body = "(if (even t) (even (put v x t)) true)";
    proven_by_discovery(LEVELLED, "(v Bool) (x Int) (t Tree)", body);
}

#[test]
fn an_insertion_of_a_key_with_its_value_keeps_the_keys_in_order() {
    let listing = "
        (defn keys [] [(t Tree)] (List Int) (match t ((Tip) (Nil)) ((Bin l k v r d) (cat (keys l) (Cons k (keys r))))))
        (defn rising [] [(xs (List Int))] Bool
          (match xs ((Nil) true) ((Cons x r) (match r ((Nil) true) ((Cons y s) (and (< x y) (rising r)))))))";
    let body = "(if (rising (keys t)) (rising (keys (put v x t))) true)";
    proven_by_discovery(&[LEVELLED, listing].concat(), "(v Bool) (x Int) (t Tree)", body);
}

#[test]
fn a_function_that_undoes_itself_keeps_different_trees_apart() {
    let program = "
        (data Tree [] (Leaf Bool) (Fork Tree Tree))
        (defn invert [] [(t Tree)] Tree (match t ((Leaf b) (Leaf (not b))) ((Fork l r) (Fork (invert l) (invert r)))))
        (defn tidy [] [(t Tree)] Bool
          (match t ((Leaf b) true) ((Fork l r) (and (not (== l r)) (and (tidy l) (tidy r))))))";
    let body = "(if (tidy t) (tidy (invert t)) true)";
    proven_by_discovery(program, "(t Tree)", body);
}

#[test]
fn a_rewrite_of_a_pipeline_needs_only_what_is_left_of_each_case() {
    let program = "
        (data Plan [] (Source) (Above Int Plan) (Shift Int Plan) (Both Plan Plan))
        (defn rows [] [(p Plan) (xs (List Int))] (List Int)
          (match p
            ((Source) xs)
            ((Above n q) (keep (fn [(x Int)] (< n x)) (rows q xs)))
            ((Shift n q) (map (fn [(x Int)] (+ x n)) (rows q xs)))
            ((Both a b) (cat (rows a xs) (rows b xs)))))
        (defn sink [] [(n Int) (p Plan)] Plan
          (match p
            ((Source) (Above n p))
            ((Above m q) (sink (if (< n m) m n) q))
            ((Shift m q) (Shift m (sink (- n m) q)))
            ((Both a b) (Both (sink n a) (sink n b)))))";
    let body = "(== (rows (sink n p) xs) (rows (Above n p) xs))";
    proven_by_discovery(program, "(n Int) (p Plan) (xs (List Int))", body);
}

#[test]
fn a_deletion_that_returns_a_pair_keeps_a_tree_balanced_by_height() {
    let program = "
        (data Taken [] (Nothing) (Taken Int Bool Tree))
        (defn take-last [] [(t Tree)] Taken
          (match t
            ((Tip) (Nothing))
            ((Bin l k v r d)
              (match (take-last r)
                ((Nothing) (Taken k v l))
                ((Taken j w rest) (Taken j w (level l k v rest)))))))
        (defn remove [] [(x Int) (t Tree)] Tree
          (match t
            ((Tip) t)
            ((Bin l k v r d)
              (cond ((< x k) (level (remove x l) k v r))
                    ((< k x) (level l k v (remove x r)))
                    (else (match (take-last l) ((Nothing) r) ((Taken j w rest) (level rest j w r))))))))";
    let claim = "(=> (even t) (even (remove x t)))";
    proven_by_discovery(&[LEVELLED, program].concat(), "(x Int) (t Tree)", claim);
}
