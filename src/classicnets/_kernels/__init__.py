"""The compiled arithmetic. Kernels work in place and trust their caller's shapes."""
