"""Chances and counts in words."""


def percent(chance: float) -> str:
    """A chance, which is never rounded to look certain.

    >>> [percent(chance) for chance in (0, 1e-5, 0.25, 0.99999, 1)]
    ['0%', '<0.1%', '25.0%', '>99.9%', '100%']
    """
    if chance in (0, 1):
        return f"{chance:.0%}"
    return "<0.1%" if chance < 0.001 else ">99.9%" if chance > 0.999 else f"{chance:.1%}"


def counted(number: int, noun: str) -> str:
    """`number` of `noun`, as in "1 mine" or "1,000 mines"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
