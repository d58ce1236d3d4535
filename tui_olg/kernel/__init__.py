"""The kernel K without forming it. Each line rests on the next:

space                                  a kernel's functions in coordinates, for the guarantee
interpolant, neighbourhood, extremes   g through some labels; N-Proj's kernel; λ₂ and max Kᵢᵢ
spreading, gaussian_field              labels spread by rough solves, for `blend`; the field of `gp`
kernel                                 K = S Z S + a term of low rank + noise·I
inverse, relinked                      Z = M⁻¹ for a network of resistors M; Z after an edit
solver_choice, direct, iterative       the solvers of the core that `elimination` shrinks M to
sweeps, solved_rows                    the iterative solver's inner loop, and its memory
"""
