"""Figures from the papers, and what several published methods share."""
