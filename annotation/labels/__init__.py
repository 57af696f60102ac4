"""Labels: saving them, blindness, agreement and reconciliation."""
