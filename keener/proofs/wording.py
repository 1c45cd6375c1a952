"""The fixed paragraphs of a lemma. A word after @ is filled in."""

DOCUMENT = r"""\documentclass{article}
\newtheorem{lemma}{Lemma}
\newcommand{\gap}{\allowbreak\mskip 2mu plus 4mu\relax}% between the digits of a long number
\begin{document}
\emergencystretch=5em

@setting

\begin{lemma}
@hypotheses
Then
\begin{center}
$@statement$.
\end{center}
\end{lemma}

\noindent\emph{Proof.}
@proof

\medskip\noindent
Every bound was computed in integers and fractions, rounded outward. The checker of
\texttt{keener}~\cite{software} repeats the computation from the certificate whose digest begins
\texttt{@digest}.\nobreak\hfill$\diamond$

\begin{thebibliography}{2}
\bibitem{keener} R.~Keener, Further contributions to the ``two-armed bandit'' problem,
\emph{Annals of Statistics} \textbf{13} (1985).
\bibitem{software} \texttt{keener}: certified intervals for Keener's two-armed bandit,
version~@version.
\end{thebibliography}
\end{document}
"""

INDEX = r"""\noindent
An unknown state is either $\theta_1$ or $\theta_2$. An \emph{experiment} gives independent
outcomes, which have the law $P$ in the state $\theta_1$ and the law $Q$ in the state $\theta_2$.
Let $p$ and $q$ be their densities with respect to a measure $\mu$, and let $S_n$ be the sum of
$\log(p/q)$ over $n$ outcomes; it may be $\pm\infty$. For a discount $0 \le \beta \le 1$, the
\emph{index} of the experiment~\cite{keener} is
\begin{equation}\label{index}
V = \exp\Bigl(-\sum_{n \ge 1} \frac{\beta^n}{n} \bigl[P(S_n < 0) + Q(S_n \ge 0)\bigr]\Bigr).
\end{equation}
We write $V_A$ for the index of an experiment $A$."""

PROBLEM = r"""In Keener's problem one of two experiments, $A$ or $B$, is chosen at each time
$n = 0, 1, \dots$, in the light of the outcomes so far. Choosing $B$ costs $c_1 > 0$ in the state
$\theta_1$, choosing $A$ costs $c_2 > 0$ in the state $\theta_2$, and the other choices cost
nothing. Costs are not observed. The aim is to minimise the expectation, under a prior on the
state, of the sum over $n$ of $\beta^n$ times the cost at time $n$. Put
\begin{equation}\label{threshold}
\xi^* = \frac{c_2 V_B}{c_1 V_A + c_2 V_B}.
\end{equation}
Suppose that $\beta < 1$, or that $P \ne Q$ for both experiments. By Theorem~1 and Corollary~1
of~\cite{keener}, it is then optimal to choose $A$ when the posterior probability of $\theta_1$ is
above $\xi^*$, and $B$ when it is below."""

MINIMA = r"""Let $P^n$ and $Q^n$ be the densities of a sequence of $n$ outcomes, so that
$S_n = \log(P^n/Q^n)$. The smaller of the two is $P^n$ where $S_n < 0$, and $Q^n$ where
$S_n \ge 0$. Hence the bracket in~(\ref{index}) is $m_n = \int \min(P^n, Q^n)\,d\mu^n$, which for
discrete outcomes is a sum over all sequences, and
\[ V = e^{-S}, \qquad S = \sum_{n \ge 1} \beta^n m_n / n. \]
So $V$ does not change when $P$ and $Q$ are exchanged. Put $\rho = \int \sqrt{pq}\,d\mu$. A minimum
is at most the geometric mean, so $m_n \le \rho^n$; and $\rho < 1$ unless $P = Q$."""

TWINS = r"""Up to an exchange of $P$ and $Q$, the likelihood ratio $p/q$ has the same laws for $A$
as for $B$. So the two experiments have the same $m_n$, and $V_A = V_B$."""

