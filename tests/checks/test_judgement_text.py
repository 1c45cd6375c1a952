"""What a judgement says of its failures."""

import pytest

import keener


def test_each_failure_shows_its_inputs():
    cases = keener.grid(family="bernoulli", theta1=[0.6, 0.7], theta2=0.1)
    with pytest.raises(AssertionError) as failure:
        keener.assert_accurate(lambda theta1, theta2: 9, cases, "kl_12", rtol=1e-3)
    lines = str(failure.value).splitlines()
    assert [line[:17] for line in lines[-4::2]] == ["line 1: kl_12 = 9", "line 2: kl_12 = 9"]
    assert lines[-3::2] == [f"  for family=bernoulli theta1={p} theta2=0.1" for p in (0.6, 0.7)]
