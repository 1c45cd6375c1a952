# `make` has Coq check Claim.v, and prints its statement and the axioms that it rests on.
# It needs Coq 8.16 or Rocq 9, and Bignums if the claim uses Big.v.

COQC = $$(command -v coqc > /dev/null && echo coqc || echo rocq compile)
COMPILE = $(COQC) -q -noglob -w -deprecated-from-Coq -Q . Keener
SPEC_CKSUM = 1465715909 3614

# The standard library's axioms of the real numbers, and of the kernel's 63-bit integers.
REALS = ClassicalDedekindReals|FunctionalExtensionality|Classical_Prop
WORDS = PrimInt63|Uint63|Uint63Axioms

.PHONY: check clean always
.SUFFIXES:
.SUFFIXES: .v .vo

check: Claim.vo
	@$(COMPILE) Axioms.v | awk '{ print } \
	    /^Axioms:$$/ { listed = 1; next } \
	    /^[^ ]/ && !/^($(REALS)|$(WORDS))\./ { assumed = assumed " " $$1 } \
	    END { if (!listed || assumed) { print "NOT PROVED. It assumes:" assumed; exit 1 } }'

# The two files that a reader trusts are compiled every time, whatever their dates say.
Claim.vo: always
	@rm -f Claim.vo
	@$(COMPILE) Claim.v

# Its old date spares the library. Coq rejects a library that was built on another Spec.vo.
Spec.vo: always
	@test "$$(cksum < Spec.v)" = "$(SPEC_CKSUM)" || { echo "NOT PROVED. Spec.v was edited."; exit 1; }
	@$(COMPILE) Spec.v
	@touch -r Spec.v Spec.vo

.v.vo:
	@echo Compiling $<
	@$(COMPILE) $<

clean:
	rm -f $(MODULES:=.vo) $(MODULES:=.vok) $(MODULES:=.vos)
