"""Symmetric positive definite systems, stored in the lower triangle."""

from myostage.kernels.jit import kernel
from myostage.support.arrays import Floats


@kernel
def factorise(a: Floats, n: int) -> bool:
    """A = L^T D L in place, with 1/D on the diagonal. False if A is not positive definite.

    It starts from the last row and skips zeros, so a matrix whose rows follow a tree from root to
    leaves stays as sparse as it began.
    """
    for k in range(n - 1, -1, -1):
        if not a[k, k] > 0.0:
            return False
        inverse = 1.0 / a[k, k]
        a[k, k] = inverse
        for i in range(k - 1, -1, -1):
            if a[k, i] != 0.0:
                ratio = a[k, i] * inverse
                for j in range(i + 1):
                    a[i, j] -= ratio * a[k, j]
                a[k, i] = ratio
    return True


@kernel
def solve(factor: Floats, n: int, x: Floats) -> None:
    """Replace x with A^-1 x, given `factorise`'s result."""
    for k in range(n - 1, -1, -1):
        value = x[k]
        for i in range(k):
            x[i] -= factor[k, i] * value
    for k in range(n):
        value = x[k] * factor[k, k]
        for i in range(k):
            value -= factor[k, i] * x[i]
        x[k] = value
