"""The time policy, with model methods on a model clock, so that no test here is timed."""

import math
import threading
import time
from fractions import Fraction

import pytest
from support import REVEALING, THREE, assert_agree
from threadpoolctl import threadpool_info, threadpool_limits

import keener
from keener.exact.numbers.locks import cached_property
from keener.series.arms.information import chernoff_information, kullback_leibler
from keener.series.control.budget import Budget, OutOfTime, Rounds
from keener.series.control.method import Method
from keener.series.control.scheduler import MAIN, OPTIONAL, REQUIRED, Schedule, choose, refined
from keener.series.index import METHODS

LIMITS = [0.2 * 1.15**k for k in range(42)]
ERRORS = [1 / 100, 1 / 10, 1, 4, 20, 100]  # true over estimated seconds


class Clock:
    now = 0.0

    def work(self, seconds, budget):
        """Work that looks at the budget every millisecond."""
        self.now += min(seconds, max(budget.left, 0) + 0.001)
        budget.check()


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(time, "thread_time", lambda: clock.now)
    monkeypatch.setattr(time, "perf_counter", lambda: clock.now)
    return clock


class Model(Method):
    """Takes `seconds(bits)`, which is `error` times its estimate."""

    def __init__(self, name, clock, seconds, error=1):
        self.name, self.clock, self.seconds, self.error = name, clock, seconds, error

    def cost(self, bits):
        return self.seconds(bits) / self.error

    def _run(self, bits, budget):
        self.clock.work(self.seconds(bits), budget)
        return bits


class Crawler(Model):
    """An anytime method whose bits take twice as long each, whatever its estimate says."""

    anytime = True

    def _run(self, bits, budget):
        for reached in range(bits):
            try:
                budget.charge(1e-8 * 2**reached)
                self.clock.work(1e-8 * 2**reached * self.error, budget)
            except OutOfTime:
                return reached
        return bits

    def reached(self, result, bits):
        return result


def cubic(bits):
    return 0.002 + 1e-6 * bits**3


def exponential(bits):
    return 1e-3 * 2 ** min(bits / 2, 500)


def bits_of(choice):
    return choice.runs[-1].bits if choice.runs else 0


@pytest.mark.parametrize("error", ERRORS)
@pytest.mark.parametrize("seconds", [cubic, exponential])
@pytest.mark.parametrize("goal", [24, 100, 100_000])
def test_more_time_never_gives_fewer_bits(clock, error, seconds, goal):
    found = []
    for limit in LIMITS:
        budget = Budget(limit)
        found.append(bits_of(choose([Model("m", clock, seconds, error)], goal, budget)))
        assert budget.left > -0.002
        assert found[-1] == goal or seconds(found[-1] + 1) > limit / 5
    assert found == sorted(found)


@pytest.fixture
def coarse_clock(clock, monkeypatch):
    """The processor clock of Windows."""
    monkeypatch.setattr(time, "thread_time", lambda: math.floor(64 * clock.now) / 64)
    return clock


@pytest.mark.parametrize("error", [1 / 4, 1, 4])
@pytest.mark.parametrize("phase", [0, 0.5, 0.99])
def test_a_coarse_clock_costs_few_bits(coarse_clock, error, phase):
    method = Model("m", coarse_clock, lambda bits: 1e-4 + 1e-7 * bits**2, error)
    for limit in LIMITS:
        coarse_clock.now = phase / 64
        assert method.seconds(bits_of(choose([method], 10**6, Budget(limit)))) > limit / 5


@pytest.mark.parametrize("phase", [0, 0.99])
def test_a_round_shorter_than_a_tick_sets_the_speed(coarse_clock, phase):
    coarse_clock.now = phase / 64
    rounds = Rounds(Budget(10))
    with rounds.timed(0.001):
        coarse_clock.now += 0.002
    assert rounds.affordable == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("error", ERRORS)
def test_a_method_with_a_slow_start_answers_as_soon_as_it_can(clock, error):
    method = Model("m", clock, lambda bits: 0.1 + cubic(bits), error)
    for limit in (limit for limit in LIMITS if limit > 0.5):
        assert bits_of(choose([method], 200, Budget(limit))) >= 20


