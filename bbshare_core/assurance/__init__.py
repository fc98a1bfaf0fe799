"""How far the shares can be trusted: quality, intervals, the audit and a second opinion."""
