(* Lists what the claim rests on. Nothing is imported, so an axiom of this folder shows under the
   name of its file, and cannot pass for one of the standard library. *)
From Keener Require Claim.
Print Assumptions Claim.claim.
