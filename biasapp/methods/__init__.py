"""Everything that a bias analysis reads and computes. Nothing here needs Django.

analysis.py is the whole, and design.py is what it was asked to do. measures.py puts WEAT, ECT and CBT behind one
interface, so that scoring.py and resampling.py treat them alike.
"""
