import numpy as np
import pytest

from fieldsex.methods.small_matrices import invert_covariances, invert_with_log_determinants, solve_covariances


@pytest.mark.parametrize("shape", [(3,), (200,), (100, 2)])
@pytest.mark.parametrize("n", [1, 2, 7, 12])
def test_few_or_many_matrices_give_what_numpy_gives(shape, n):
    rng = np.random.default_rng(n)
    roots, vectors = rng.normal(size=(*shape, n, n + 2)), rng.normal(size=(*shape, n, 2))
    matrices = roots @ roots.mT / 100
    before = matrices.copy()
    inverses, log_determinants = invert_with_log_determinants(matrices)
    np.testing.assert_allclose(inverses, np.linalg.inv(matrices), rtol=1e-7)
    np.testing.assert_allclose(log_determinants, np.linalg.slogdet(matrices)[1], rtol=1e-9)
    np.testing.assert_array_equal(invert_covariances(matrices), inverses)
    np.testing.assert_allclose(solve_covariances(matrices, vectors), np.linalg.solve(matrices, vectors), rtol=1e-7)
    np.testing.assert_array_equal(matrices, before)
