"""Design codes for fibre concrete, one module a code. `docs/clauses.md` says what was checked."""
