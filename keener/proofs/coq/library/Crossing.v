(* Arms with two outcomes, one that raises the likelihood ratio and one that lowers it.
   From one overlap to the next only one count matters: that whose children lie on either side of ratio 1. *)
From Coq Require Import Factorial Reals List Lra Lia.
From Keener Require Import Spec Series.

(* The number of orders of u ups and v downs. *)
Definition orders (u v : nat) : R := INR (fact (u + v)) / (INR (fact u) * INR (fact v)).

(* There is one order of nothing. *)
Lemma orders_none : orders 0 0 = 1.
Proof. unfold orders; simpl; lra. Qed.

(* Ups and downs play the same part. *)
Lemma orders_comm u v : orders u v = orders v u.
Proof. unfold orders. now rewrite Nat.add_comm, Rmult_comm. Qed.

(* The effect of one more up. *)
Lemma orders_up u v : orders (S u) v = orders u v * (INR u + INR v + 1) / (INR u + 1).
Proof.
  unfold orders; cbn [Nat.add].
  rewrite !fact_simpl, !mult_INR, !S_INR, plus_INR.
  pose proof (pos_INR u) as u_nonneg.
  field; repeat split; try apply INR_fact_neq_0; lra.
Qed.

(* The effect of one more down. *)
Lemma orders_down u v : orders u (S v) = orders u v * (INR u + INR v + 1) / (INR v + 1).
Proof. now rewrite orders_comm, orders_up, orders_comm, (Rplus_comm (INR v)). Qed.

(* There is always some order. *)
Lemma orders_pos u v : 0 < orders u v.
Proof. apply Rdiv_lt_0_compat; [|apply Rmult_lt_0_compat]; apply INR_fact_lt_0. Qed.

