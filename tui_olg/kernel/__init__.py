"""The kernel K without forming it. Each line rests on the next:

Interpolant, Conditioned   the smallest g through some labels, and K given those labels
NeighbourhoodKernel        N-Proj's kernel, built on L⁺
GraphKernel                K for one graph and one set of options; `spectrum` has λ₂
Covariance                 K = S Z S + a term of low rank + noise·I
Inverse                    Z = M⁻¹ for a `Network` M, which `elimination` shrinks to a core
solvers                    the core: inverted, factorised, or solved by conjugate gradients
"""
