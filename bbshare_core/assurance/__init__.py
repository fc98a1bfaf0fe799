"""How far the shares can be trusted: accuracy, intervals, the audit and a second opinion."""
