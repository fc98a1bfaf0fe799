"""A negotiation for a class: tables of four, private briefs, cards and results."""
