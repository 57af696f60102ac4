"""Studies: schemes, lexicons, sampling, labels, agreement, reconciliation, datasets and exports."""