@pytest.mark.parametrize("second_error", ERRORS)
@pytest.mark.parametrize("first_error", ERRORS)
def test_wrong_estimates_do_not_decide_whether_the_goal_is_met(clock, first_error, second_error):
    slow = Model("slow", clock, lambda bits: 30 * cubic(bits), first_error)
    quick = Model("quick", clock, cubic, second_error)
    for limit in (5, 10, 60):
        choice = choose([slow, quick], 100, Budget(limit))
        assert (bits_of(choice), choice.needs) == (100, None)


@pytest.mark.parametrize("error", [1, 4, 20])
def test_the_method_does_not_depend_on_the_clock(clock, error):
    """On a slower machine, the quota of an anytime method ends after the same work."""
    for goal, expected in ((20, "crawler"), (40, "sure")):
        names = set()
        for limit in LIMITS:
            crawler = Crawler("crawler", clock, lambda bits: 0.01 * error, error)
            sure = Model("sure", clock, lambda bits: error * (0.3 + cubic(bits)), error)
            choice = choose([sure, crawler], goal, Budget(limit))
            if choice.needs is None and not choice.time_limited:
                names.add(choice.runs[-1].method.name)
        assert names == {expected}


def test_fewer_bits_do_not_take_much_longer(clock):
    times = []
    for goal in range(1, 100):
        crawler = Crawler("crawler", clock, lambda bits: 0.01 if bits < 62 else math.inf)
        sure = Model("sure", clock, lambda bits: 0.3 + cubic(bits))
        before = clock.now
        assert bits_of(choose([sure, crawler], goal, Budget(60))) >= goal
        times.append(clock.now - before)
    assert all(seconds < 1.5 * min(times[i:]) for i, seconds in enumerate(times))


def test_a_time_limited_choice_says_so(clock):
    methods = [Model("first", clock, lambda bits: 50 * cubic(bits), 100), Model("b", clock, cubic)]
    patient, hurried = (choose(methods, 100, Budget(limit)) for limit in (600, 5))
    assert (patient.runs[-1].method.name, patient.time_limited) == ("first", False)
    assert (hurried.runs[-1].method.name, hurried.time_limited) == ("b", True)


def test_an_overrun_keeps_what_was_found(clock):
    method = Model("m", clock, lambda bits: cubic(bits) * (100 if bits > 90 else 1))
    method.cost = cubic
    choice = choose([method], 100, Budget(2))
    assert bits_of(choice) >= 40
    assert choice.needs > 2


@pytest.mark.parametrize("error", ERRORS)
def test_the_seconds_needed_are_measured(clock, error):
    choice = choose([Model("m", clock, cubic, error)], 1000, Budget(2))
    assert choice.needs == pytest.approx(cubic(1000))


def test_no_time_is_enough_past_a_methods_reach(clock):
    bounded = Model("m", clock, lambda bits: cubic(bits) if bits <= 50 else math.inf)
    choice = choose([bounded], 51, Budget(60))
    assert (bits_of(choice), choice.needs) == (50, math.inf)


def test_a_long_run_that_cannot_be_interrupted_is_not_risked(clock):
    method = Model("m", clock, lambda bits: 5.0)
    method.interruptible = False
    assert choose([method], 50, Budget(1)).needs == 5
    assert clock.now == 0


def test_a_run_that_cannot_be_interrupted_allows_for_steps_in_its_cost(clock):
    """As FLINT's roots do, it works at the next power of two."""

    class Unstoppable(Model):
        interruptible = False

        def _run(self, bits, budget):
            clock.now += self.seconds(2 ** (bits - 1).bit_length())
            return bits

    method = Unstoppable("m", clock, lambda bits: 1e-4 * bits**1.5)
    for limit in range(10, 200, 3):
        budget = Budget(limit)
        assert method.seconds(bits_of(choose([method], 10**6, budget))) > limit / 20
        assert budget.left > 0


def test_a_method_that_is_far_too_slow_costs_little(clock):
    hopeless = Model("hopeless", clock, lambda bits: 0.4 * bits)
    alone = bits_of(choose([Model("m", clock, cubic)], 120, Budget(1)))
    assert bits_of(choose([hopeless, Model("m", clock, cubic)], 120, Budget(1))) >= alone - 1


