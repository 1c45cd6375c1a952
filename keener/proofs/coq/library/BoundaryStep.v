(* One step along the straddling counts of a coin, in a fixed number of operations on spans. *)
From Coq Require Import ZArith Reals List Lra Lia.
From Keener Require Import Spec Series Spans Crossing.
Open Scope R_scope.

Section Step.
Variable K : integers.

(* The discount and the discounted masses, as numerators over one denominator. *)
Record weights := {
  denominator : number K; discount : number K;
  up_p : number K; up_q : number K; down_p : number K; down_q : number K;
  both_p : number K; both_q : number K }.

(* The straddling count, its discounted masses, the discounted overlap, and the sum of the terms. *)
Record position := {
  ups : number K; downs : number K;
  mass_p : span K; mass_q : span K; last_overlap : span K; sum_so_far : span K }.

Variable w : weights.
(* Decides exactly whether the ratio at a count is at most 1. It is asked only where spans cannot tell. *)
Variable exactly_below : Z -> Z -> bool.

Definition next_overlap (s : position) : span K :=
  let overshoot := span_sub (scale (mass_p s) (up_p w)) (scale (mass_q s) (up_q w)) in
  let undershoot := span_sub (scale (mass_q s) (down_q w)) (scale (mass_p s) (down_p w)) in
  over (span_sub (scale (last_overlap s) (discount w)) (span_min overshoot undershoot)) (denominator w).

(* The count moves up if one more up and one more down leave the ratio at most 1. *)
Definition moves_up (s : position) : bool :=
  let p := scale (mass_p s) (both_p w) in
  let q := scale (mass_q s) (both_q w) in
  if surely_less p q then true
  else if surely_less q p then false
  else exactly_below (decode (next (ups s))) (decode (next (downs s))).