(* If Pascal's recursion starts from a single nonzero leaf, the root has that leaf once for each order. *)
Lemma single_leaf (d : nat -> nat -> nat -> R) K J :
  (forall n k j, d (S n) k j = d n (S k) j + d n k (S j)) ->
  (forall k j, (k + j = K + J)%nat -> k <> K -> d O k j = 0) ->
  d (K + J)%nat O O = orders K J * d O K J.
Proof.
  intros recursion other_leaves.
  assert (past_leaf : forall n k j, (n + k + j = K + J /\ (K < k \/ J < j))%nat -> d n k j = 0).
  { induction n as [|n IH]; intros k j past.
    - apply other_leaves; lia.
    - rewrite recursion, !IH by lia; lra. }
  enough (before_leaf : forall n k j u v,
    (k + u = K /\ j + v = J /\ u + v = n)%nat -> d n k j = orders u v * d O K J) by (apply before_leaf; lia).
  induction n as [|n IH]; intros k j u v counts.
  - assert (u = 0 /\ v = 0 /\ k = K /\ j = J)%nat as (-> & -> & -> & ->) by lia.
    rewrite orders_none; lra.
  - rewrite recursion.
    destruct u as [|u], v as [|v]; [lia|..].
    + rewrite past_leaf, (IH k (S j) O v), orders_down by lia.
      simpl; field.
      pose proof (pos_INR v); lra.
    + rewrite (past_leaf n k), (IH (S k) j u O), orders_up by lia.
      simpl; field.
      pose proof (pos_INR u); lra.
    + rewrite (IH (S k) j u (S v)), (IH k (S j) (S u) v), !orders_up, !orders_down, S_INR by lia.
      field.
      pose proof (pos_INR u); pose proof (pos_INR v); lra.
Qed.

(* Each outcome's mass under theta2, and its likelihood ratio. *)
Record coin := { q_up : R; q_down : R; r_up : R; r_down : R }.

Section Coin.
Variable c : coin.

Definition coin_arm : arm := (q_up c * r_up c, q_up c) :: (q_down c * r_down c, q_down c) :: nil.
Definition oriented : Prop := 0 <= q_up c /\ 0 <= q_down c /\ 0 < r_down c <= 1 /\ 1 <= r_up c.

(* The likelihood ratio, and the mass under theta2, of one sequence with k ups and j downs. *)
Definition ratio_at (k j : nat) : R := r_up c ^ k * r_down c ^ j.
Definition mass_at (k j : nat) : R := q_up c ^ k * q_down c ^ j.
Definition straddles (k j : nat) : Prop := ratio_at k (S j) <= 1 <= ratio_at (S k) j.

Hypothesis c_oriented : oriented.

(* The ratio grows with the ups and falls with the downs. *)
Lemma ratio_at_monotone k j k' j' : (k <= k')%nat -> (j' <= j)%nat -> ratio_at k j <= ratio_at k' j'.
Proof.
  destruct c_oriented as (_ & _ & down_ratio & up_ratio).
  intros more_ups fewer_downs.
  apply Rmult_le_compat; try (apply pow_le; lra).
  - now apply Rle_pow.
  - induction fewer_downs as [|j _ IH]; simpl; [lra|].
    pose proof (pow_le (r_down c) j) as power_nonneg.
    nra.
Qed.

(* Masses are nonnegative. *)
Lemma mass_at_nonneg k j : 0 <= mass_at k j.
Proof. apply Rmult_le_pos; apply pow_le, c_oriented. Qed.

Hypothesis c_experiment : experiment coin_arm.

(* Under theta2 the ratio is a martingale. *)
Lemma ratio_at_mean k j : ratio_at k j = q_up c * ratio_at (S k) j + q_down c * ratio_at k (S j).
Proof.
  destruct c_experiment as (_ & total_p & _).
  rewrite <- (Rmult_1_r (ratio_at k j)), <- total_p.
  unfold ratio_at; simpl; ring.
Qed.

(* What one more outcome takes from min(ratio, 1), on average. *)
Definition loss (k j : nat) : R :=
  Rmin (ratio_at k j) 1 - q_up c * Rmin (ratio_at (S k) j) 1 - q_down c * Rmin (ratio_at k (S j)) 1.

(* At the straddling count it is the smaller of the two overshoots. *)
Lemma loss_straddling K J : straddles K J ->
  loss K J = Rmin (q_up c * (ratio_at (S K) J - 1)) (q_down c * (1 - ratio_at K (S J))).
Proof.
  destruct c_experiment as (_ & _ & total_q); simpl in total_q.
  intros [below above].
  unfold loss.
  rewrite (Rmin_right (ratio_at (S K) J)), (Rmin_left (ratio_at K (S J))), (ratio_at_mean K J) by assumption.
  minmax.
Qed.

(* At every other count both children are on one side, and nothing is lost. *)
Lemma loss_elsewhere K J k j : straddles K J -> (k + j = K + J)%nat -> k <> K -> loss k j = 0.
Proof.
  destruct c_experiment as (_ & _ & total_q); simpl in total_q.
  intros [below above] same_length other.
  assert (up_raises : ratio_at k j <= ratio_at (S k) j) by (apply ratio_at_monotone; lia).
  assert (down_lowers : ratio_at k (S j) <= ratio_at k j) by (apply ratio_at_monotone; lia).
  unfold loss.
  assert (k < K \/ K < k)%nat as [fewer|more] by lia.
  - assert (all_below : ratio_at (S k) j <= ratio_at K (S J)) by (apply ratio_at_monotone; lia).
    rewrite !Rmin_left, (ratio_at_mean k j) by lra.
    ring.
  - assert (all_above : ratio_at (S K) J <= ratio_at k (S j)) by (apply ratio_at_monotone; lia).
    rewrite !Rmin_right by lra.
    lra.
Qed.

(* So the overlap drops by the straddling count's loss alone. *)
Theorem overlap_drop K J : straddles K J ->
  overlap coin_arm (S (K + J)) 1 1 = overlap coin_arm (K + J) 1 1 - orders K J * mass_at K J * loss K J.
Proof.
  intros straddling.
  pose (from n k j := overlap coin_arm n (mass_at k j * ratio_at k j) (mass_at k j * 1)).
  assert (at_root : forall n, overlap coin_arm n 1 1 = from n O O).
  { intros n; unfold from, mass_at, ratio_at.
    f_equal; ring. }
  assert (recursion : forall n k j, from (S n) k j = from n (S k) j + from n k (S j)).
  { intros n k j; unfold from, mass_at, ratio_at; cbn [overlap sum coin_arm pow].
    rewrite Rplus_0_r.
    f_equal; f_equal; ring. }
  assert (at_leaf : forall k j, from O k j - from 1%nat k j = mass_at k j * loss k j).
  { intros k j; rewrite recursion; unfold from.
    rewrite !overlap_scale by apply mass_at_nonneg.
    unfold loss, mass_at; simpl; ring. }
  rewrite !at_root, Rmult_assoc, <- at_leaf, <- (single_leaf (fun n k j => from n k j - from (S n) k j)).
  - ring.
  - intros n k j.
    rewrite (recursion (S n)), (recursion n k j); ring.
  - intros k j same_length other.
    rewrite at_leaf, (loss_elsewhere K J) by assumption; ring.
Qed.
End Coin.