TWINS_THRESHOLD = r"""This index is positive, because $\beta\rho < 1$. By~(\ref{threshold}),
$\xi^* = c_2/(c_1 + c_2)$, and the claim follows."""

DISCOUNTS = r"""Each term of $S$ lies between $0$ and $\beta^n/n$, and rises with $\beta$. So
$1 - \beta \le V \le 1$, and $V$ falls as $\beta$ rises."""

GARBLING = r"""If the outcome of one experiment is a random function of that of another, by the same
rule in both states, then its $m_n$ are at least as large, and so its index is at most as large."""

GARBLINGS = {
    "bernoulli": r"""This is the case when two success probabilities $a > b$ are moved towards each
other, to $a' \ge b'$ in $[b, a]$: report a success with probability $b' + (x - b)(a' - b')/(a - b)$
after the outcome $x \in \{0, 1\}$.""",
    "normal": r"""Adding independent noise shows that the index of a normal experiment rises with
the distance between its means, in standard deviations, and it depends on nothing else but
$\beta$.""",
}

PIECES = r"""So at each discount an index lies between those of its weakest and strongest cases.
Below, an upper bound on an index is checked for each strongest case, and a lower bound for the
weakest. Over a range of discounts, an index lies between its values at the two ends."""

ENDS = "So over a range of discounts each index lies between its values at the two ends."

# In the rules, @smaller names the arm whose index is at most that of @larger.
RULES = {
    "scaled": r"""\emph{Scaling.} For $\beta < 1$ put $U = V/(1 - \beta)$. Then
$\log U = \sum \beta^n (1 - m_n)/n$ has no negative coefficient, so $U$ rises with $\beta$, and lies
between its values at the two ends of a range. The claim depends on the indices only through
$V_A/V_B$, which is $U_A/U_B$.""",
    "slope": r"""\emph{The slope at $0$.} For $0 < \beta < 1$ put
\[ L(\beta) = \frac{1}{\beta} \log\frac{V}{1 - \beta} = \sum_{n \ge 1} \beta^{n-1} (1 - m_n)/n. \]
No coefficient is negative, so $L$ rises with $\beta$ and is at least $1 - m_1$. Let $s$ be at most
$1 - m_1$ for $@larger$, and suppose that $V_@smaller \le (1 - b)(1 + bs)$ at a discount $b < 1$.
For $0 < \beta \le b$,
\[ L_@smaller(\beta) \le L_@smaller(b) \le \log(1 + bs)/b \le s \le L_@larger(\beta), \]
and so $V_@smaller \le V_@larger$. At $\beta = 0$ both indices are $1$.""",
    "blackwell": r"""\emph{Blackwell's order.} For $t \ge 0$ put $f(t) = \int \min(p, tq)\,d\mu$,
and suppose that $f_@smaller \ge f_@larger$, after an exchange of $P$ and $Q$ for $@larger$ if need
be. Consider $\int \min(P^n, Q^n)\,d\mu^n$ for $n$ outcomes, each from either experiment. Fix all
but one of them, with the joint densities $u$ and $v$. The integral over the remaining one is
$u f(v/u)$, or $0$ if $u = 0$. So taking it from $@smaller$ in place of $@larger$ does not lower the
whole. After $n$ such steps, $m_n$ is at least as large for $@smaller$ as for $@larger$. Hence
$V_@smaller \le V_@larger$ at every discount.""",
}

FINITE_ORDER = r"""Each $f$ is concave, does not fall, and has $f(0) = 0$. With finitely many
outcomes, $f_@larger$ is linear between $0$ and its successive finite ratios $p/q$, and constant
after the last. So it is enough to check $f_@smaller \ge f_@larger$ at those ratios."""

NORMAL_ORDER = r"""For normal laws, $f$ depends only on the distance between the means in standard
deviations. Adding independent noise lowers that distance, and does not lower $f$. So it is enough
that the distance is at most as large for $@smaller$ as for $@larger$."""

