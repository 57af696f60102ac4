"""Bias over time, by the methods of the DeuPARL paper (Walter et al. 2021)."""
