"""Scripts that measure skillcomply. docs/performance.md and docs/gate.md give their figures."""
