(* Reads the real numbers, arms and inequalities of a statement as rational data, with a proof that
   they agree. So a claim gives each number once, and the checkers compute with what it states. *)
From Coq Require Import QArith Qreals Factorial Reals List Lra Lia Bool RMicromega.
From Keener Require Import Spec Rationals Enclosure.
Open Scope R_scope.

Definition denotes (x : R) (q : Q) : Prop := x = Q2R q.

(* A whole number is read as itself. *)
Lemma denotes_whole z : denotes (IZR z) (z # 1).
Proof. symmetry; apply Q2R_whole. Qed.

(* Coq itself reads a decimal as a rational. *)
Lemma denotes_decimal q : denotes (Q2R q) q.
Proof. reflexivity. Qed.

(* A quotient of whole numbers is read as a fraction. *)
Lemma denotes_quotient z d : denotes (IZR z / IZR (Zpos d)) (z # d).
Proof. reflexivity. Qed.

(* A difference is read part by part. *)
Lemma denotes_difference x y p q : denotes x p -> denotes y q -> denotes (x - y) (Qred (p - q)).
Proof. intros -> ->. unfold denotes. now rewrite Q2R_reduced, Q2R_minus. Qed.

Ltac read_number :=
  lazymatch goal with
  | |- denotes (IZR _) _ => apply denotes_whole
  | |- denotes (Q2R _) _ => apply denotes_decimal
  | |- denotes (_ / _) _ => apply denotes_quotient
  | |- denotes (_ - _) _ => eapply denotes_difference; read_number
  end.

Definition denotes_arm (a : arm) (a' : rational_arm) : Prop := a = real_arm a'.

(* The empty arm is read as empty. *)
Lemma denotes_nil : denotes_arm nil nil.
Proof. reflexivity. Qed.

(* A listed arm is read outcome by outcome. *)
Lemma denotes_cons p q rest p' q' rest' :
  denotes p p' -> denotes q q' -> denotes_arm rest rest' -> denotes_arm ((p, q) :: rest) ((p', q') :: rest').
Proof. now intros -> -> ->. Qed.

Fixpoint factorial (n : nat) : Z := match n with O => 1 | S k => Z.of_nat n * factorial k end.

(* It is the standard library's factorial, in binary. *)
Lemma factorial_value n : IZR (factorial n) = INR (fact n).
Proof.
  induction n as [|n IH]; [reflexivity|].
  cbn [factorial].
  now rewrite fact_simpl, mult_IZR, mult_INR, IH, <- INR_IZR_INZ.
Qed.

Definition binomial_mass (n : nat) (p : Q) (k : nat) : Q :=
  Qred ((factorial n # 1) / (factorial k * factorial (n - k) # 1)) * p ^ Z.of_nat k * Qred (1 - p) ^ Z.of_nat (n - k).

(* It is the chance of k successes in n trials. *)
Lemma binomial_mass_value n p k : Q2R (binomial_mass n p k) = C n k * Q2R p ^ k * (1 - Q2R p) ^ (n - k).
Proof.
  unfold binomial_mass.
  rewrite !Q2R_mult, !Q2RpowerRZ, <- !pow_powerRZ, !Q2R_reduced by (right; lia).
  to_reals.
  now rewrite mult_IZR, !factorial_value.
Qed.

(* A binomial arm is written by its formula. *)
Lemma denotes_binomial n p q p' q' : denotes p p' -> denotes q q' ->
  denotes_arm (map (fun k => (C n k * p ^ k * (1 - p) ^ (n - k), C n k * q ^ k * (1 - q) ^ (n - k))) (seq 0 (S n)))
              (map (fun k => (binomial_mass n p' k, binomial_mass n q' k)) (seq 0 (S n))).
Proof.
  intros -> ->.
  unfold denotes_arm, real_arm.
  rewrite map_map.
  apply map_ext; intros k; cbn [fst snd].
  now rewrite !binomial_mass_value.
Qed.

Ltac read_arm :=
  lazymatch goal with
  | |- denotes_arm nil _ => apply denotes_nil
  | |- denotes_arm (_ :: _) _ => eapply denotes_cons; [read_number|read_number|read_arm]
  | |- denotes_arm (map (fun k => (C ?n k * ?p ^ k * _, C ?n k * ?q ^ k * _)) _) _ =>
    eapply (denotes_binomial n p q); read_number
  end.

(* A test of the ends of an enclosure of x that implies a statement about x. *)
Definition decides (x : R) (statement : Prop) (test : Q * Q -> bool) : Prop :=
  forall ends, within ends x -> test ends = true -> statement.

(* A strict bound from below is tested on the lower end. *)
Lemma decides_above x b b' : denotes b b' -> decides x (b < x) (fun ends => Qlt_bool b' (fst ends)).
Proof. intros -> ends [lower _] passed%lt_tested; lra. Qed.

(* So is a weak one. *)
Lemma decides_at_least x b b' : denotes b b' -> decides x (b <= x) (fun ends => Qle_bool b' (fst ends)).
Proof. intros -> ends [lower _] passed%le_tested; lra. Qed.

(* A strict bound from above is tested on the upper end. *)
Lemma decides_below x b b' : denotes b b' -> decides x (x < b) (fun ends => Qlt_bool (snd ends) b').
Proof. intros -> ends [_ upper] passed%lt_tested; lra. Qed.

(* So is a weak one. *)
Lemma decides_at_most x b b' : denotes b b' -> decides x (x <= b) (fun ends => Qle_bool (snd ends) b').
Proof. intros -> ends [_ upper] passed%le_tested; lra. Qed.

(* Two statements take both tests. *)
Lemma decides_both x P Q s t : decides x P s -> decides x Q t -> decides x (P /\ Q) (fun ends => s ends && t ends).
Proof. intros first second ends inside [s_passed t_passed]%andb_prop; eauto. Qed.

Ltac read_inequalities :=
  lazymatch goal with
  | |- forall _, _ => intro; read_inequalities
  | |- decides _ (_ /\ _) _ => eapply decides_both; read_inequalities
  | |- decides ?x (_ < ?x) _ => eapply decides_above; read_number
  | |- decides ?x (_ <= ?x) _ => eapply decides_at_least; read_number
  | |- decides ?x (?x < _) _ => eapply decides_below; read_number
  | |- decides ?x (?x <= _) _ => eapply decides_at_most; read_number
  end.

(* Leaves `check = true` to the kernel, which computes it once, at Qed. *)
Ltac by_computation := vm_cast_no_check (eq_refl true).