LARGER_IS_POSITIVE = r"""Where this rule is used, $\beta\rho < 1$ for $@larger$. So
$V_@larger > 0$, and $\xi^*$ is defined and at @extreme $c_2/(c_1 + c_2)$."""

METHODS = {
    "none": r"""\emph{Closed form.} If $P = Q$ or $\beta = 0$, then $\beta^n m_n = \beta^n$, and
$V = 1 - \beta$.""",
    "states": r"""\emph{Heavy sequences.} Over all sequences of all lengths $n$, the terms
$\beta^n \sqrt{P^n Q^n}/n$ sum to $-\log(1 - \beta\rho)$. Follow the sequences, merged by length and
likelihood ratio, for as long as their $\beta^n \sqrt{P^n Q^n}$ exceeds a cut-off $\varepsilon$.
Their terms $\beta^n \min(P^n, Q^n)/n$ bound $S$ from below. The other sequences add at most
$-\log(1 - \beta\rho)$ less the sum of $\beta^n \sqrt{P^n Q^n}/n$ over those followed.""",
    "boundary": r"""\emph{Binomial tails.} An outcome that reveals the state adds nothing to any
$m_n$. With two other outcomes, $m_n$ is the sum of two binomial tails that meet where the
likelihood ratio crosses $1$. Sum the first $N$ terms of $S$. The rest lies between $0$ and
$(\beta\rho)^{N+1}/((N + 1)(1 - \beta\rho))$.""",
    "factors": r"""\emph{Factorisation.} Let the positive and finite likelihood ratios be powers
$r^k$ of one $r \ge 1$, with the masses $q_k$ under $Q$, after an exchange of $P$ and $Q$ if need
be. Put $G(w) = \beta \sum q_k w^k$ and $-\log(1 - G(w)) = \sum f_k w^k$. Then
$S = \sum f_k \min(1, r^k)$. For $1 \le t \le r$ this functional has norm at most $1$ in the algebra
with $\|f\| = \sum |f_k| t^k$. The certificate lists $t$, a constant $c > 0$, and polynomials $a$
and $b$ with no constant term, such that
\[ 1 - G(w) = c\,(1 - a(1/w))\,(1 - b(w))\,(1 + e(w)), \]
where $G$, $a(1/w)$, $b$ and $e$ have norms below $1$. Taking logarithms shows that $V$ is
$c\,(1 - a(1/r))(1 - b(1))$ times a number between $1 - \|e\|$ and $1/(1 - \|e\|)$.""",
    "fourier": r"""\emph{Fourier sums.} Let $\beta\rho < 1$. Let $H$ be the image of the measure
$\beta\sqrt{pq}\,d\mu$ under $\log(p/q)$, and $M = \sum_n H^{*n}/n$, a finite positive measure. Then
$S = \int e^{-|x|/2}\,dM$, and
\[ g(t) = \int \cos tx\,dM = -\log\bigl|1 - \beta\varphi({\textstyle\frac12} + it)\bigr|,
\qquad \varphi(s) = \int_{pq > 0} p^s q^{1-s}\,d\mu. \]
With $u_j = h/(2\pi(\frac14 + j^2h^2))$ for all integers $j$, put $T(h) = \sum u_j g(jh)$ and
$D(h) = \sum (-1)^j u_j g(jh)$. By Poisson summation,
$T(1/k) = \sum_j \int e^{-|x - 2\pi kj|/2}\,dM$, whose term $j = 0$ is $S$. The measure $H^{*n}$ has
mass $(\beta\rho)^n$ and integrates $e^{\pm x/2}$ to at most $1$. So it integrates $e^{-|x - y|/2}$
to at most $(\beta\rho)^{n/2} e^{-|y|/4}$, and for a positive integer $k$,
\[ 0 \le T(1/k) - S \le 2\,(g(0) + 1)/(4^k - 1). \]
Term by term $T(h) = T(2h) - D(h)$, so $T(1/k) = T(2^J/k) - \sum_{l=0}^{J-1} D(2^l/k)$. Summed by
parts twice, each of $T(h)$ and $D(h)$ is $\sum_{m \ge 1} w_m F_m$, where
\[ w_m = u_{m-1} - 2u_m + u_{m+1}, \qquad F_m = \int |1 + z + \dots + z^{m-1}|^2\,dM, \]
and $z = e^{ihx}$ for $T$, $z = -e^{ihx}$ for $D$. Each $F_m$ is a finite combination of values of
$g$. Take $N \ge 1/h$, and let $F$ be the largest of $F_1, \dots, F_N$. The triangle inequality in
$L^2(M)$ gives $F_m \le \lceil m/N \rceil^2 F$. For $m > N$ we have $w_m \ge 0$ by convexity, and
$\sum_{m > iN} w_m = u_{iN} - u_{iN+1} \le 1/(\pi h i^3 N^3)$ for $i \ge 1$. Since
$1 + \sum_{i \ge 1} (2i + 1)/i^3 < 11/2$,
\[ 0 \le \sum_{m > N} w_m F_m \le \frac{11 F}{2\pi h N^3}. \]
The certificate lists $k$, and an $N$ for each of the $J + 1$ sums.""",
}