(* A count's mass after the n-th outcome, which is the `count`-th of its kind. *)
Definition moved (mass : span K) (weight n count : number K) : span K :=
  over (scale mass (mul weight n)) (mul count (denominator w)).

Definition advance (s : position) : position :=
  let n := next (add (ups s) (downs s)) in
  let m := next_overlap s in
  let total := span_add (sum_so_far s) (over m n) in
  if moves_up s then
    let k := next (ups s) in
    Build_position k (downs s) (moved (mass_p s) (up_p w) n k) (moved (mass_q s) (up_q w) n k) m total
  else
    let j := next (downs s) in
    Build_position (ups s) j (moved (mass_p s) (down_p w) n j) (moved (mass_q s) (down_q w) n j) m total.

(* Spans count in units of 1/one. *)
Variables (c : coin) (beta one : R).

(* The weights are those of the coin and the discount. *)
Record weighs : Prop := {
  denominator_positive : 0 < value (denominator w);
  discount_is : value (discount w) = beta * value (denominator w);
  up_q_is : value (up_q w) = value (discount w) * q_up c;
  down_q_is : value (down_q w) = value (discount w) * q_down c;
  up_p_is : value (up_p w) = value (up_q w) * r_up c;
  down_p_is : value (down_p w) = value (down_q w) * r_down c;
  both_p_is : value (both_p w) = value (up_p w) * value (down_p w);
  both_q_is : value (both_q w) = value (up_q w) * value (down_q w) }.

Definition count_mass (k j : nat) : R := one * beta ^ (k + j) * (orders k j * mass_at c k j).

(* The invariant: the position is at the straddling count (k, j), and its spans hold what they should. *)
Record tracks (k j : nat) (s : position) : Prop := {
  ups_are : decode (ups s) = Z.of_nat k;
  downs_are : decode (downs s) = Z.of_nat j;
  on_boundary : straddles c k j;
  p_held : holds (mass_p s) (count_mass k j * ratio_at c k j);
  q_held : holds (mass_q s) (count_mass k j);
  overlap_held : holds (last_overlap s) (one * beta ^ (k + j) * overlap (coin_arm c) (k + j) 1 1);
  sum_held : holds (sum_so_far s) (one * partial_sum (coin_arm c) beta (k + j)) }.

Hypothesis c_oriented : oriented c.
Hypothesis c_experiment : experiment (coin_arm c).
Hypothesis beta_nonneg : 0 <= beta.
Hypothesis one_nonneg : 0 <= one.
Hypothesis w_weighs : weighs.
Hypothesis exactly_below_sound : forall k j,
  if exactly_below (Z.of_nat k) (Z.of_nat j) then ratio_at c k j <= 1 else 1 <= ratio_at c k j.

(* No weight is negative. *)
Lemma weights_nonneg : 0 <= value (discount w) /\
  0 <= value (up_p w) /\ 0 <= value (up_q w) /\ 0 <= value (down_p w) /\ 0 <= value (down_q w).
Proof.
  destruct c_oriented as (up_mass & down_mass & [down_ratio _] & up_ratio).
  assert (up_ratio_nonneg : 0 <= r_up c) by lra.
  pose proof (denominator_positive w_weighs) as positive_denominator.
  rewrite up_p_is, down_p_is, up_q_is, down_q_is, discount_is by exact w_weighs.
  repeat split; nonnegative_product.
Qed.

(* Nor is a count's mass. *)
Lemma count_mass_nonneg k j : 0 <= count_mass k j.
Proof.
  pose proof (orders_pos k j) as some_order.
  pose proof (mass_at_nonneg c c_oriented k j) as mass_nonneg.
  unfold count_mass; nonnegative_product.
Qed.

(* The next overlap is enclosed, by overlap_drop. *)
Lemma next_overlap_held k j s : tracks k j s ->
  holds (next_overlap s) (one * beta ^ S (k + j) * overlap (coin_arm c) (S (k + j)) 1 1).
Proof.
  intros [_ _ straddling p_in q_in overlap_in _].
  destruct weights_nonneg as (discount_nonneg & up_p_nonneg & up_q_nonneg & down_p_nonneg & down_q_nonneg).
  pose proof (denominator_positive w_weighs) as positive_denominator.
  eapply holds_equal.
  { apply holds_over; [|exact positive_denominator].
    apply holds_sub; [|apply holds_min; apply holds_sub]; apply holds_scale; eassumption. }
  set (y := count_mass k j).
  replace (Rmin _ _) with (y * value (discount w) * loss c k j).
  - rewrite overlap_drop, discount_is by assumption.
    unfold y, count_mass; cbn [pow].
    field; lra.
  - rewrite loss_straddling, <- min_scale by (try apply Rmult_le_pos; try apply count_mass_nonneg; assumption).
    rewrite up_p_is, down_p_is, up_q_is, down_q_is by exact w_weighs.
    unfold ratio_at; cbn [pow].
    f_equal; ring.
Qed.

(* The direction of the move is right. *)
Lemma moves_up_sound k j s : tracks k j s ->
  if moves_up s then ratio_at c (S k) (S j) <= 1 else 1 <= ratio_at c (S k) (S j).
Proof.
  intros [k_is j_is _ p_in q_in _ _].
  destruct weights_nonneg as (_ & up_p_nonneg & up_q_nonneg & down_p_nonneg & down_q_nonneg).
  assert (both_p_nonneg : 0 <= value (both_p w)) by (rewrite both_p_is by exact w_weighs; nonnegative_product).
  assert (both_q_nonneg : 0 <= value (both_q w)) by (rewrite both_q_is by exact w_weighs; nonnegative_product).
  pose (y := count_mass k j * value (both_q w)).
  assert (y_nonneg : 0 <= y) by exact (Rmult_le_pos _ _ (count_mass_nonneg k j) both_q_nonneg).
  assert (q_scaled : holds (scale (mass_q s) (both_q w)) y) by now apply holds_scale.
  assert (p_scaled : holds (scale (mass_p s) (both_p w)) (y * ratio_at c (S k) (S j))).
  { apply (holds_equal _ _ _ (holds_scale _ _ _ p_in both_p_nonneg)).
    unfold y, ratio_at; cbn [pow].
    rewrite both_p_is, both_q_is, up_p_is, down_p_is by exact w_weighs.
    ring. }
  unfold moves_up.
  destruct (surely_less (scale (mass_p s) _) _) eqn:p_less.
  { apply (surely_less_sound _ _ _ _ p_scaled q_scaled) in p_less.
    clear - p_less y_nonneg; nra. }
  destruct (surely_less (scale (mass_q s) _) _) eqn:q_less.
  { apply (surely_less_sound _ _ _ _ q_scaled p_scaled) in q_less.
    clear - q_less y_nonneg; nra. }
  rewrite !decode_next, k_is, j_is, !Z.add_1_r, <- !Nat2Z.inj_succ.
  apply exactly_below_sound.
Qed.

(* A moved span holds the moved mass. *)
Lemma moved_held mass x weight n count x' :
  holds mass x -> 0 <= value weight -> 0 <= value n -> 0 < value count ->
  x * (value weight * value n) / (value count * value (denominator w)) = x' ->
  holds (moved mass weight n count) x'.
Proof.
  intros held weight_nonneg n_nonneg count_pos <-.
  rewrite <- !value_mul.
  apply holds_over; [apply holds_scale; [exact held|]|]; rewrite value_mul.
  - nonnegative_product.
  - apply Rmult_lt_0_compat; [exact count_pos|apply w_weighs].
Qed.

(* Proves that a moved mass is that of the new count, by the recursion of the orders. *)
Ltac mass_equation :=
  rewrite ?up_p_is, ?down_p_is, ?up_q_is, ?down_q_is, discount_is by exact w_weighs;
  unfold count_mass, mass_at, ratio_at;
  rewrite ?orders_up, ?orders_down, ?Nat.add_succ_r; cbn [Nat.add pow];
  field; lra.

(* A step keeps the invariant, with one more up or one more down. *)
Theorem advance_tracks k j s : tracks k j s -> tracks (S k) j (advance s) \/ tracks k (S j) (advance s).
Proof.
  intros tracked.
  pose proof (next_overlap_held _ _ _ tracked) as overlap_in.
  pose proof (moves_up_sound _ _ _ tracked) as side.
  destruct tracked as [k_is j_is [below above] p_in q_in _ sum_in].
  destruct weights_nonneg as (_ & up_p_nonneg & up_q_nonneg & down_p_nonneg & down_q_nonneg).
  pose proof (denominator_positive w_weighs) as positive_denominator.
  pose proof (pos_INR k) as k_nonneg.
  pose proof (pos_INR j) as j_nonneg.
  assert (k_value : value (ups s) = INR k) by (unfold value; now rewrite k_is, INR_IZR_INZ).
  assert (j_value : value (downs s) = INR j) by (unfold value; now rewrite j_is, INR_IZR_INZ).
  unfold advance.
  set (n := next (add _ _)).
  assert (n_value : value n = INR k + INR j + 1) by (unfold n; rewrite value_next, value_add; lra).
  set (total := span_add _ _).
  assert (total_in : holds total (one * partial_sum (coin_arm c) beta (S (k + j)))).
  { eapply holds_equal; [apply holds_add; [|apply holds_over; [|lra]]; eassumption|].
    cbn [partial_sum]; unfold term.
    rewrite n_value, S_INR, plus_INR.
    field; lra. }
  destruct (moves_up s); [left|right];
    split; cbn [ups downs mass_p mass_q last_overlap sum_so_far]; rewrite ?Nat.add_succ_r; try assumption.
  - rewrite decode_next; lia.
  - split; [exact side|].
    apply (Rle_trans _ _ _ above), ratio_at_monotone; auto.
  - apply (moved_held _ _ _ _ _ _ p_in); rewrite ?value_next, ?k_value, ?n_value; [lra..|mass_equation].
  - apply (moved_held _ _ _ _ _ _ q_in); rewrite ?value_next, ?k_value, ?n_value; [lra..|mass_equation].
  - rewrite decode_next; lia.
  - split; [|exact side].
    refine (Rle_trans _ _ _ _ below); apply ratio_at_monotone; auto.
  - apply (moved_held _ _ _ _ _ _ p_in); rewrite ?value_next, ?j_value, ?n_value; [lra..|mass_equation].
  - apply (moved_held _ _ _ _ _ _ q_in); rewrite ?value_next, ?j_value, ?n_value; [lra..|mass_equation].
Qed.

(* So from the empty count, n steps enclose the sum of n terms. *)
Corollary advance_sums start n : tracks 0 0 start ->
  holds (sum_so_far (Nat.iter n advance start)) (one * partial_sum (coin_arm c) beta n).
Proof.
  intros started.
  enough (exists k j, (k + j = n)%nat /\ tracks k j (Nat.iter n advance start)) as (k & j & <- & tracked)
    by apply tracked.
  induction n as [|n (k & j & length & [up|down]%advance_tracks)].
  - now exists O, O.
  - exists (S k), j; split; [lia|exact up].
  - exists k, (S j); split; [lia|exact down].
Qed.
End Step.
