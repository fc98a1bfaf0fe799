"""How far the shares can be trusted: scores, intervals, what each party adds, and the audit."""
