"""The kernel K without forming it. Each line rests on the next:

interpolant, neighbourhood, extremes   g through some labels; N-Proj's kernel; λ₂ and max Kᵢᵢ
kernel                                 K = S Z S + a term of low rank + noise·I
inverse                                Z = M⁻¹ for a network of resistors M
solver_choice, direct, iterative       the solvers of the core that `elimination` shrinks M to
"""