METHOD_NAMES = {
    "none": "the closed form",
    "states": "heavy sequences",
    "boundary": "binomial tails",
    "factors": "factorisation",
    "fourier": "Fourier sums",
}

# What an experiment observes, and the name of the parameter that the state sets.
FAMILIES = {
    "bernoulli": ("one Bernoulli trial", "success probability"),
    "binomial": ("the number of successes in @trials trials", "success probability"),
    "geometric": ("the number of trials up to the first success", "success probability"),
    "poisson": ("a Poisson count", "mean"),
    "normal": ("a normal variable with standard deviation @sd", "mean"),
    "exponential": ("an exponential variable", "rate"),
    "gamma": ("a gamma variable of shape @shape", "rate"),
}

_LISTED = r"a finite set of outcomes, $\varphi$ is a finite sum"
TRANSFORMS = {
    "bernoulli": _LISTED,
    "categorical": _LISTED,
    "lattice": _LISTED,
    "binomial": r"""$\nu$ trials with the success probabilities $a$ and $b$,
$\varphi(s) = (a^s b^{1-s} + (1-a)^s (1-b)^{1-s})^\nu$""",
    "geometric": r"""geometric laws with the success probabilities $a$ and $b$,
$\varphi(s) = a^s b^{1-s}/(1 - (1-a)^s (1-b)^{1-s})$""",
    "poisson": r"""Poisson laws with the means $a$ and $b$,
$\varphi(s) = \exp(a^s b^{1-s} - sa - (1-s)b)$""",
    "normal": r"""normal laws whose means are $\delta$ standard deviations apart,
$\varphi(s) = \exp(\delta^2 s(s-1)/2)$""",
    "exponential": r"""exponential laws with the rates $a$ and $b$,
$\varphi(s) = a^s b^{1-s}/(sa + (1-s)b)$""",
    "gamma": r"""gamma laws of shape $\nu$ with the rates $a$ and $b$,
$\varphi(s) = (a^s b^{1-s}/(sa + (1-s)b))^\nu$, with principal powers""",
}

BOUNDS = r"""\medskip\noindent The computation gives the following bounds.\nopagebreak
\begin{itemize}\raggedright\itemsep=0pt
@items
\end{itemize}
@conclusion"""

THRESHOLD_FOLLOWS = r"""By~(\ref{threshold}), $\xi^*$ rises with $c_2 V_B$ and falls with
$c_1 V_A$, so these bounds give the claim."""
FOLLOWS = "The claim follows."