def test_trials_add_little(clock):
    choose([Model("m", clock, cubic)], 300, Budget(60))
    assert cubic(300) < clock.now < 1.2 * cubic(300)


def test_a_brief_run_has_no_trial(clock):
    choose([Model("m", clock, cubic)], 50, Budget(30))
    assert clock.now == cubic(50)


def test_a_slow_machine_gets_an_answer_though_the_first_method_overruns(clock):
    stuck = Model("stuck", clock, lambda bits: 10.0, error=20)
    rough = Model("rough", clock, lambda bits: 0.001 if bits <= 10 else math.inf)
    assert bits_of(choose([stuck, rough], 50, Budget(1))) == 10


def test_a_part_gets_its_share_of_what_the_earlier_ones_left(clock):
    schedule = Schedule(Budget(40), a=REQUIRED, absent=None, b=MAIN, c=OPTIONAL)
    assert schedule.time_for("a").left == 8
    clock.now += 4
    assert schedule.time_for("b").left == 27
    assert schedule.time_for("c").left == 3


def test_the_bits_rise_until_none_are_missing_or_the_time_is_up(clock):
    def compute(bits):
        clock.now += 1
        return bits

    assert refined(compute, lambda bits: int(bits < 30), 10, Budget(60)) == 10 + 4 + 8 + 16
    assert refined(compute, lambda bits: 1, 10, Budget(1.5)) == 10 + 4
    assert refined(compute, lambda bits: 1, 10, Budget(60), rounds=3) == 10 + 4 + 8


def test_a_run_that_was_thought_brief_still_reaches_the_goal(clock):
    choice = choose([Model("m", clock, cubic, error=30)], 200, Budget(30))
    assert (bits_of(choice), choice.time_limited) == (200, False)
    assert clock.now < 1.5 * cubic(200)


@pytest.mark.parametrize("factor", [1 / 100, 100])
def test_real_methods_under_wrong_estimates(monkeypatch, factor):
    for kind in METHODS.values():
        monkeypatch.setattr(
            kind, "cost", lambda self, bits, cost=kind.cost: factor * cost(self, bits)
        )
    assert keener.index(keener.Bernoulli(0.03, 0.031), digits=15, time_limit=10).digits >= 15
    assert keener.index(THREE, digits=10, time_limit=10).digits >= 10


def test_information_numbers_stop_when_the_time_is_up():
    walk = THREE.law
    for number in (kullback_leibler, chernoff_information):
        hurried, patient = (number(walk, 1100, Budget(seconds)) for seconds in (-1, 60))
        assert patient in hurried
        assert patient.width < Fraction(1, 2**1080) < Fraction(1, 2**600) < hurried.width


@pytest.mark.parametrize("walk", [REVEALING.law, REVEALING.law.mirror()])
def test_a_minimiser_at_an_end_survives_the_rising_precision(walk):
    truth = kullback_leibler(REVEALING.law.mirror(), 700, Budget(60))
    assert_agree(chernoff_information(walk, 700, Budget(60)), truth, Fraction(1, 2**680))


def test_blas_has_one_thread_during_a_run_only():
    import numpy  # noqa: F401

    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if "numpy" in pool["filepath"]}

    if not threads():
        pytest.skip("threadpoolctl does not know this BLAS, such as Apple's")
    method = Model("m", None, cubic)
    method.library = "numpy"
    method._run = lambda bits, budget: threads()
    with threadpool_limits(2):
        assert (method.run(1, Budget(60)), threads()) == ({1}, {2})


def test_a_cached_property_does_not_wait_for_another_thread():
    class Outer:
        inner = None

        @cached_property
        def value(self):
            if self.inner:
                thread = threading.Thread(target=lambda: self.inner.value, daemon=True)
                thread.start()
                thread.join(30)
            return object()

    outer = Outer()
    outer.inner = Outer()
    assert outer.value is outer.value
    assert "value" in vars(outer.inner)


def test_a_run_that_gives_no_bit_is_not_repeated_for_ever():
    arm = keener.Gamma("2e-9", Fraction(10**40 - 1, 5 * 10**48), "2e-9")
    epoch = keener.ladder(arm, "0.95", time_limit=0.2).up_strict
    assert 1 <= epoch.lower <= epoch.upper < 100
